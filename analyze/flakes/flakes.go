// Package flakes judges tests and jobs by their first attempts. docs/figures.md defines each figure.
package flakes

import (
	"fmt"
	"slices"
	"strings"

	"almanac/analyze/alert"
	"almanac/analyze/history"
	"almanac/analyze/stats"
	"almanac/data"
	"almanac/internal/collect"
	"almanac/internal/config"
	"almanac/internal/parallel"
	"almanac/internal/testid"
	"almanac/internal/utc"
	"almanac/internal/words"
)

// Flakes is the record's figures about tests.
type Flakes struct {
	Executions int            `json:"executions"`
	Passed     int            `json:"passed"`
	Flaky      int            `json:"flaky"`
	Failed     int            `json:"failed"`
	Rate       stats.Estimate `json:"first_attempt_rate"`

	LanesWithoutFirstAttempt int `json:"lanes_without_first_attempt"`
	// UpperBounds has, for each lane whose rates are only upper bounds, the reason.
	UpperBounds map[string]string `json:"upper_bounds"`

	Daily        []Day          `json:"daily"`
	Ranked       []Fix          `json:"ranked"`
	Tests        []*Test        `json:"tests"`
	Jobs         []*Job         `json:"jobs"`
	Causes       []*Cause       `json:"causes"`
	MassFailures []*MassFailure `json:"mass_failures"`
	Problems     []*Problem     `json:"problems"`
}

// Day is the executions of one day's runs.
type Day struct {
	Day        utc.Time `json:"day"`
	Executions int      `json:"executions"`
	Flaky      int      `json:"flaky"`
	Failed     int      `json:"failed"`
}

// Test is a test with a miss in the window, or on the allowlist.
type Test struct {
	ID          testid.ID `json:"id"`
	State       State     `json:"state"`
	Explanation string    `json:"explanation"`
	// FoldedUnder names a subtest, if this Go test only ever missed because subtests did.
	FoldedUnder testid.ID `json:"folded_under,omitzero"`

	Executions int                       `json:"executions"`
	Flaky      int                       `json:"flaky"`
	Failed     int                       `json:"failed"`
	Rate       stats.Estimate            `json:"first_attempt_rate"`
	UpperBound *string                   `json:"upper_bound"` // why the rate is only that
	ByCohort   map[string]stats.Estimate `json:"by_cohort,omitempty"`
	ThisWeek   Week                      `json:"this_week"`
	LastWeek   Week                      `json:"last_week"`

	Rolling Rolling       `json:"rolling"`
	Lanes   []LaneRolling `json:"lanes"`
	Breach  bool          `json:"breach"`
	Onset   *Onset        `json:"onset"`

	Allowlist     *Listing `json:"allowlist"`
	UnlistedRetry bool     `json:"unlisted_retry"`
	Owner         *string  `json:"owner"`
	Issue         *int     `json:"issue"`

	Regressions     int         `json:"post_merge_regressions"`
	RegressionPulls []int       `json:"regression_pulls,omitempty"`
	Harm            Harm        `json:"harm"`
	Causes          []TestCause `json:"causes"`
	// LastFlake is its newest miss that came from flakiness, in a run that is no fork's.
	LastFlake *Flake `json:"last_flake"`
	// Evidence is nil past the first Detailed tests.
	Evidence *Evidence `json:"evidence,omitzero"`

	setApart bool // it missed only in mass failures
	misses   []miss
	flakyIn  map[*report]bool // the window's misses that came from flakiness
	reruns   []*report        // in which a later attempt made it flaky, once for each execution
}

// Detailed is how many tests have their evidence in the record, and so a page. It bounds the site.
// Tests that missed only in mass failures come last, and have little to show, so fewer of them do.
const Detailed, detailedSetApart = 3000, 200

// Input is what the tests are judged from.
type Input struct {
	Repo    *data.Repo
	History *history.History // from Reach on
	Window  utc.Span
	// Owner gives the owners of a test, or "". It may be nil.
	Owner func(test testid.ID, file string) string
}

