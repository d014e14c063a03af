package analyze

import (
	"cmp"
	"fmt"
	"slices"

	"almanac/analyze/alert"
	"almanac/analyze/coverage"
	"almanac/analyze/headroom"
	"almanac/analyze/history"
	"almanac/analyze/stats"
	"almanac/analyze/timing"
	"almanac/analyze/verdict"
	"almanac/internal/collect"
	"almanac/internal/config"
	"almanac/internal/utc"
)

// pullLife is how long before a window the runs of its merged pull requests are looked for.
const pullLife = 30 * utc.Day

// Comparison sets two windows side by side, one cohort at a time.
type Comparison struct {
	Baseline utc.Span `json:"baseline"`
	// Asked is false if the baseline is just the period before the window.
	Asked    bool     `json:"asked"`
	Complete bool     `json:"baseline_complete"`
	Rows     []Change `json:"rows"`
}

// Change is one figure in both windows.
type Change struct {
	Figure string         `json:"figure"`
	Cohort string         `json:"cohort"`
	Unit   string         `json:"unit"` // fraction, seconds, or level for a share of a ledger
	Before stats.Estimate `json:"baseline"`
	After  stats.Estimate `json:"window"`
	// Verdict is better, worse, higher or lower if the intervals are apart, and else unclear.
	Verdict string `json:"verdict"`
}

// Unclear is the verdict of a change that may be chance.
const Unclear = "unclear"

// Level is the unit of a share of a ledger, of which neither more nor less is better.
const Level = "level"

type figure struct {
	name, cohort, unit string
	value              stats.Estimate
}

func (r *Record) compare(now timing.Input, previous utc.Span, cfg *config.Config, q Query) error {
	then := now
	then.Window = previous
	complete, cost := coverage.Judge(now.Repo, now.History, previous, cfg).Complete, timing.MergedCost(then)
	if complete {
		timing.JudgeCost(cost, r.Runtime.Pulls.MergedCost, &cfg.Runtime, &r.Alerts)
	}
	var jobsBefore, jobsAfter []*headroom.Job
	if q.Baseline != nil {
		then.Window = *q.Baseline
		h, err := history.Load(now.Repo, utc.Span{Since: then.Window.Since - pullLife, Until: then.Window.Until}, utc.Span{}, &q.Filter, cfg)
		if err != nil {
			return err
		}
		then.History, then.Heads = h, verdict.FindHeads(h.Runs, cfg.Verdicts.Required)
		sizes, err := headroom.Judge(now.Repo, h.Runs.Within(then.Window), then.Window, &q.Filter, cfg, new(alert.List))
		if err != nil {
			return err
		}
		jobsBefore, jobsAfter = sizes.Jobs, r.Headroom.Jobs
		complete, cost = coverage.Judge(now.Repo, h, then.Window, cfg).Complete, timing.MergedCost(then)
	}
	r.Comparison = Comparison{Baseline: then.Window, Asked: q.Baseline != nil, Complete: complete}
	before := map[[2]string]stats.Estimate{}
	for _, f := range figures(then, cost, jobsBefore, cfg) {
		before[[2]string{f.name, f.cohort}] = f.value
	}
	for _, f := range figures(now, r.Runtime.Pulls.MergedCost, jobsAfter, cfg) {
		if old := before[[2]string{f.name, f.cohort}]; old.N > 0 && f.value.N > 0 {
			r.Comparison.Rows = append(r.Comparison.Rows, Change{f.name, f.cohort, f.unit, old, f.value, direction(old, f.value, f.unit)})
		}
	}
	return nil
}

func direction(before, after stats.Estimate, unit string) string {
	rose := stats.One(*after.Value > *before.Value)
	switch {
	case !stats.Apart(before, after):
		return Unclear
	case unit == Level:
		return []string{"lower", "higher"}[rose]
	case unit == timing.Seconds:
		return []string{"better", "worse"}[rose]
	}
	return []string{"worse", "better"}[rose]
}

