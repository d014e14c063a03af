package ci

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"almanac/analyze/route"
	"almanac/cmd/almanac/internal/fault"
	"almanac/cmd/almanac/internal/workflows"
	"almanac/internal/collect"
	"almanac/internal/config"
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
	// Checkout is the top folder of the checkout.
	Checkout string
	Event    Event
	Step     actions.Step
	// Connect is called only if the checkout is too shallow for a diff.
	Connect Connect
}

// Run decides that everything runs after any failure. It fails itself only if it cannot name a single job,
// or cannot write its outputs.
func (r *Route) Run(ctx context.Context) error {
	r.warnIf(r.ConfigError)
	decision, err := r.decide(ctx)
	r.warnIf(err)
	if r.ConfigError != nil || len(r.Config.Jobs) == 0 && len(r.Config.Groups) == 0 {
		if err := r.nameEverything(ctx, &decision); err != nil {
			return err
		}
	}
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

// decide gives a decision even with an error, which then says why everything runs.
func (r *Route) decide(ctx context.Context) (route.Route, error) {
	change, err := r.readChange(ctx)
	if r.ConfigError != nil {
		change.Unreadable = true
	}
	return route.Decide(change, r.Config, r.routingFiles()), err
}

// nameEverything fills in a decision that was made with no routing, as a workflow skips each job that it does not
// name. It takes the jobs of the workflow's file, and the jobs and groups of the routing before this change.
func (r *Route) nameEverything(ctx context.Context, decision *route.Route) error {
	defined, _ := workflows.ReadJobs(r.Checkout, r.Event.Workflow) // the earlier routing may do without it
	delete(defined, r.Event.Job)
	earlier := r.earlierRouting(ctx)
	decision.Groups = collect.SortedKeys(earlier.Groups)
	decision.Jobs = collect.Distinct(slices.Concat(collect.SortedKeys(defined), collect.SortedKeys(earlier.Jobs)))
	if len(decision.Jobs) > 0 {
		return nil
	}
	why := cmp.Or(r.ConfigError, fmt.Errorf("%s has no [route.jobs]", config.FileName))
	return fault.Usagef("no job can be named, so a workflow would skip them all: %v", why)
}

// earlierRouting is that of the commit which the change is compared with. It is empty if it cannot be read.
func (r *Route) earlierRouting(ctx context.Context) *config.Route {
	event, _ := r.Event.readPayload() // without it there is no base
	base := event.Before
	if event.Pull != nil {
		base = event.Pull.Base.SHA
	}
	if !fullSHA.MatchString(base) {
		return &config.Route{}
	}
	for _, file := range append(r.routingFiles(), config.FileName) {
		text, err := git.Here(ctx, "cat-file", "blob", base+":"+file)
		if err != nil {
			continue
		}
		if earlier, err := config.Parse(file, []byte(text)); err == nil {
			return &earlier.Route
		}
	}
	return &config.Route{}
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

// LintRoute checks the routing against the checkout's tracked files.
func LintRoute(ctx context.Context, routing *config.Route, step actions.Step) error {
	tracked, err := git.Here(ctx, "ls-files", "-z", "--full-name", ":/")
	if err != nil {
		return err
	}
	finding := Finding{
		Title:    routeTitle,
		Faults:   route.Lint(git.Names(tracked), submodules(ctx), routing),
		AllClear: "Every tracked file is routed, and every glob matches one.",
	}
	return finding.Report(step)
}
