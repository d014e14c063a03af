package ci

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"

	"almanac/analyze/gate"
	"almanac/analyze/history"
	"almanac/analyze/route"
	"almanac/cmd/almanac/internal/workflows"
	"almanac/data"
	"almanac/harvest"
	"almanac/internal/collect"
	"almanac/internal/config"
	"almanac/internal/gh"
	"almanac/render/actions"
)

// GreenTitle is the title of the annotations of Green.
const GreenTitle = "almanac ci green"

// Green lets a pull request that was marked ready skip what has passed already on the same merge.
type Green struct {
	Connect Connect
	Config  *config.Config
	// ConfigFile is the configuration's path, and Checkout the top folder of the checkout.
	ConfigFile string
	Checkout   string
	Event      Event
	Step       actions.Step
}

// Run fails only if it cannot write its outputs. After any other failure, the decision is that the jobs run.
func (g *Green) Run(ctx context.Context) error {
	decision, err := g.decide(ctx)
	if err != nil {
		decision.Reason = gate.Reason("lookup-failed: " + kindOfFailure(err))
		g.Step.Annotate(actions.Warning, GreenTitle, "Everything runs: %s", decision.Reason)
	}
	matched := decision.Matched
	var matchedID, matchedAttempt string
	if decision.Skip {
		matchedID = strconv.FormatInt(matched.ID, 10)
		matchedAttempt = strconv.Itoa(matched.Attempt)
		g.Step.Annotate(actions.Notice, GreenTitle, "This merge has passed already, in %s", matched.URL)
		g.Step.Summary("Skipped, as this merge has passed already in " + matched.URL)
	}
	g.Step.Printf("skip=%t reason=%s", decision.Skip, decision.Reason)
	return g.Step.Output(
		"skip", strconv.FormatBool(decision.Skip),
		"reason", string(decision.Reason),
		"marker", decision.Marker,
		"matched-run-id", matchedID,
		"matched-run-attempt", matchedAttempt,
		"matched-run-url", matched.URL,
	)
}

var (
	errBadEvent = errors.New("the event cannot be read")
	errNoClient = errors.New("there is no client")
)

// kindOfFailure is all that is said of a failure, because a reply's body or address is not for a public log.
func kindOfFailure(err error) string {
	_, unreachable := errors.AsType[*url.Error](err)
	switch {
	case errors.Is(err, errBadEvent):
		return "event"
	case errors.Is(err, errNoClient):
		return "configuration-or-token"
	case gh.Status(err) != 0:
		return fmt.Sprintf("http-%d", gh.Status(err))
	case errors.Is(err, context.DeadlineExceeded):
		return "timeout"
	case unreachable:
		return "network"
	default:
		return "bad-reply"
	}
}

func (g *Green) decide(ctx context.Context) (gate.Green, error) {
	own := gate.Run{ID: g.Event.RunID, Attempt: g.Event.Attempt, Workflow: g.Event.Workflow, Event: g.Event.Name}
	if g.Event.Name != pullRequestEvent {
		return gate.JudgeGreen(gate.Ready{Run: own}, nil)
	}
	event, err := g.Event.readPayload()
	if err != nil || !fullSHA.MatchString(g.Event.SHA) {
		return gate.Green{}, errBadEvent
	}
	client, err := g.Connect()
	if err != nil {
		return gate.Green{}, errNoClient
	}
	pull := event.Pull
	own.Repo = pull.Base.Repo.FullName
	own.HeadRepo = pull.Head.Repo.FullName
	own.Branch = pull.Head.Ref
	own.SHA = pull.Head.SHA
	ready := gate.Ready{
		Run:    own,
		Pull:   gatePull(*pull),
		Action: event.Action,
		Full:   slices.Contains(pull.LabelNames(), g.Config.Route.FullLabel),
	}
	// Without the workflow's file, any job that was skipped and is not routed keeps a run from standing in.
	defined, _ := workflows.ReadJobs(g.Checkout, g.Event.Workflow)
	return gate.JudgeGreen(ready, &greenLookup{
		runLookup: runLookup{ctx: ctx, client: client},
		merge:     g.Event.SHA,
		own:       own,
		defined:   defined,
		config:    g.Config,
		selection: sync.OnceValue(func() gate.Selection { return selectionOf(g.route(ctx), g.Config, defined) }),
	})
}

