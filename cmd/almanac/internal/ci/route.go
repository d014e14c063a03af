package ci

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"almanac/analyze/route"
	"almanac/internal/config"
	"almanac/internal/gh"
	"almanac/internal/git"
	"almanac/internal/words"
	"almanac/render/actions"
	"almanac/render/md"
)

// Route decides which jobs the change under test needs.
type Route struct {
	Config     *config.Route // nil if it could not be read
	ConfigFile string
	Event      Event
	Step       actions.Step
	// Client is asked for only if the checkout is too shallow for a diff.
	Client func() (*gh.Client, error)
}

// Run fails only if it cannot write its outputs.
func (r *Route) Run(ctx context.Context) error {
	change, err := r.change(ctx)
	if err != nil {
		r.Step.Annotate(actions.Warning, "almanac ci route", "Everything runs: %v", err)
	}
	if r.Config == nil {
		r.Config, change.Unreadable = &config.Route{}, true
	}
	decision := route.Decide(change, r.Config, r.ConfigFile)
	summary := fmt.Sprintf("Route: %s (%s). Jobs: %s.", decision.Mode, decision.Reason, strings.Join(decision.Jobs, ", "))
	if len(decision.Forced) > 0 {
		summary += " Forced by " + words.List(decision.Forced, 10) + "."
	}
	r.Step.Printf("%s", summary)
	r.Step.Summary(md.Text(summary))
	decision.Forced = decision.Forced[:min(len(decision.Forced), 100)] // an output becomes one environment string
	return r.Step.Output("mode", decision.Mode, "reason", decision.Reason, "groups", asJSON(decision.Groups), "jobs", asJSON(decision.Jobs), "route", asJSON(decision))
}

func (r *Route) change(ctx context.Context) (route.Change, error) {
	change := route.Change{Event: r.Event.Name}
	event, err := r.Event.payload()
	if change.Unreadable = err != nil; err != nil || change.Event != "pull_request" && change.Event != "push" {
		return change, err
	}
	base := event.Before
	if change.Event == "pull_request" {
		base, change.Labels = event.Pull.Base.SHA, event.Pull.LabelNames()
	}
	change.Paths, err = diff(ctx, base, r.Event.SHA)
	if err != nil && change.Event == "pull_request" {
		change.Paths, err = r.pathsFromAPI(ctx, event.Pull)
	}
	change.Truncated = errors.Is(err, gh.ErrTruncated)
	change.NoDiff = err != nil && !change.Truncated
	return change, err
}

func diff(ctx context.Context, base, head string) ([]string, error) {
	if !fullSHA.MatchString(base) || !fullSHA.MatchString(head) || strings.Trim(base, "0") == "" {
		return nil, errors.New("the event has no earlier commit to compare with")
	}
	out, err := git.Here(ctx, "diff", "--name-only", "--no-renames", "--no-relative", "-z", base, head, "--")
	return git.Names(out), err
}

// pathsFromAPI describes the pull request's present head, so that must still be the one under test.
func (r *Route) pathsFromAPI(ctx context.Context, tested *gh.Pull) ([]string, error) {
	client, err := r.Client()
	if err != nil {
		return nil, err
	}
	paths, err := client.ChangedPaths(ctx, tested)
	if err != nil {
		return nil, err
	}
	now, err := client.Pull(ctx, tested.Number)
	if err == nil && now.Head.SHA != tested.Head.SHA {
		err = errors.New("the pull request has moved on since this run began")
	}
	return paths, err
}

// LintRoute checks the routing against the checkout's tracked files.
func LintRoute(ctx context.Context, c *config.Route, step actions.Step) error {
	tracked, err := git.Here(ctx, "ls-files", "-z", "--full-name", ":/")
	if err != nil {
		return err
	}
	return report(step, "almanac ci route", route.Lint(git.Names(tracked), c), "Every tracked file is routed, and every glob matches one.")
}

// report raises each fault, or says that there is none.
func report(step actions.Step, title string, faults []string, allClear string) error {
	if len(faults) == 0 {
		step.Printf("%s", allClear)
		step.Summary(md.Text(title + ": " + allClear))
		return nil
	}
	summary := "### " + title + "\n"
	for _, fault := range faults {
		step.Annotate(actions.Error, title, "%s", fault)
		summary += "\n- " + md.Text(fault)
	}
	step.Summary(summary)
	return Violation("%s found", words.Count(len(faults), "fault"))
}
