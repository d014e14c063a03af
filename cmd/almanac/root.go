package main

import (
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"almanac/cmd/almanac/internal/fault"
	"almanac/cmd/almanac/internal/workspace"
)

const about = "Keep a repository's GitHub Actions history, and publish what it shows"

func rootCommand(ws *workspace.Workspace) *cobra.Command {
	root := group(&cobra.Command{
		Use:   "almanac",
		Short: about,
		Long: about + `.

"run" copies the history into a folder, the store, and writes a site from it. "status", "why" and "test"
answer questions from the store. "init" sets up a workflow, the nightly, that does "run" every night.
With --org, each of them covers every repository of an organisation.

The token comes from GH_TOKEN, GITHUB_TOKEN or your gh login, or from an app in
ALMANAC_APP_ID and ALMANAC_APP_KEY.
Exit codes: 0 done, 1 failed, 2 bad usage or configuration, 3 a limit is broken,
4 the harvest ran out of requests or time, and the next one goes on from there.`,
		Example: `  almanac demo
  almanac run --repo acme/widgets
  almanac status
  almanac why 18574057201`,
		Version:       version,
		SilenceErrors: true,
		SilenceUsage:  true,
	},
		ciCommand(ws),
		demoCommand(ws),
		harvestCommand(ws),
		importCommand(ws),
		initCommand(ws),
		inspectCommand(ws),
		notifyCommand(ws),
		publishCommand(ws),
		quarantineCommand(ws),
		reportCommand(ws),
		runCommand(ws),
		scheduleCommand(ws),
		statusCommand(ws),
		storeCommand(ws),
		testCommand(ws),
		versionCommand(ws),
		whyCommand(ws),
	)
	root.SetOut(ws.Stdout)
	root.SetErr(ws.Stderr)
	root.SetFlagErrorFunc(explainFlag)
	addSharedFlags(root.PersistentFlags(), &ws.Flags)
	root.PersistentFlags().BoolVarP(&ws.Quiet, "quiet", "q", false, "print results and errors, but no progress")
	addBuiltIns(root)
	polishFlags(root)
	return root
}

// In a flag's help, the word in backquotes names its value.
func addSharedFlags(f *pflag.FlagSet, flags *workspace.Flags) {
	f.StringVar(&flags.Repo, "repo", "",
		"the repository, as `OWNER/NAME` (default: the configuration, GITHUB_REPOSITORY or the git remote)")
	f.StringVar(&flags.Org, "org", "",
		"in place of --repo: every repository of the organisation or user `NAME` (default: the configuration)")
	f.StringVar(&flags.Config, "config", "", "the configuration `FILE` (default: almanac.toml, if there is one)")
	f.StringVar(&flags.Store, "store", workspace.DefaultStore, "the store's `DIR`")
	f.StringVar(&flags.Out, "out", workspace.DefaultOut, "the site's `DIR`")
	f.StringVar(&flags.APIURL, "api-url", "", "the `URL` of GitHub's API (default: GITHUB_API_URL, else github.com's)")
	f.StringVar(&flags.Window.Since, "since", "", "the period's start: a `TIME`, a date, or an age like 36h, 30d or 2w")
	f.StringVar(&flags.Window.Until, "until", "",
		"the period's end: a `TIME`, a date, which includes that day, or an age")
	f.StringVar(&flags.Remote, "remote", "",
		"the git remote for the store and for Pages, as a `NAME` or a URL; or s3://BUCKET/PREFIX for the store")
	f.StringVar(&flags.Now, "now", "", "the `TIME` to take for the present, to reproduce a report")
}

// addBuiltIns adds cobra's own commands now, so that they can be given examples like the rest.
func addBuiltIns(root *cobra.Command) {
	root.InitDefaultCompletionCmd()
	root.InitDefaultHelpCmd()
	for _, command := range root.Commands() {
		switch command.Name() {
		case "completion":
			command.Example = "  source <(almanac completion bash)"
		case "help":
			command.Example = "  almanac help report"
		}
	}
}

// takeOrg has the commands that work on a whole organisation, that look for a repository in one, or that work on a
// whole store or site whatever that holds.
var takeOrg = []string{
	"harvest", "init", "notify", "publish", "report", "run", "schedule", "status", "merge", "pull", "push", "verify",
	"why", "test", "forget",
}

func checkTakesOrg(c *cobra.Command, ws *workspace.Workspace) error {
	if ws.Flags.Org == "" || slices.Contains(takeOrg, c.Name()) {
		return nil
	}
	return fault.Usagef("`%s` is about one repository; give --repo %s/NAME in place of --org",
		c.CommandPath(), ws.Flags.Org)
}

// runFunc is a command's RunE.
type runFunc = func(c *cobra.Command, args []string) error

// configured reads the configuration before it runs a command.
func configured(ws *workspace.Workspace, run runFunc) runFunc {
	return func(c *cobra.Command, args []string) error {
		if err := ws.Configure(); err != nil {
			return err
		}
		return run(c, args)
	}
}