func figures(in timing.Input, mergedCost stats.Estimate, sized []*headroom.Job, cfg *config.Config) []figure {
	runs := in.History.Runs.Within(in.Window)
	var all []figure
	cohorts := verdict.JudgeRuns(runs).ByCohort
	for _, name := range collect.SortedKeys(cohorts) {
		all = append(all, figure{"Runs green at first attempt", name, timing.Fraction, cohorts[name].Rate},
			figure{"Tests passed at first attempt", name, timing.Fraction, cohorts[name].Tests})
	}
	durations := map[string]map[string][]float64{}
	add := func(figure, cohort string, seconds float64) {
		if durations[figure] == nil {
			durations[figure] = map[string][]float64{}
		}
		durations[figure][cohort] = append(durations[figure][cohort], seconds)
	}
	cohortOf := map[int64]string{}
	for _, r := range runs {
		cohortOf[r.ID] = r.Cohort
		for _, a := range r.Attempts {
			if seconds, whole := timing.WholeSeconds(a); whole {
				add("Median time of "+r.Workflow, r.Cohort, seconds)
			}
		}
	}
	for i, b := range cfg.Budgets {
		if slices.IndexFunc(cfg.Budgets, func(other config.Budget) bool { return other.Job == b.Job }) == i {
			evidence, _ := timing.Gather(runs, b.Job)
			for _, e := range evidence {
				add(fmt.Sprintf("Median slowest of %s", b.Job), cohortOf[e.RunID], e.Slowest)
			}
		}
	}
	for _, name := range collect.SortedKeys(durations) {
		for _, cohort := range collect.SortedKeys(durations[name]) {
			all = append(all, figure{name, cohort, timing.Seconds, stats.Median(durations[name][cohort])})
		}
	}
	all = append(all, figure{"Mean runner time", "merged pull requests", timing.Seconds, mergedCost})
	p90s := map[string][]float64{} // over all topologies, since a resize is what is being compared
	for _, job := range sized {
		p90s[job.Job] = append(p90s[job.Job], job.P90s()...)
	}
	for _, job := range collect.SortedKeys(p90s) {
		all = append(all, figure{"Median cluster p90", job, Level, stats.Median(p90s[job])})
	}
	return all
}

// Trial lists what some changed constants do to the verdicts.
type Trial struct {
	Settings    []string     `json:"settings"`
	Differences []Difference `json:"differences"`
}

// Difference is one verdict under both sets of constants.
type Difference struct {
	Kind       string `json:"kind"`
	Subject    string `json:"subject"`
	Configured string `json:"configured"`
	Tried      string `json:"tried"`
}

// NoteTrial lists every verdict in which r differs from the record under the configured constants.
func (r *Record) NoteTrial(settings []string, configured *Record) {
	r.Trial = &Trial{Settings: settings}
	before, after := configured.verdicts(), r.verdicts()
	for key := range before {
		after[key] = cmp.Or(after[key], "none")
	}
	for key, tried := range after {
		if was := cmp.Or(before[key], "none"); was != tried {
			r.Trial.Differences = append(r.Trial.Differences, Difference{key[0], key[1], was, tried})
		}
	}
	slices.SortFunc(r.Trial.Differences, func(a, b Difference) int {
		return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Subject, b.Subject))
	})
}

// verdicts has every verdict of the record, by kind and subject.
func (r *Record) verdicts() map[[2]string]string {
	all := map[[2]string]string{}
	note := func(kind, subject, verdict string) { all[[2]string{kind, subject}] = verdict }
	either := func(yes bool, a, b string) string { return []string{b, a}[stats.One(yes)] }
	text := func(s *string) string { return *cmp.Or(s, new("none")) }
	for _, a := range r.Alerts {
		note("alert "+a.Rule, a.Subject, a.Severity)
	}
	for _, t := range r.Flakes.Tests {
		note("test state", string(t.ID), string(t.State))
		note("test target", string(t.ID), either(t.Breach, "breach", t.Rolling.Status))
		if t.Allowlist != nil {
			note("allowlist", string(t.ID), either(t.Allowlist.Blocking, "blocking", "allowed"))
		}
	}
	for _, h := range r.Heads.NotGreen {
		note("head not green", h.Event+" "+h.SHA, string(h.Verdict))
	}
	for _, b := range r.Runtime.Budgets {
		note("budget", b.Job+" "+b.Measure, b.Status)
	}
	for _, j := range r.Headroom.JobRuns {
		subject := fmt.Sprintf("%s, run %d", j.Job, j.RunID)
		if j.Summary != nil {
			note("band", subject, text(j.Summary.Verdict.Band))
			note("per-node band", subject, text(j.Summary.Verdict.PerNodeBand))
			note("gate", subject, either(j.Summary.Verdict.Gates, "fails", "passes"))
		}
		if j.Structure != nil {
			note("structural minimum", subject, either(j.Structure.Met, "met", "not met"))
		}
	}
	for _, j := range r.Headroom.Jobs {
		note("gate readiness", j.Job+" on "+text(j.Topology), either(j.Gate.Ready, "ready", "not ready"))
	}
	for _, c := range r.Headroom.Health {
		note("instrument check", c.Name, either(c.Passed, "passed", "failed"))
	}
	return all
}
