package analyze

import (
	"runtime"

	"golang.org/x/sync/errgroup"

	"almanac/analyze/alert"
	"almanac/analyze/allowlist"
	"almanac/analyze/branch"
	"almanac/analyze/cost"
	"almanac/analyze/coverage"
	"almanac/analyze/failures"
	"almanac/analyze/fixes"
	"almanac/analyze/flakes"
	"almanac/analyze/headroom"
	"almanac/analyze/history"
	"almanac/analyze/timing"
	"almanac/analyze/verdict"
	"almanac/analyze/weeks"
	"almanac/data"
	"almanac/internal/collect"
	"almanac/internal/config"
	"almanac/internal/utc"
)

const (
	// changesSpan is how long before the present the alerts are judged again, to tell which are new.
	changesSpan = utc.Day
	// pullLife is how long before a window the runs of its merged pull requests are looked for.
	pullLife = 30 * utc.Day
)

// Query is what a report is asked for.
type Query struct {
	Window   utc.Span
	Baseline *utc.Span // nil: the period just before the window
	Filter   history.Filter
	Now      utc.Time
	Version  string
	// Detail asks for what only a site shows.
	Detail Depth
	// Memory spares a query with Detail the reading of old weeks.
	Memory weeks.Memory
	Owner  flakes.Owners // may be nil
	// Allowlist is the checkout's part of it.
	Allowlist allowlist.Checkout
	// WithoutLogText judges as if no text of a job's log or annotations were stored.
	WithoutLogText bool
}

func (q Query) testOptions(earlier utc.Time) flakes.Options {
	return flakes.Options{Earlier: earlier, Owners: q.Owner, Checkout: q.Allowlist, Now: q.Now}
}

// raised is the alerts of one topic, at the present and changesSpan earlier.
type raised struct {
	present alert.List
	earlier alert.List
}

// builder fills in a record. Each topic sets its own part, so they can run side by side.
type builder struct {
	record  *Record
	query   Query
	view    history.View
	earlier history.View

	ofVerdicts raised
	ofTests    raised
	ofRuntime  raised
	ofHeadroom raised
	// branchUnknown is set if the default branch is in use, and how it stands is not known.
	branchUnknown bool
}

// Build computes the record of one repository.
func Build(source history.Source, state data.State, cfg *config.Config, q Query) (*Record, error) {
	window := upTo(q.Now, q.Window)
	earlier := window.Until - changesSpan
	scope := history.Scope{Runs: Reach(cfg, q), Steps: window, Filter: q.Filter}
	guarded := &history.LogGuard{Source: source, Withhold: q.WithoutLogText}
	h, err := history.Load(guarded, state, cfg, scope)
	if err != nil {
		return nil, err
	}
	b := &builder{record: newRecord(state, cfg, q), query: q, view: h.At(window)}
	b.earlier = h.At(b.view.WindowEndingAt(earlier))
	var topics errgroup.Group
	topics.SetLimit(runtime.GOMAXPROCS(0)) // more at once would only add to the memory
	topics.Go(b.judgeTests)
	topics.Go(b.judgeRuntime)
	topics.Go(b.judgeHeadroom)
	if q.Detail != NoDetail {
		topics.Go(b.addDetail)
	}
	topics.Go(b.judgeVerdicts)
	topics.Go(b.judgeCost)
	if err := topics.Wait(); err != nil {
		return nil, err
	}
	if err := b.compare(); err != nil {
		return nil, err
	}
	b.uniteAlerts()
	b.record.FixFirst = b.fixFirst()
	b.record.Headline = b.headline()
	b.record.LogText = guarded.LogText()
	return b.record, nil
}

// Reach is the creation times of the runs that Build always reads. It reads more for a baseline, for old weeks that it
// does not remember, and for a default branch that was red already.
func Reach(cfg *config.Config, q Query) utc.Span {
	window := upTo(q.Now, q.Window)
	lookBack := max(history.LookBack, flakes.LookBack(&cfg.Flakes))
	oldest := min(window.Until-lookBack, periodBefore(window).Since-pullLife) - changesSpan
	return utc.Span{Since: oldest, Until: window.Until}
}

// upTo cuts off the part of a window that is still to come.
func upTo(now utc.Time, window utc.Span) utc.Span {
	return utc.Span{Since: min(window.Since, now), Until: min(window.Until, now)}
}

// periodBefore is the span of the same length that ends just before a window.
func periodBefore(window utc.Span) utc.Span {
	length := window.Until - window.Since + utc.Second
	return history.Ending(window.Since-utc.Second, length)
}

