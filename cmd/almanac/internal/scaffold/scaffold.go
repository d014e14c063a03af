// Package scaffold is `init`. It looks at a repository or an organisation, plans the configuration and the workflows
// that suit it, and writes those.
package scaffold

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"almanac/cmd/almanac/internal/console"
	"almanac/cmd/almanac/internal/fault"
	"almanac/cmd/almanac/internal/workspace"
	"almanac/internal/collect"
	"almanac/internal/config"
	"almanac/internal/s3"
	"almanac/internal/words"
)

// LocalAction is where the workflows look for almanac if its own repository is not known.
const LocalAction = "./.github/actions/almanac"

// Options is what the user asked for.
type Options struct {
	// Action is what a workflow's step uses to get almanac. If it is empty, OwnSource is, which may be empty too.
	Action    string
	OwnSource string
	Pages     Pages
	// Each of these adds a workflow to the nightly one.
	EachRun  bool
	Verdicts bool
	Sweep    bool
	// EachRunIsGiven is set if EachRun is the user's word, and not the default.
	EachRunIsGiven bool
	// Legs is how many jobs share an organisation's harvest, or 0 if that was not said.
	Legs int
	// Upgrade replaces the workflows that exist. The configuration is always the user's own.
	Upgrade bool

	org            string // "" for one repository
	remote         string // the store's, or "" if that was not said
	deploysAlready bool   // the Pages site that a deployment would replace is almanac's own
	pagesIsGiven   bool   // Pages is the user's word, and not that of the earlier workflows
	keepsAction    bool   // Action is that of the earlier workflows, and may be an older almanac than this one
	// settings is the configuration that the checkout has already, or nil.
	settings *config.Config
}

var actionForm = regexp.MustCompile(`^(\./[\w./-]*|[\w.-]+/[\w./-]+@[\w./-]+)$`)

func (o Options) check() error {
	if !actionForm.MatchString(o.Action) {
		return fault.Usagef("--action %q is not an action; write it like OWNER/REPO@REF or ./PATH", o.Action)
	}
	if !slices.Contains([]Pages{PagesIfSafe, PagesDeploy, PagesBranch, PagesNone}, o.Pages) {
		return fault.Usagef("--pages must be deploy, branch or none")
	}
	if o.bucket() == "" {
		return nil
	}
	if _, err := s3.ParseAddress(o.bucket()); err != nil {
		return fault.AsUsage(err)
	}
	if !plainWord.MatchString(o.bucket()) {
		return fault.Usagef("for a workflow, the prefix in S3 may have only letters, digits and the signs . _ - = /")
	}
	return nil
}

// plainWord means the same to YAML and to a shell, with no quotes.
var plainWord = regexp.MustCompile(`^s3://[\w./=-]+$`)

// bucket is the store's address in S3, or "". With any other remote, the workflows use their own repository.
func (o Options) bucket() string {
	if s3.IsAddress(o.remote) {
		return o.remote
	}
	return ""
}

// Run sets almanac up in the checkout. It overwrites nothing unless it is told to upgrade.
func Run(ctx context.Context, ws *workspace.Workspace, options Options) error {
	root := workspace.Checkout()
	if err := ws.Configure(); err != nil {
		return err
	}
	options.org = ws.Org()
	options.remote = ws.RemoteName()
	if ws.ConfigFile() != "" {
		options.settings = ws.Config
	}
	if err := options.checkScope(); err != nil {
		return err
	}
	options = options.keepingEarlierChoices(root)
	if err := options.check(); err != nil {
		return err
	}
	planFor := planForRepo
	if options.org != "" {
		planFor = planForOrg
	}
	planned, err := planFor(ctx, ws, root, options)
	if err != nil {
		return err
	}
	for _, difference := range planned.differences(root) {
		ws.Printf("%s", difference)
	}
	done, err := planned.apply(root, options.Upgrade)
	printFiles(ws.Console, done)
	if err != nil {
		return err
	}
	if len(done.written) > 0 {
		printNextSteps(ws.Console, slices.Concat(planned.edits, planned.nextSteps))
	} else if len(planned.edits) > 0 && len(done.outdated) == 0 {
		printNextSteps(ws.Console, planned.edits)
	}
	return ws.Result(result{Written: done.written, Kept: done.kept, Outdated: done.outdated}, "")
}

func planForRepo(ctx context.Context, ws *workspace.Workspace, root string, options Options) (*plan, error) {
	client, err := ws.Client(ctx)
	if err != nil {
		return nil, err
	}
	found, err := look(ctx, client, root)
	if err != nil {
		return nil, err
	}
	found.enterpriseServer = ws.OnEnterpriseServer()
	printSurvey(ws.Console, found)
	return makePlan(found, options)
}

// result is what `init --json` prints.
type result struct {
	Written  []string `json:"written"`
	Kept     []string `json:"kept"`
	Outdated []string `json:"outdated"`
}

func printSurvey(out console.Console, s *survey) {
	out.Printf("%s has %s with recent runs:", s.repo.FullName, words.Count(len(s.workflows), "workflow"))
	for _, w := range s.workflows {
		var events []string
		for _, event := range collect.Commonest(w.runsByEvent) {
			events = append(events, fmt.Sprintf("%d %s", w.runsByEvent[event], event))
		}
		out.Printf("  %-28s %s", w.file, strings.Join(events, ", "))
	}
	out.Printf("Artifacts (+ is worth reading):")
	for _, family := range s.artifacts {
		mark := " "
		if family.useful {
			mark = "+"
		}
		out.Printf("%s %-28s %s", mark, family.glob, family.finding)
	}
	if len(s.usefulArtifacts()) == 0 {
		out.Printf("  None holds a test report. Flaky and broken tests are then estimated from job logs, and all " +
			"else works. For exact figures, see almanac's docs/formats.md.")
	}
}

func printFiles(out console.Console, done applied) {
	for _, path := range done.written {
		out.Printf("Wrote %s", path)
	}
	for _, path := range done.kept {
		out.Printf("Kept %s as it is", path)
	}
	if len(done.outdated) > 0 {
		out.Printf("To make the changes above to %s, run init again with --upgrade.",
			words.List(done.outdated, len(done.outdated)))
	}
}

func printNextSteps(out console.Console, steps []string) {
	out.Printf("Next:")
	for i, step := range steps {
		out.Printf("  %d. %s", i+1, step)
	}
}
