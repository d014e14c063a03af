// Package budget holds jobs to the limits of the configuration's [[budget]] tables.
//
// A budget is judged in each workflow apart, over the whole window: a filter changes no status.
package budget

import (
	"fmt"
	"slices"

	"almanac/analyze/alert"
	"almanac/analyze/history"
	"almanac/internal/collect"
	"almanac/internal/config"
	"almanac/internal/utc"
	"almanac/internal/words"
)

// Status is how a limit stands.
type Status string

// The statuses.
const (
	Met        Status = "met"
	Missed     Status = "missed"
	TooFewRuns Status = "too-few-runs"
	// Unknown means that the runs that are still to be fetched could decide it either way.
	Unknown Status = "unknown"
)

// Result is a limit's value over N attempts. The value is nil if they are too few.
type Result struct {
	Value  *float64 `json:"value"`
	Status Status   `json:"status"`
	N      int      `json:"n"`
	// WorstShard is set if the value is that of one among several jobs, as a p90 is.
	WorstShard *Shard `json:"worst_shard,omitzero"`
}

// Shard is one of a budget's jobs. It took part in N of the attempts, which may be few if it is of an old branch.
type Shard struct {
	Job string `json:"job"`
	N   int    `json:"n"`
}

// Budget is one limit of one [[budget]], in one workflow.
type Budget struct {
	Job string `json:"job"`
	// Workflow is empty if the budget names none, and no job matches.
	Workflow string  `json:"workflow"`
	Measure  string  `json:"measure"`
	Unit     Unit    `json:"unit"`
	Limit    float64 `json:"limit"`
	Result
	// Timeout is set while a job's newest attempt timed out past the limit. That misses it, whatever the value.
	Timeout *Timeout `json:"timeout,omitzero"`
	// Retired is set if the jobs no longer run. A miss then raises no alert.
	Retired bool `json:"retired,omitzero"`
	// Selected is the result over the runs that pass the report's filter. It is nil if there is no filter.
	Selected *Result `json:"selected,omitzero"`
	// Evidence and LeftOut are the attempts that pass the filter. They are on the first limit of each [[budget]].
	Evidence []*Evidence `json:"evidence,omitempty"`
	LeftOut  []LeftOut   `json:"left_out,omitempty"`
}

// Format writes a limit or a value of the budget.
func (b *Budget) Format(value float64) string {
	return b.Unit.Format(value)
}

// Judge measures every limit, and raises an alert for each that is missed.
func Judge(v history.View) ([]*Budget, alert.List, error) {
	var budgets []*Budget
	var alerts alert.List
	for i := range v.Config.Budgets {
		want := &v.Config.Budgets[i]
		subjects := findSubjects(v, want)
		checkName(v, want, subjects, &alerts)
		for _, s := range shown(v, want, subjects) {
			own, err := s.judge(&alerts)
			if err != nil {
				return nil, nil, err
			}
			budgets = append(budgets, own...)
		}
	}
	return budgets, alerts, nil
}

// subject is the jobs of one [[budget]] in one workflow, over all the history up to the present.
type subject struct {
	view     history.View
	want     *config.Budget
	workflow string
	runs     history.Runs // all of the workflow
	matches  []match
	evidence []*Evidence
	retired  bool
}

// findSubjects has an entry for each workflow in which the budget's glob matches a job.
func findSubjects(v history.View, want *config.Budget) []*subject {
	var subjects []*subject
	runs := v.UpToPresent()
	matches := findMatches(runs, want)
	for _, workflow := range collect.SortedKeys(matches) {
		s := &subject{
			view:     v,
			want:     want,
			workflow: workflow,
			runs:     runs.Where(func(r *history.Run) bool { return r.Workflow == workflow }),
			matches:  matches[workflow],
			evidence: evidenceOf(matches[workflow]),
		}
		s.retired = s.isRetired()
		subjects = append(subjects, s)
	}
	return subjects
}

// isRetired reports whether the jobs have not been seen for a week in which the workflow succeeded without them,
// or for a month in any case.
func (s *subject) isRetired() bool {
	const month = 30 * utc.Day
	recent := matchesWithin(s.matches, s.view.Last(history.LookBack))
	times := collect.Map(recent, func(m match) utc.Time { return m.run.Created })
	if s.view.StillInUse(times, history.Week) {
		return false
	}
	if !s.view.StillInUse(times, month) {
		return true
	}
	since := utc.Span{Since: times[len(times)-1] + utc.Second, Until: s.view.Present()}
	return slices.ContainsFunc(s.runs.Within(since), func(r *history.Run) bool { return !r.Fork && r.Latest().Whole() })
}