// Reach is the earliest run that can matter to a window.
func Reach(window utc.Span, c *config.Flakes) utc.Time {
	return min(window.Since, window.Until-utc.Time(max(c.RollingDays, 14))*utc.Day)
}

type judge struct {
	Input
	*config.Flakes
	reports     *reports
	calendar    history.Calendar
	upperBounds map[string]string
	entries     map[testid.ID]*config.Retry
	tracks      map[testid.ID]track
}

// Judge describes the tests and the flaky jobs of a window.
func Judge(in Input, c *config.Flakes, alerts *alert.List) (Flakes, error) {
	reach := utc.Span{Since: Reach(in.Window, c), Until: in.Window.Until}
	runs := in.History.Runs.Within(in.Window)
	j := &judge{Input: in, Flakes: c, reports: findReports(in.History.Runs.Within(reach), c), calendar: runs.Calendar(), entries: Entries(c)}
	inWindow := make(map[int64]bool, len(runs))
	for _, r := range runs {
		inWindow[r.ID] = true
	}
	own := slices.DeleteFunc(slices.Clone(j.reports.all), func(r *report) bool { return !inWindow[r.RunID] })
	var out Flakes
	out.UpperBounds, out.LanesWithoutFirstAttempt = findUpperBounds(runs, own)
	j.upperBounds = out.UpperBounds

	text, err := loadMisses(in.Repo, in.Window, j.reports, inWindow)
	if err != nil {
		return out, err
	}
	if out.Tests, err = j.judgeTests(text, reach); err != nil {
		return out, err
	}
	out.count(own, j.calendar)
	out.LinkIssues(in.Repo.Issues)
	out.Problems, out.MassFailures = text.problems, findMassFailures(own, out.Tests)

	var harms []*Harm
	explained := map[*history.Run]bool{}
	for _, t := range out.Tests {
		harms = append(harms, &t.Harm)
		for _, r := range t.Harm.runs {
			explained[r] = true
		}
	}
	out.Jobs = findJobs(runs, explained)
	for _, job := range out.Jobs {
		harms = append(harms, &job.Harm)
	}
	weigh(harms)
	out.Ranked = rank(out.Tests, out.Jobs)
	out.Causes = findCauses(out.Tests)
	var detailed []*Test
	for i, t := range out.Tests {
		t.raise(j.entries[t.ID], c, alerts)
		if t.misses, t.flakyIn, t.reruns = nil, nil, nil; i < detailedSetApart || i < Detailed && !t.setApart {
			detailed = append(detailed, t)
		}
	}
	j.eachTest(detailed, func(t *Test, all []execution, _ *workspace) {
		t.Evidence, t.ByCohort = gatherEvidence(within(all, in.Window), j.calendar), byCohort(within(all, in.Window))
	})
	return out, nil
}

func (f *Flakes) count(reports []*report, calendar history.Calendar) {
	for _, day := range calendar {
		f.Daily = append(f.Daily, Day{Day: day})
	}
	for _, r := range reports {
		if day := &f.Daily[calendar.Index(r.Run.Created)]; r.opening {
			day.Executions, day.Flaky, day.Failed = day.Executions+r.Executions(), day.Flaky+int(r.Flaky), day.Failed+int(r.Failed)
		}
	}
	for _, t := range f.Tests {
		for _, r := range t.reruns {
			day := &f.Daily[calendar.Index(r.Run.Created)]
			day.Flaky, day.Failed = day.Flaky+1, day.Failed-1
		}
	}
	for _, day := range f.Daily {
		f.Executions, f.Flaky, f.Failed = f.Executions+day.Executions, f.Flaky+day.Flaky, f.Failed+day.Failed
	}
	f.Passed = f.Executions - f.Flaky - f.Failed
	f.Rate = stats.Rate(f.Passed, f.Executions)
}