func newRecord(state data.State, cfg *config.Config, q Query) *Record {
	return &Record{
		RecordVersion: RecordVersion,
		Version:       q.Version,
		Repo:          state.Name,
		RepoURL:       state.URL,
		Synthetic:     state.Synthetic,
		Generated:     q.Now,
		Window:        q.Window,
		Present:       min(q.Window.Until, q.Now),
		Filter:        q.Filter,
		Constants:     cfg.Constants,
	}
}

func (b *builder) addDetail() (err error) {
	b.record.Detail, err = findDetail(b.view, b.query.Detail, b.query.Memory)
	return err
}

func (b *builder) judgeTests() error {
	options := b.query.testOptions(b.earlier.Present())
	result, err := flakes.Judge(b.view, options)
	b.record.Flakes = result.Figures
	b.ofTests = raised{present: result.Alerts, earlier: result.EarlierAlerts}
	return err
}

func (b *builder) judgeRuntime() (err error) {
	b.record.Runtime, b.ofRuntime.present, err = timing.Judge(b.view)
	if err != nil {
		return err
	}
	b.ofRuntime.earlier, err = timing.Alerts(b.earlier)
	return err
}

func (b *builder) judgeCost() error {
	b.record.Cost = cost.Judge(b.view)
	return nil
}

func (b *builder) judgeHeadroom() error {
	result, err := headroom.Judge(b.view, b.earlier.Present())
	b.record.Headroom = result.Figures
	b.ofHeadroom = raised{present: result.Alerts, earlier: result.EarlierAlerts}
	return err
}

func (b *builder) judgeVerdicts() error {
	defaultBranch, err := branch.Follow(b.view)
	if err != nil {
		return err
	}
	earlierBranch, err := branch.Follow(b.earlier)
	if err != nil {
		return err
	}
	b.branchUnknown = defaultBranch.Unknown()
	b.record.Coverage = coverage.Judge(b.view)
	b.record.Failures = failures.Judge(b.view)
	b.record.Runs = verdict.JudgeRuns(b.view.Counted)
	b.record.Heads = Heads{
		Heads:         verdict.JudgeHeads(b.view),
		DefaultBranch: defaultBranch.Figures(),
		Backstops:     verdict.JudgeBackstops(b.view),
	}
	admitted := b.view.Runs.Where(func(r *history.Run) bool { return r.Admitted })
	heads := verdict.FindHeads(admitted, &b.view.Config.Verdicts)
	b.ofVerdicts.present = verdictAlerts(b.view, defaultBranch, heads)
	b.ofVerdicts.earlier = verdictAlerts(b.earlier, earlierBranch, heads)
	return nil
}

func verdictAlerts(v history.View, defaultBranch *branch.Branch, heads []*verdict.Head) alert.List {
	return alert.Unite(
		defaultBranch.Alerts(),
		verdict.BackstopAlerts(v),
		verdict.WorkflowAlerts(v, defaultBranch.FailingWorkflows()),
		verdict.PullAlerts(v, heads),
		verdict.RollbackAlerts(v, heads),
		verdict.UnmatchedAlerts(v),
	)
}

func (b *builder) uniteAlerts() {
	present := alert.Unite(b.ofVerdicts.present, b.ofTests.present, b.ofRuntime.present, b.ofHeadroom.present)
	earlier := alert.Unite(b.ofVerdicts.earlier, b.ofTests.earlier, b.ofRuntime.earlier, b.ofHeadroom.earlier)
	b.record.Alerts = present
	b.record.Changes = alert.Compare(earlier, b.earlier.Present(), present)
	// A red branch's alert also goes when the branch is no longer known, and that mends nothing.
	if b.branchUnknown {
		mended := func(a alert.Alert) bool { return a.Rule != alert.DefaultBranchRed }
		b.record.Changes.Resolved = collect.Filter(b.record.Changes.Resolved, mended)
	}
}

func (b *builder) fixFirst() []fixes.Fix {
	r := b.record
	found := fixes.Findings{Flakes: &r.Flakes, Groups: r.Failures.Groups, Runners: r.Runtime.Runners, Alerts: r.Alerts}
	found.Jobs = r.Runtime.Jobs
	if r.Heads.DefaultBranch.Latest != nil {
		found.FailingJobs = r.Heads.DefaultBranch.Failing
	}
	return fixes.Rank(b.view, found)
}
