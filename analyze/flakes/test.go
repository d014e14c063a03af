package flakes

import (
	"slices"

	"almanac/analyze/harm"

	"almanac/analyze/alert"
	"almanac/analyze/allowlist"
	"almanac/analyze/history"
	"almanac/analyze/stats"
	"almanac/internal/collect"
	"almanac/internal/parallel"
	"almanac/internal/testid"
	"almanac/internal/utc"
)

// Test is a test that missed in the window, is in breach, has an alert, or is on the allowlist or in quarantine.
type Test struct {
	ID          testid.ID `json:"id"`
	Source      Source    `json:"source"`
	State       State     `json:"state"`
	Explanation string    `json:"explanation"`
	// Since is the first miss of its present trouble, or 0 if it has not missed.
	Since utc.Time `json:"since"`
	// Group is shared by the broken tests that began to fail in one run.
	Group string `json:"group,omitzero"`
	// Suspects is the newest of the commits that may have broken it, oldest first.
	Suspects []history.Commit `json:"suspects,omitempty"`
	// FoldedUnder names a subtest, if this Go test only ever missed because subtests did.
	FoldedUnder testid.ID `json:"folded_under,omitzero"`

	Executions int                       `json:"executions"`
	Flaky      int                       `json:"flaky"`
	Failed     int                       `json:"failed"`
	InMass     int                       `json:"misses_in_mass_failures"`
	Excused    int                       `json:"misses_of_infrastructure"`
	Rate       stats.Estimate            `json:"first_attempt_rate"`
	UpperBound *string                   `json:"upper_bound"` // why the rate is only that
	ByCohort   map[string]stats.Estimate `json:"by_cohort,omitempty"`
	ThisWeek   Week                      `json:"this_week"`
	LastWeek   Week                      `json:"last_week"`

	Rolling Rolling       `json:"rolling"`
	Lanes   []LaneRolling `json:"lanes"`
	// Breach stays set for a test that is fixed or removed. See BreachStands.
	Breach bool   `json:"breach"`
	Onset  *Onset `json:"onset"`

	Allowlist     *allowlist.Listing `json:"allowlist"`
	Quarantine    *Quarantine        `json:"quarantine"`
	UnlistedRetry bool               `json:"unlisted_retry"`
	Owner         *string            `json:"owner"`
	// NoOwner says why Owner is nil.
	NoOwner NoOwner `json:"no_owner,omitzero"`
	Issue   *int    `json:"issue"`

	Regressions     int         `json:"post_merge_regressions"`
	RegressionPulls []int       `json:"regression_pulls,omitempty"`
	Harm            harm.Harm   `json:"harm"`
	Causes          []TestCause `json:"causes"`
	// LastFlake is its newest miss that came from flakiness, in a run that is no fork's.
	LastFlake *Flake `json:"last_flake"`
	// Evidence is nil past the first Detailed tests.
	Evidence *Evidence `json:"evidence,omitzero"`

	working `json:"-"`
}

// NoOwner is why a test has no owner, besides that no allowlist entry names one.
type NoOwner string

// The reasons.
const (
	NoCodeowners NoOwner = "no-codeowners" // no CODEOWNERS file was read
	NoFile       NoOwner = "no-file"       // no report names its file, and its id leads to no rule
	NoRule       NoOwner = "no-rule"       // no rule gives its file an owner
)

// working is what is kept of a test only until the record is whole.
type working struct {
	asked         bool // it is Options.Only
	alerts        alert.List
	earlierAlerts alert.List
	past          allowlist.Past
	// The rest is about the counted runs.
	misses    []miss
	flakyIn   map[*report]bool // where a miss came from flakiness
	recovered []*report        // an uploaded report for each failure that a re-run passed
	// passedOnRerun has all such reports, those that are made from logs too.
	passedOnRerun map[*report]bool
}

// Week is a test's executions and misses over seven days.
type Week struct {
	Executions int `json:"executions"`
	Misses     int `json:"misses"`
}

func (t timeline) weekUntil(until utc.Time) Week {
	week := t.within(history.Ending(until, history.Week))
	return Week{Executions: len(week), Misses: week.misses()}
}

// listed reports whether the test has a row in the record.
func (t *Test) listed() bool {
	return t.asked || t.Flaky+t.Failed > 0 || t.Breach || t.hasEntry() || len(t.alerts) > 0
}

func (t *Test) hasEntry() bool {
	return t.Allowlist != nil || t.Quarantine != nil
}

// onlyInMassFailures reports whether nothing but mass failures gives the test a row.
func (t *Test) onlyInMassFailures() bool {
	return t.InMass > 0 && t.InMass == t.Flaky+t.Failed && t.State != Broken && t.State != Flaky && !t.hasEntry()
}

// judgeTests judges every test that is followed. They are in order of id.
func (j *judge) judgeTests() []*Test {
	tests := collect.Map(collect.SortedKeys(j.tracks), func(id testid.ID) *Test { return &Test{ID: id} })
	for _, t := range tests {
		t.asked = t.ID == j.options.Only
	}
	j.eachTest(tests, j.judgeTest)
	return tests
}

// eachTest hands over each test's timeline, on all cores. It lasts until visit returns.
func (j *judge) eachTest(tests []*Test, visit func(*Test, timeline, *workspace)) {
	const testsPerWorkspace = 64
	parallel.Do(slices.Collect(slices.Chunk(tests, testsPerWorkspace)), func(some []*Test) {
		var w workspace
		for _, t := range some {
			visit(t, w.unpack(j.tracks[t.ID], j.misses.of(t.ID).excused, j.reports), &w)
		}
	})
}

