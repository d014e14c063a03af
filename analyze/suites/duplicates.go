package suites

import (
	"fmt"
	"slices"
	"strings"

	"almanac/analyze/alert"
	"almanac/analyze/history"
	"almanac/analyze/unique"
	"almanac/analyze/verdict"
	"almanac/data"
	"almanac/internal/collect"
	"almanac/internal/testid"
	"almanac/internal/utc"
	"almanac/internal/words"
)

// Duplicates is the tests that two lanes of one OS tier both ran, on one head.
type Duplicates struct {
	SHA    string  `json:"sha"`
	RunIDs []int64 `json:"run_ids"`
	unique.Finding
	// Untiered lists the lanes whose runner's labels name no OS, and which were therefore not compared.
	Untiered []string `json:"untiered"`
}

// recentHeads is among how many heads the one with the most reports is compared, as a route may skip some lanes.
const recentHeads = 20

// testedHead is the reports of one head. There is at least one.
type testedHead []*history.Artifact

func (h testedHead) firstRun() *history.Run {
	return h[0].Run
}

// DuplicateFinder compares the lanes of heads. It reads each head's reports once, and is not for concurrent use.
type DuplicateFinder struct {
	view     history.View
	compared map[headKey]*Duplicates
}

// headKey tells heads apart, and a head from the part of it that passes a filter.
type headKey struct {
	firstRun *history.Run
	reports  int
}

// NewDuplicateFinder makes a finder for one view.
func NewDuplicateFinder(v history.View) *DuplicateFinder {
	return &DuplicateFinder{view: v, compared: map[headKey]*Duplicates{}}
}

// Counted compares a recent head of the counted runs. It is nil if none has two reports.
func (f *DuplicateFinder) Counted() (*Duplicates, error) {
	return f.compareNewest(f.testedHeads(f.view.Counted))
}

// Alerts warns while a recent head runs tests twice.
func (f *DuplicateFinder) Alerts() (alert.List, error) {
	heads := f.testedHeads(f.view.Recent())
	times := collect.Map(heads, func(h testedHead) utc.Time { return h.firstRun().Created })
	if !f.view.StillInUse(times, history.Week) {
		return nil, nil
	}
	found, err := f.compareNewest(heads)
	executions, seconds := found.repeated()
	if err != nil || executions == 0 {
		return nil, err
	}
	first, err := f.findFirst(heads)
	if err != nil {
		return nil, err
	}
	a := alert.Alert{
		Rule:    alert.DuplicateTests,
		Subject: "test selection",
		Message: fmt.Sprintf("Each commit spends %s on %s of tests that another job of the same OS tier also runs.",
			words.Duration(seconds), words.Count(executions, "execution")),
		Since: times[first],
	}
	// A beginning among the oldest heads may only be that of the look-back, which moves every night.
	if first >= recentHeads {
		a.Episode = heads[first].firstRun().ID
	}
	var alerts alert.List
	alerts.Raise(a)
	return alerts, nil
}

// findFirst is the index of the head with which the duplicates began. It bisects, as each try reads reports.
// It tries the oldest head first, since most duplicates are older than the look-back.
func (f *DuplicateFinder) findFirst(heads []testedHead) (int, error) {
	lastWithout := -1
	firstWith := len(heads) - 1
	for try := 0; lastWithout+1 < firstWith; try = (lastWithout + firstWith) / 2 {
		found, err := f.compareNewest(heads[:try+1])
		if err != nil {
			return 0, err
		}
		if executions, _ := found.repeated(); executions > 0 {
			firstWith = try
		} else {
			lastWithout = try
		}
	}
	return firstWith, nil
}

// repeated sums up the executions that no allowlist entry covers. d may be nil.
func (d *Duplicates) repeated() (executions int, seconds float64) {
	if d == nil {
		return 0, 0
	}
	for _, o := range d.Overlaps {
		executions += o.Tests
		seconds += o.Seconds
	}
	return executions, seconds
}

// testedHeads lists the heads of some runs that have reports, oldest first.
func (f *DuplicateFinder) testedHeads(runs history.Runs) []testedHead {
	uploaded := runs.Where(func(r *history.Run) bool { return !r.Fork && len(r.Artifacts) > 0 })
	artifacts := 0
	for _, r := range uploaded {
		artifacts += len(r.Artifacts)
	}
	room := collect.NewRoom[*history.Artifact](artifacts)
	all := verdict.FindHeads(uploaded, &f.view.Config.Verdicts)
	heads := make([]testedHead, 0, len(all))
	for _, h := range all {
		reports := room.Spare()
		for _, r := range h.Counted {
			reports = appendReports(reports, r)
		}
		if len(reports) > 0 {
			heads = append(heads, room.Keep(reports))
		}
	}
	return heads
}

// compareNewest compares the head that has the most reports among the newest. It is nil if none has two.
func (f *DuplicateFinder) compareNewest(heads []testedHead) (*Duplicates, error) {
	var fullest testedHead
	for _, h := range collect.Last(heads, recentHeads) {
		if len(h) >= len(fullest) {
			fullest = h
		}
	}
	if len(fullest) < 2 {
		return nil, nil
	}
	key := headKey{firstRun: fullest.firstRun(), reports: len(fullest)}
	if f.compared[key] == nil {
		found, err := f.compare(fullest)
		if err != nil {
			return nil, err
		}
		f.compared[key] = found
	}
	return f.compared[key], nil
}

func (f *DuplicateFinder) compare(head testedHead) (*Duplicates, error) {
	c := &f.view.Config.Unique
	d := &Duplicates{SHA: head.firstRun().SHA}
	var jobs []unique.Job
	var tiered []*history.Artifact
	byLane := map[string]map[testid.ID]unique.Test{}
	byReport := map[int64]map[testid.ID]unique.Test{}
	for _, a := range head {
		d.RunIDs = append(d.RunIDs, a.RunID)
		tier := tierOf(a, c.Tiers)
		if tier == "" {
			d.Untiered = append(d.Untiered, a.Lane)
			continue
		}
		if byLane[a.Lane] == nil {
			byLane[a.Lane] = make(map[testid.ID]unique.Test, a.Executions())
			jobs = append(jobs, unique.Job{Name: a.Lane, Tier: tier, Tests: byLane[a.Lane]})
		}
		byReport[a.ID] = byLane[a.Lane]
		tiered = append(tiered, a)
	}
	d.RunIDs = slices.Compact(d.RunIDs)
	err := scanExecutions(f.view.Source, tiered, func(r *data.Result) {
		tests := byReport[r.ArtifactID]
		seconds := float64(max(r.DurationMS, 0)) / msPerSecond
		tests[r.Test] = unique.Test{File: r.File, Seconds: max(tests[r.Test].Seconds, seconds)}
	})
	if err != nil {
		return nil, err
	}
	d.Finding = unique.Compare(jobs, c, false)
	return d, nil
}

// tierOf is the OS that a report's tests ran on, or "". One in the artifact's own name is better evidence than
// the labels of the job that seems to have uploaded it, as jobs end close together.
func tierOf(a *history.Artifact, tiers map[string]string) string {
	nameParts := strings.FieldsFunc(a.Name, func(r rune) bool { return strings.ContainsRune("-_. (),", r) })
	if tier := unique.Tier(nameParts, tiers); tier != "" {
		return tier
	}
	if job := a.UploadingJob(); job != nil {
		return unique.Tier(strings.Split(job.Labels, ","), tiers)
	}
	return ""
}
