package ci

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"almanac/analyze/route"
	"almanac/internal/collect"
	"almanac/internal/config"
	"almanac/internal/gh"
	"almanac/internal/git"
	"almanac/internal/words"
	"almanac/render/actions"
	"almanac/render/md"
)

const (
	routeTitle = "almanac ci route"
	// maxForcedInOutput keeps the `route` output within what one environment variable can hold.
	maxForcedInOutput = 100
)

// Route decides which jobs the change under test needs.
type Route struct {
	Config *config.Route
	// ConfigFile is the configuration's path. A change to that file runs everything.
	ConfigFile string
	// ConfigError is why the configuration could not be read, or nil.
	ConfigError error
	Event       Event
	Step        actions.Step
	// Connect is called only if the checkout is too shallow for a diff.
	Connect Connect
}

// Run fails only if it cannot write its outputs. After any other failure, the decision is that everything runs.
func (r *Route) Run(ctx context.Context) error {
	r.warnIf(r.ConfigError)
	change, err := r.readChange(ctx)
	r.warnIf(err)
	if r.ConfigError != nil {
		change.Unreadable = true
	}
	decision := route.Decide(change, r.Config, filepath.ToSlash(filepath.Clean(r.ConfigFile)))

	summary := describeRoute(decision)
	r.Step.Printf("%s", summary)
	r.Step.Summary(md.Text(summary))
	decision.Forced = collect.First(decision.Forced, maxForcedInOutput)
	return r.Step.Output(
		"mode", string(decision.Mode),
		"reason", string(decision.Reason),
		"groups", asJSON(decision.Groups),
		"jobs", asJSON(decision.Jobs),
		"route", asJSON(decision),
	)
}

func (r *Route) warnIf(err error) {
	if err != nil {
		r.Step.Annotate(actions.Warning, routeTitle, "Everything runs: %v", err)
	}
}

func describeRoute(decision route.Route) string {
	text := fmt.Sprintf("Route: %s (%s). Jobs: %s.", decision.Mode, decision.Reason, strings.Join(decision.Jobs, ", "))
	if len(decision.Forced) > 0 {
		text += " Forced by " + words.List(decision.Forced, 10) + "."
	}
	return text
}

// readChange returns a change even with an error. It then says what could not be found out.
func (r *Route) readChange(ctx context.Context) (route.Change, error) {
	change := route.Change{Event: r.Event.Name}
	event, err := r.Event.readPayload()
	if err != nil {
		change.Unreadable = true
		return change, err
	}
	switch r.Event.Name {
	case pushEvent:
		change.Paths, err = diff(ctx, event.Before, r.Event.SHA)
	case pullRequestEvent:
		change.Labels = event.Pull.LabelNames()
		change.Paths, err = r.pathsOfPull(ctx, event.Pull)
	}
	if errors.Is(err, gh.ErrTruncated) {
		change.Truncated = true
	} else if err != nil {
		change.NoDiff = true
	}
	return change, err
}

// diff lists the paths that differ between two commits of the checkout, with both names of a rename.
func diff(ctx context.Context, base, head string) ([]string, error) {
	isNewBranch := strings.Trim(base, "0") == ""
	if isNewBranch || !fullSHA.MatchString(base) || !fullSHA.MatchString(head) {
		return nil, errors.New("the event has no earlier commit to compare with")
	}
	out, err := git.Here(ctx, "diff", "--name-only", "--no-renames", "--no-relative", "-z", base, head, "--")
	if err != nil {
		return nil, err
	}
	return git.Names(out), nil
}

// pathsOfPull asks git, and then GitHub. GitHub describes the pull request's present head,
// so its answer holds only if that is still the one under test.
func (r *Route) pathsOfPull(ctx context.Context, tested *gh.Pull) ([]string, error) {
	if paths, err := diff(ctx, tested.Base.SHA, r.Event.SHA); err == nil {
		return paths, nil
	}
	client, err := r.Connect()
	if err != nil {
		return nil, err
	}
	paths, err := client.ChangedPaths(ctx, tested)
	if err != nil {
		return nil, err
	}
	present, err := client.Pull(ctx, tested.Number)
	if err != nil {
		return nil, err
	}
	if present.Head.SHA != tested.Head.SHA {
		return nil, errors.New("the pull request has moved on since this run began")
	}
	return paths, nil
}

// LintRoute checks the routing against the checkout's tracked files.
func LintRoute(ctx context.Context, routing *config.Route, step actions.Step) error {
	tracked, err := git.Here(ctx, "ls-files", "-z", "--full-name", ":/")
	if err != nil {
		return err
	}
	finding := Finding{
		Title:    routeTitle,
		Faults:   route.Lint(git.Names(tracked), routing),
		AllClear: "Every tracked file is routed, and every glob matches one.",
	}
	return finding.Report(step)
}