func (j *judge) judgeTest(t *Test, all timeline, w *workspace) {
	if j.mayHaveAlerts(t.ID, all) {
		t.earlierAlerts = j.alertsOf(t.ID, all, j.earlier, j.earlier.judgeStanding(all, w))
	}
	s := j.present.judgeStanding(all, w)
	t.alerts = j.alertsOf(t.ID, all, j.present, s)
	t.setStanding(s)
	t.past = j.present.past(s)
	t.Allowlist = j.allowlist.Judge(t.ID, t.past, j.view.Present())
	t.Quarantine = j.judgeQuarantine(t.ID, all, j.present, s.state)
	if s.state == Flaky || s.state == Broken {
		t.Onset = findOnset(s.eligible, j.constants.OnsetEvidence)
	}
	t.ThisWeek = all.weekUntil(j.view.Present())
	t.LastWeek = all.weekUntil(j.view.Present() - history.Week)
	t.RegressionPulls = j.findRegressions(all)
	t.Regressions = len(t.RegressionPulls)

	t.Source = FromReport
	if j.tracks[t.ID].fromLog {
		t.Source = FromLog
	}
	missed := j.misses.of(t.ID)
	t.misses = missed.counted
	j.describeCounted(t, w.counted(all, j.view), s)
	j.assign(t, missed.file)
}

// mayHaveAlerts spares most tests, which have missed once or twice, from being judged at a second moment.
func (j *judge) mayHaveAlerts(id testid.ID, all timeline) bool {
	if j.allowlist.Has(id) || j.allowlist.InUse() && all.count(flaky) > 0 {
		return true
	}
	return all.misses() > AllowedMisses(j.constants) || all.count(failed) >= j.constants.BrokenAfter
}

func (t *Test) setStanding(s standing) {
	t.State = s.state
	t.Explanation = s.explanation
	t.Since = s.since
	t.Rolling = s.rolling
	t.Lanes = s.lanes
	t.Breach = s.breach
	if s.breakage != nil {
		t.Group = s.breakage.group()
		t.Suspects = collect.Last(s.breakage.suspects, idsKept)
	}
	t.UnlistedRetry = slices.ContainsFunc(
		t.alerts,
		func(a alert.Alert) bool { return a.Rule == alert.RetryNotAllowlisted },
	)
}

// describeCounted adds what comes from the test's counted executions, one by one.
func (j *judge) describeCounted(t *Test, counted timeline, s standing) {
	t.Executions = len(counted)
	t.Flaky = counted.count(flaky)
	t.Failed = counted.count(failed)
	t.Rate = stats.Rate(t.Executions-t.Flaky-t.Failed, t.Executions)
	t.UpperBound = j.upperBoundOf(counted)
	throughSubtest := t.fold()
	t.flakyIn = map[*report]bool{}
	t.passedOnRerun = map[*report]bool{}
	for _, e := range counted {
		if e.is(curedByRerun) {
			t.passedOnRerun[e.report] = true
		}
		if e.is(curedByRerun) && e.job == nil {
			t.recovered = append(t.recovered, e.report)
		}
		switch {
		case !e.missed():
		case e.mass:
			t.InMass++
		case e.is(excused):
			t.Excused++
		case throughSubtest[e.report]:
		case e.outcome == flaky || s.state == Flaky && e.is(ofDefaultBranch):
			t.flakyIn[e.report] = true
			t.Harm.Hit(e.Run, e.is(curedByRerun))
		case s.state == Broken && e.Run.Created >= s.since:
			t.Harm.Hit(e.Run, true)
		}
	}
}

// upperBoundOf is why a rate over some executions is only an upper bound, or nil.
func (j *judge) upperBoundOf(counted timeline) *string {
	if len(j.upperBounds) == 0 {
		return nil
	}
	for _, e := range counted {
		if reason := j.upperBounds[e.lane.name]; reason != "" {
			return &reason
		}
	}
	return nil
}

// fold sets FoldedUnder, and returns the reports in which the test missed because a subtest did.
func (t *Test) fold() map[*report]bool {
	throughSubtest := map[*report]bool{}
	for _, m := range t.misses {
		if m.subtest != "" {
			throughSubtest[m.report] = true
			t.FoldedUnder = m.subtest
		}
	}
	if slices.ContainsFunc(t.misses, func(m miss) bool { return m.subtest == "" }) {
		t.FoldedUnder = ""
	}
	return throughSubtest
}

// assign adds the test's owner and issue: those of its quarantine, else of its allowlist entry, else from CODEOWNERS.
func (j *judge) assign(t *Test, file string) {
	owner, issue := t.fromEntry()
	if issue != 0 {
		t.Issue = &issue
	}
	if owner == "" && j.options.Owners != nil {
		owner = j.options.Owners(t.ID, file)
	}
	switch {
	case owner != "":
		t.Owner = &owner
	case j.options.Owners == nil:
		t.NoOwner = NoCodeowners
	case file == "":
		t.NoOwner = NoFile
	default:
		t.NoOwner = NoRule
	}
}

func (t *Test) fromEntry() (owner string, issue int) {
	switch {
	case t.Quarantine != nil:
		return t.Quarantine.Owner, t.Quarantine.Issue
	case t.Allowlist != nil:
		return t.Allowlist.Owner, t.Allowlist.Issue
	}
	return "", 0
}

// EntryNamesIssue reports whether the test's quarantine or allowlist entry names an issue.
func (t *Test) EntryNamesIssue() bool {
	_, issue := t.fromEntry()
	return issue != 0
}

// IsFlaking reports whether the test is flaky, and has flaked in the window in a run that is no fork's.
func (t *Test) IsFlaking() bool {
	return t.State == Flaky && t.LastFlake != nil
}