func findUpperBounds(runs history.Runs, reports []*report) (reasons map[string]string, withoutFirst int) {
	lost, hiding, showsRetries := map[string]int{}, map[string]string{}, map[string]bool{}
	for i, r := range reports {
		if first := i == 0 || reports[i-1].Run != r.Run || reports[i-1].lane != r.lane; first && !r.opening {
			withoutFirst++
			lost[r.Lane]++
		}
		if r.HidesRetries != "" {
			hiding[r.Lane] = r.HidesRetries
		}
		showsRetries[r.Lane] = showsRetries[r.Lane] || r.Flaky > 0
	}
	for _, r := range runs {
		if opening, later := r.Opening(); opening != nil && len(later) == 0 {
			for _, a := range opening.Artifacts {
				if _, known := showsRetries[a.Lane]; known && a.State != data.Read {
					lost[a.Lane]++
				}
			}
		}
	}
	reasons = map[string]string{}
	for lane, n := range lost {
		reasons[lane] = "the first attempt's report was lost in " + words.Count(n, "run")
	}
	for lane, producer := range hiding {
		if !showsRetries[lane] {
			reasons[lane] = strings.TrimSuffix(fmt.Sprintf("%s reports can show a retried pass as a plain pass; %s", producer, reasons[lane]), "; ")
		}
	}
	return reasons, withoutFirst
}

func (j *judge) judgeTests(text *missesOfWindow, reach utc.Span) ([]*Test, error) {
	tracks := make(map[testid.ID]track, len(text.byTest))
	for id := range text.byTest {
		tracks[id] = track{}
	}
	for id := range j.entries {
		tracks[id] = track{}
	}
	j.tracks = tracks
	// With no test to follow, the scan decodes nothing, but still finds a damaged file.
	query := data.ResultQuery{Days: utc.Spans{reach}, Tests: func(id testid.ID) bool { return tracks[id] != nil },
		Artifacts: func(id int64) bool { return len(tracks) > 0 && j.reports.byID[id] != nil }}
	err := j.Repo.ScanResults(query, func(results []data.Result) { tracks[results[0].Test].add(results, j.reports) })
	if err != nil {
		return nil, err
	}
	tests := make([]*Test, 0, len(tracks))
	for _, id := range collect.SortedKeys(tracks) {
		tests = append(tests, &Test{ID: id, misses: text.byTest[id]})
	}
	j.eachTest(tests, func(t *Test, all []execution, w *workspace) {
		j.judgeTest(t, all, w)
		j.assign(t, text.files[t.ID])
	})
	return tests, nil
}

// eachTest hands over each test's executions, on all cores. They last until visit returns.
func (j *judge) eachTest(tests []*Test, visit func(*Test, []execution, *workspace)) {
	_ = parallel.Each(slices.Collect(slices.Chunk(tests, 64)), func(some []*Test) error { // it cannot fail
		var w workspace
		for _, t := range some {
			visit(t, w.executions(j.tracks[t.ID], j.reports), &w)
		}
		return nil
	})
}

