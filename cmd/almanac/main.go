// Command almanac keeps a repository's GitHub Actions history, and publishes what it shows.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"strings"
	"syscall"
	_ "time/tzdata" // a schedule's zone must work on a host that has none

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"almanac/cmd/almanac/internal/ci"
	"almanac/internal/clean"
	"almanac/internal/gh"
	"almanac/internal/suggest"
	"almanac/render/actions"
)

// The build sets these. source is the almanac repository on GitHub, as OWNER/REPO@REF.
var version, source = "dev", ""

const (
	exitFailed   = 1
	exitUsage    = 2
	exitViolated = 3
	exitBudget   = 4
)

func main() {
	// The ballast is never touched, so it takes no memory. It makes the collector see a larger heap: a small
	// one is then left alone, while a large one grows by half between collections and does not double.
	var ballast []byte
	if os.Getenv("GOGC") == "" {
		ballast = make([]byte, 96<<20)
		debug.SetGCPercent(50)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal ends the process at once
	code := execute(ctx, os.Args[1:], os.Stdin, os.Stdout, os.Stderr)
	runtime.KeepAlive(ballast)
	os.Exit(code)
}

// usageError is a fault in the flags or the configuration.
type usageError struct{ error }

func (e usageError) Unwrap() error { return e.error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

func asUsage(err error) error {
	if err == nil {
		return nil
	}
	return usageError{err}
}

func execute(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	a := &app{stdin: stdin, stdout: stdout, stderr: stderr}
	root := a.rootCommand()
	root.SetArgs(append([]string{}, args...))
	command, err := root.ExecuteContextC(ctx)
	if err == nil {
		return 0
	}
	// Some steps must never fail a job by a fault of their own.
	if title := command.Annotations[neverFails]; title != "" && !errors.Is(err, ci.ErrViolated) {
		a.step().Annotate(actions.Warning, title, "%v", err)
		return 0
	}
	a.logf("almanac: %s", describe(ctx, err))
	_, usage := errors.AsType[usageError](err)
	switch {
	case usage || !a.started:
		return exitUsage
	case errors.Is(err, ci.ErrViolated):
		return exitViolated
	case errors.Is(err, errResumable):
		return exitBudget
	}
	return exitFailed
}

// neverFails is the key of a command's annotation. Its value is the title of the warning that stands for a failure.
const neverFails = "never-fails"

func describe(ctx context.Context, err error) string {
	if ctx.Err() != nil && !errors.Is(err, ci.ErrViolated) {
		return "interrupted; all that was committed is kept, and the same command goes on from there"
	}
	return clean.Secrets(gh.Explain(err).Error())
}

func (a *app) rootCommand() *cobra.Command {
	root := group("almanac", "Keep a repository's GitHub Actions history, and publish what it shows", `  almanac demo
  almanac harvest --repo acme/widgets && almanac report`)
	root.Long = root.Short + `.

The token comes from GH_TOKEN, GITHUB_TOKEN or your gh login.
Exit codes: 0 done, 1 failed, 2 bad usage or configuration, 3 a rule is violated,
4 the harvest stopped at its budget and the next one resumes.`
	root.Version, root.SilenceErrors, root.SilenceUsage = version, true, true
	root.PersistentPreRun = func(*cobra.Command, []string) { a.started = true }
	root.SetIn(a.stdin)
	root.SetOut(a.stdout)
	root.SetErr(a.stderr)
	root.SetFlagErrorFunc(explainFlag)

	f := root.PersistentFlags()
	f.StringVar(&a.repoFlag, "repo", "", "the repository, as `OWNER/NAME` (default: the configuration, GITHUB_REPOSITORY or the git remote)")
	f.StringVar(&a.configFlag, "config", "", "the configuration `FILE` (default: almanac.toml, if there is one)")
	f.StringVar(&a.storeDir, "store", defaultStore, "the store's `DIR`")
	f.StringVar(&a.outDir, "out", defaultOut, "the site's `DIR`")
	f.StringVar(&a.apiFlag, "api-url", "", "the `URL` of GitHub's API (default: GITHUB_API_URL, else github.com's)")
	f.StringVar(&a.since, "since", "", "the window's start: a `TIME`, a date, or an age like 36h, 30d or 2w")
	f.StringVar(&a.until, "until", "", "the window's end: a `TIME`, a date, which includes that day, or an age")
	f.StringVar(&a.remoteFlag, "remote", "", "the git remote for the store and for Pages, as a `NAME` or a URL")
	f.StringVar(&a.nowFlag, "now", "", "the `TIME` to take for the present, to reproduce a report")

	root.AddCommand(a.demoCommand(), a.initCommand(), a.harvestCommand(), a.importCommand(), a.reportCommand(), a.publishCommand(),
		a.runCommand(), a.scheduleCommand(), a.storeCommand(), a.notifyCommand(), a.inspectCommand(), a.ciCommand())
	root.InitDefaultCompletionCmd()
	root.InitDefaultHelpCmd()
	for name, example := range map[string]string{"completion": "  source <(almanac completion bash)", "help": "  almanac help report"} {
		command, _, _ := root.Find([]string{name}) // cobra has just added it
		command.Example = example
	}
	return root
}

// group is a command that only holds others.
func group(use, short, example string, commands ...*cobra.Command) *cobra.Command {
	c := &cobra.Command{Use: use, Short: short, Example: example, Args: cobra.ArbitraryArgs, DisableFlagsInUseLine: true,
		RunE: func(c *cobra.Command, args []string) error {
			if len(args) == 0 {
				return c.Help()
			}
			return unknownCommand(c, args[0])
		}}
	c.AddCommand(commands...)
	return c
}

func unknownCommand(parent *cobra.Command, typed string) error {
	var names []string
	for _, c := range parent.Commands() {
		names = append(names, c.Name())
	}
	return usagef("%s has no command %q%s", parent.CommandPath(), typed, orHelp(suggest.Hint(typed, names), parent))
}

func orHelp(hint string, c *cobra.Command) string {
	if hint == "" {
		return "; see `" + c.CommandPath() + " --help`"
	}
	return hint
}

func explainFlag(c *cobra.Command, err error) error {
	if c.HasSubCommands() && c.Flags().NArg() > 0 {
		return unknownCommand(c, c.Flags().Arg(0))
	}
	hint := ""
	if typed, unknown := strings.CutPrefix(err.Error(), "unknown flag: "); unknown {
		var names []string
		c.Flags().VisitAll(func(f *pflag.Flag) { names = append(names, "--"+f.Name) })
		hint = suggest.Hint(typed, names)
	}
	return usagef("%w%s", err, orHelp(hint, c))
}

// arguments checks the number of a command's arguments. most is -1 for any number.
func arguments(least, most int) cobra.PositionalArgs {
	return func(c *cobra.Command, args []string) error {
		if len(args) < least || most >= 0 && len(args) > most {
			return usagef("wrong arguments %q; the form is `%s`", args, c.UseLine())
		}
		return nil
	}
}
