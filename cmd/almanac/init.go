package main

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"almanac/analyze/stats"
	"almanac/cmd/almanac/internal/scaffold"
	"almanac/internal/collect"
	"almanac/internal/gh"
	"almanac/internal/words"
)

var actionForm = regexp.MustCompile(`^(\./[\w./-]*|[\w.-]+/[\w./-]+@[\w./-]+)$`)

func (a *app) initCommand() *cobra.Command {
	var o scaffold.Options
	c := &cobra.Command{
		Use: "init", Short: "Write almanac.toml and the nightly workflow", Args: arguments(0, 0),
		Long:    "Look at the repository's recent runs and a sample of each artifact, and write almanac.toml and the\nnightly workflow. It overwrites no file, and sets up nothing that would replace a Pages site.",
		Example: "  almanac init\n  almanac init --action acme/almanac@v1 --each-run --verdicts --sweep",
		RunE: func(c *cobra.Command, _ []string) error {
			if o.Action = cmp.Or(o.Action, source, scaffold.LocalAction); !actionForm.MatchString(o.Action) {
				return usagef("--action %q is not an action; write it like OWNER/REPO@REF or ./PATH", o.Action)
			}
			if !slices.Contains([]string{"", scaffold.Deploy, scaffold.Branch, scaffold.None}, o.Pages) {
				return usagef("--pages must be deploy, branch or none")
			}
			cfg, err := a.config()
			if err != nil {
				return err
			}
			client, err := a.client(c.Context(), cfg, gh.Budget{})
			if err != nil {
				return err
			}
			survey, err := scaffold.Look(c.Context(), client)
			if err != nil {
				return err
			}
			a.describeSurvey(survey)
			plan, err := scaffold.Make(survey, o)
			if err != nil {
				return err
			}
			return a.writePlan(plan)
		},
	}
	f := c.Flags()
	f.StringVar(&o.Action, "action", "", "where workflows get almanac, as `OWNER/REPO@REF` or ./PATH (default: the repository that this binary was built from)")
	f.StringVar(&o.Pages, "pages", "", "the `WAY` to publish: deploy (replaces the whole Pages site), branch or none (default: whichever is safe)")
	f.BoolVar(&o.EachRun, "each-run", false, "also harvest each failed run as it ends, before a re-run can delete its reports")
	f.BoolVar(&o.Verdicts, "verdicts", false, "also post a verdict on each head")
	f.BoolVar(&o.Sweep, "sweep", false, "also look for stale heads every four hours")
	return c
}

func (a *app) describeSurvey(s *scaffold.Survey) {
	a.printf("%s has %s with recent runs:", s.Repo.FullName, words.Count(len(s.Workflows), "workflow"))
	for _, w := range s.Workflows {
		var events []string
		for _, event := range collect.Commonest(w.Events) {
			events = append(events, fmt.Sprintf("%d %s", w.Events[event], event))
		}
		a.printf("  %-28s %s", w.File, strings.Join(events, ", "))
	}
	a.printf("Artifacts (+ will be read):")
	for _, x := range s.Artifacts {
		a.printf("%c %-28s %s", " +"[stats.One(x.Useful)], x.Glob, x.Finding)
	}
	if !slices.ContainsFunc(s.Artifacts, func(x *scaffold.Artifact) bool { return x.Useful }) {
		a.printf("  None holds a test report. You still get verdicts, runtimes and flaky jobs; docs/formats.md says how to add tests.")
	}
}

func (a *app) writePlan(plan *scaffold.Plan) error {
	written, kept, err := plan.Write(checkout())
	for _, name := range written {
		a.printf("Wrote %s", name)
	}
	for _, name := range kept {
		a.printf("Kept %s as it is; delete it first to get a new one", name)
	}
	if err != nil || len(written) == 0 {
		return err
	}
	a.printf("Next:")
	for i, step := range plan.NextSteps {
		a.printf("  %d. %s", i+1, step)
	}
	return nil
}