func (j *judge) judgeTest(t *Test, all []execution, w *workspace) {
	window := within(all, j.Window)
	t.Executions, t.Flaky, t.Failed = len(window), count(window, flaky), count(window, failed)
	t.Rate = stats.Rate(t.Executions-t.Flaky-t.Failed, t.Executions)
	t.ThisWeek, t.LastWeek = weekUntil(all, j.Window.Until), weekUntil(all, j.Window.Until-7*utc.Day)

	w.eligible = slices.DeleteFunc(append(w.eligible[:0], all...), func(e execution) bool { return !mayRoll(e) })
	rolling := within(w.eligible, utc.Span{Since: j.Window.Until - utc.Time(j.RollingDays)*utc.Day, Until: j.Window.Until})
	t.Rolling = judgeSet(rolling, j.Flakes)
	t.Breach = t.Rolling.Status == Breach
	for _, lane := range w.byLane(rolling) {
		if set := judgeSet(lane, j.Flakes); set.Misses > 0 {
			t.Lanes, t.Breach = append(t.Lanes, LaneRolling{lane[0].Lane, set}), t.Breach || set.Status == Breach
		}
	}

	trusted := slices.DeleteFunc(w.eligible, func(e execution) bool { return e.mass })
	lanes := w.byLane(trusted)
	d := diagnose(all, trusted, lanes, j.Window.Until, j.Flakes)
	t.State, t.Explanation = d.state, d.explanation
	if d.state == Flaky || d.state == Broken {
		t.Onset = findOnset(trusted, j.OnsetEvidence)
	}
	t.RegressionPulls = regressions(all, lanes, j.History.Pulls, j.Window, j.RegressionWindow.Length())
	t.Regressions = len(t.RegressionPulls)
	j.describeWindow(t, window, d)
}

// describeWindow adds what comes from the test's executions in the window, one by one.
func (j *judge) describeWindow(t *Test, window []execution, d diagnosis) {
	folded := map[*report]bool{}
	for _, m := range t.misses {
		if m.folded != "" {
			folded[m.report], t.FoldedUnder = true, m.folded
		}
	}
	if slices.ContainsFunc(t.misses, func(m miss) bool { return m.folded == "" }) {
		t.FoldedUnder = ""
	}
	t.flakyIn = map[*report]bool{}
	ownMisses, lane := 0, -1
	for _, e := range window {
		if e.lane != lane && t.UpperBound == nil {
			if lane = e.lane; j.upperBounds[e.Lane] != "" {
				t.UpperBound = new(j.upperBounds[e.Lane])
			}
		}
		if e.rerun {
			t.reruns = append(t.reruns, e.report)
		}
		if !e.missed() || e.mass {
			continue
		}
		if ownMisses++; folded[e.report] {
			continue
		}
		t.UnlistedRetry = t.UnlistedRetry || e.outcome == flaky && !e.rerun && !e.Run.Fork && len(j.entries) > 0 && j.entries[t.ID] == nil
		if e.outcome == flaky || d.state == Flaky && e.Run.OnDefault {
			t.flakyIn[e.report] = true
			t.Harm.hit(e.Run, e.rerun)
		} else if d.state == Broken && e.Run.Created >= d.brokenSince {
			t.Harm.hit(e.Run, true)
		}
	}
	t.setApart = ownMisses == 0 && j.entries[t.ID] == nil && t.State == Failed
}

func byCohort(executions []execution) map[string]stats.Estimate {
	counts := map[string]*Week{}
	for _, e := range executions {
		n := collect.Entry(counts, e.Run.Cohort)
		n.Executions, n.Misses = n.Executions+1, n.Misses+stats.One(e.missed())
	}
	rates := map[string]stats.Estimate{}
	for cohort, n := range counts {
		rates[cohort] = stats.Rate(n.Executions-n.Misses, n.Executions)
	}
	return rates
}

// assign adds the test's owner, issue and allowlist standing.
func (j *judge) assign(t *Test, file string) {
	owner, issue := "", 0
	if entry := j.entries[t.ID]; entry != nil {
		t.Allowlist, owner, issue = JudgeListing(entry, t.Breach, j.Window.Until, j.Flakes), entry.Owner, entry.Issue
	}
	if owner == "" && j.Owner != nil {
		owner = j.Owner(t.ID, file)
	}
	if owner != "" {
		t.Owner = &owner
	}
	if issue != 0 {
		t.Issue = &issue
	}
}

// LinkIssues gives each test that has no issue yet the one that `notify` found or opened for it.
func (f *Flakes) LinkIssues(issues map[testid.ID]int) {
	for _, t := range f.Tests {
		if number := issues[t.ID]; number != 0 && t.Issue == nil {
			t.Issue = &number
		}
	}
}