// shown leaves out the workflows whose jobs were retired before the window. A budget always has at least one entry.
func shown(v history.View, want *config.Budget, subjects []*subject) []*subject {
	subjects = collect.Filter(subjects, func(s *subject) bool {
		return !s.retired || len(matchesWithin(s.matches, v.Window)) > 0
	})
	if len(subjects) == 0 {
		return []*subject{{view: v, want: want, workflow: want.Workflow}}
	}
	return subjects
}

func (s *subject) judge(alerts *alert.List) ([]*Budget, error) {
	inWindow := evidenceWithin(s.evidence, s.view.Window)
	if err := addUploads(s.view.Source, inWindow, s.want); err != nil {
		return nil, err
	}
	selected := collect.Filter(inWindow, func(e *Evidence) bool { return e.run.Admitted })
	var budgets []*Budget
	for _, l := range limitsOf(s.want) {
		b := s.judgeLimit(l, inWindow)
		if s.view.Filter.Any() {
			b.Selected = new(l.measureOn(selected, s.view.Config.Runtime.MinRuns))
		}
		if b.Status == Missed && !s.retired {
			began, err := s.findBeginning(l)
			if err != nil {
				return nil, err
			}
			alerts.Raise(b.alert(l, began))
		}
		budgets = append(budgets, b)
	}
	if len(budgets) > 0 {
		budgets[0].Evidence = selected
		budgets[0].LeftOut = s.leftOut()
	}
	return budgets, nil
}

func (s *subject) judgeLimit(l limit, inWindow []*Evidence) *Budget {
	t := s.follow(l)
	b := &Budget{
		Job:      string(s.want.Job),
		Workflow: s.workflow,
		Measure:  l.measure,
		Unit:     l.unit(),
		Limit:    l.most,
		Result:   l.measureOn(inWindow, s.view.Config.Runtime.MinRuns),
		Timeout:  t.timeoutAt(s.view.Present()),
		Retired:  s.retired,
	}
	switch {
	case t.isSurelyMissed(s.runs):
		b.Status = Missed
	case b.Status == Missed || b.Timeout != nil:
		b.Status = Unknown
	case b.Status == Met && !t.isSurelyMet(s.runs, inWindow[len(inWindow)-1].At):
		b.Status = Unknown
	}
	return b
}

func (s *subject) leftOut() []LeftOut {
	var leftOut []LeftOut
	for _, m := range matchesWithin(s.matches, s.view.Window) {
		if m.run.Admitted && !m.measurable() {
			leftOut = append(leftOut, m.leftOut())
		}
	}
	return leftOut
}

// findBeginning dates a miss. The uploads from before the window are read only now, as that is slow.
func (s *subject) findBeginning(l limit) (alert.Beginning, error) {
	if l.readsUploads() {
		earlier := evidenceWithin(s.evidence, utc.Span{Until: s.view.Window.Since - utc.Second})
		if err := addUploads(s.view.Source, earlier, s.want); err != nil {
			return alert.Beginning{}, err
		}
	}
	return alert.FindBeginning(s.view.Traceable(), s.follow(l).missedAt), nil
}

// AlertDetail tells the budget's alert from those of the other limits on the same jobs.
func (b *Budget) AlertDetail() string {
	return fmt.Sprintf("%s of %s in %s", b.Measure, b.Format(b.Limit), b.Workflow)
}

func (b *Budget) alert(l limit, began alert.Beginning) alert.Alert {
	return alert.Alert{
		Rule:    alert.Budget,
		Subject: b.Job,
		Detail:  b.AlertDetail(),
		Message: b.describeMiss(l),
		Since:   began.Since,
		Episode: began.Episode,
	}
}

func (b *Budget) describeMiss(l limit) string {
	if b.Value == nil || !l.isOver(*b.Value) {
		return fmt.Sprintf("%s timed out after %s in run %d of %s, its newest; the limit on %s is %s.",
			b.Timeout.Job, words.Duration(b.Timeout.Seconds), b.Timeout.RunID, b.Workflow, b.Measure, b.Format(b.Limit))
	}
	measured := b.Measure
	attempts := b.N
	if b.WorstShard != nil {
		measured += " of " + b.WorstShard.Job
		attempts = b.WorstShard.N
	}
	return fmt.Sprintf("%s is %s over %s of %s; the limit is %s.",
		measured, b.Format(*b.Value), words.Count(attempts, "attempt"), b.Workflow, b.Format(b.Limit))
}