// route decides as `ci route` does.
func (g *Green) route(ctx context.Context) route.Route {
	step := Route{
		Config:     &g.Config.Route,
		ConfigFile: g.ConfigFile,
		Checkout:   g.Checkout,
		Event:      g.Event,
		Connect:    g.Connect,
	}
	decision, _ := step.decide(ctx) // after an error, it selects every job
	return decision
}

func gatePull(pull gh.Pull) gate.Pull {
	return gate.Pull{Number: pull.Number, Base: pull.Base.Ref, SHA: pull.Head.SHA}
}

func gateRun(run gh.Run) gate.Run {
	return gate.Run{
		ID:         run.ID,
		Attempt:    int(run.Attempt),
		Workflow:   run.Workflow(),
		Event:      run.Event,
		Repo:       run.Repository.FullName,
		HeadRepo:   run.HeadRepository.FullName,
		Branch:     run.Branch,
		SHA:        run.SHA,
		URL:        run.HTMLURL,
		Status:     run.Status,
		Conclusion: run.Conclusion,
		Started:    run.Started,
		Pulls:      collect.Map(run.Pulls, func(pull gh.Pull) int { return pull.Number }),
	}
}

// greenLookup is the gate.GreenEvidence that GitHub and the checkout have.
type greenLookup struct {
	runLookup
	merge     string // the commit under test
	own       gate.Run
	defined   workflows.Jobs
	config    *config.Config
	selection func() gate.Selection
}

func (l *greenLookup) Selection() gate.Selection { return l.selection() }

func (l *greenLookup) MergeParents() ([]string, error) {
	commit, _, err := l.client.Git.GetCommit(l.ctx, l.client.Owner, l.client.Name, l.merge)
	if err != nil {
		return nil, err
	}
	var parents []string
	for _, parent := range commit.Parents {
		parents = append(parents, parent.GetSHA())
	}
	return parents, nil
}

func (l *greenLookup) Runs() ([]gate.Run, error) {
	runs, err := l.client.RunsOfCommit(l.ctx, l.own.SHA, pullRequestEvent)
	if err != nil {
		return nil, err
	}
	return collect.Map(runs, gateRun), nil
}

func (l *greenLookup) Jobs(run int64) ([]gate.Job, error) {
	listed, err := l.client.Jobs(l.ctx, run, gh.LatestAttempt)
	return gateJobs(listed, l.defined), err
}

// HidesFailure judges a run as the report does. A timeout that cannot be ruled out counts.
func (l *greenLookup) HidesFailure(id int64) (bool, error) {
	run, err := l.client.Run(l.ctx, id, 0)
	if err != nil {
		return false, err
	}
	if run.Status != data.Completed {
		listed, err := l.client.Jobs(l.ctx, id, gh.LatestAttempt)
		return slices.ContainsFunc(listed, func(job gh.Job) bool { return job.Conclusion == data.Failure }), err
	}
	rows, err := harvest.LatestAttempt(l.ctx, l.client, run)
	if err != nil {
		return false, err
	}
	attempt := history.JudgeAlone(l.config, rows)[0].Latest()
	return attempt.Red() || attempt.MayHideATimeout(), nil
}

// PullsOfBranch stops at the second, as the rule only asks whether there is more than one.
func (l *greenLookup) PullsOfBranch() ([]gate.Pull, error) {
	owner, _, _ := strings.Cut(l.own.HeadRepo, "/")
	query := url.Values{"head": {owner + ":" + l.own.Branch}, "state": {"all"}}
	var pulls []gate.Pull
	err := l.client.Pulls(l.ctx, query, func(page []gh.Pull) bool {
		pulls = append(pulls, collect.Map(page, gatePull)...)
		return len(pulls) < 2
	})
	return pulls, err
}
