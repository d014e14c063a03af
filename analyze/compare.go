package analyze

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"almanac/analyze/budget"
	"almanac/analyze/coverage"
	"almanac/analyze/headroom"
	"almanac/analyze/history"
	"almanac/analyze/pulls"
	"almanac/analyze/stats"
	"almanac/analyze/timing"
	"almanac/analyze/verdict"
	"almanac/internal/collect"
	"almanac/internal/config"
	"almanac/internal/utc"
)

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
	Figure  string         `json:"figure"`
	Cohort  string         `json:"cohort"`
	Unit    Unit           `json:"unit"`
	Before  stats.Estimate `json:"baseline"`
	After   stats.Estimate `json:"window"`
	Verdict Direction      `json:"verdict"`
}

// Unit says what a compared figure measures, and so which way is better.
type Unit string

// The units.
const (
	Fraction Unit = "fraction" // a pass rate: more is better
	Seconds  Unit = "seconds"  // less is better
	Level    Unit = "level"    // a share of a cluster's ledger: neither is better
)

// Direction is which way a figure went.
type Direction string

// The directions.
const (
	Better  Direction = "better"
	Worse   Direction = "worse"
	Higher  Direction = "higher"
	Lower   Direction = "lower"
	Unclear Direction = "unclear" // the intervals overlap, so it may be chance
)

func direction(before, after stats.Estimate, unit Unit) Direction {
	if !stats.Apart(before, after) {
		return Unclear
	}
	rose := *after.Value > *before.Value
	switch {
	case unit == Level && rose:
		return Higher
	case unit == Level:
		return Lower
	case unit == Fraction && rose, unit == Seconds && !rose:
		return Better
	}
	return Worse
}

// measure names a figure that can be compared.
type measure struct {
	name   string
	cohort string
	unit   Unit
}

type figure struct {
	measure
	value stats.Estimate
}

// compare fills in the record's comparison. Cluster sizes are compared only with a baseline that was asked for,
// as their bundles are slow to measure.
func (b *builder) compare() error {
	baseline := b.view.At(periodBefore(b.view.Window))
	var sizesBefore, sizesAfter []figure
	if b.query.Baseline != nil {
		var err error
		baseline, err = b.loadBaseline(upTo(b.query.Now, *b.query.Baseline))
		if err != nil {
			return err
		}
		clusters, err := headroom.Figures(baseline)
		if err != nil {
			return err
		}
		sizesBefore = sizeFigures(clusters.Jobs)
		sizesAfter = sizeFigures(b.record.Headroom.Jobs)
	}
	before := append(runFigures(baseline, pulls.MergedCost(baseline)), sizesBefore...)
	after := append(runFigures(b.view, b.record.Runtime.Pulls.MergedCost), sizesAfter...)
	b.record.Comparison = Comparison{
		Baseline: baseline.Window,
		Asked:    b.query.Baseline != nil,
		Complete: coverage.Judge(baseline).Complete,
		Rows:     changes(before, after),
	}
	return nil
}

func (b *builder) loadBaseline(window utc.Span) (history.View, error) {
	v := b.view
	scope := history.Scope{Runs: utc.Span{Since: window.Since - pullLife, Until: window.Until}, Filter: v.Filter}
	h, err := history.Load(v.Source, v.State, v.Config, scope)
	if err != nil {
		return history.View{}, err
	}
	return h.At(window), nil
}

// changes pairs the figures that both windows have.
func changes(before, after []figure) []Change {
	earlier := map[measure]stats.Estimate{}
	for _, f := range before {
		earlier[f.measure] = f.value
	}
	var rows []Change
	for _, f := range after {
		old := earlier[f.measure]
		if old.N == 0 || f.value.N == 0 {
			continue
		}
		rows = append(rows, Change{
			Figure:  f.name,
			Cohort:  f.cohort,
			Unit:    f.unit,
			Before:  old,
			After:   f.value,
			Verdict: direction(old, f.value, f.unit),
		})
	}
	return rows
}

func runFigures(v history.View, mergedCost stats.Estimate) []figure {
	var all []figure
	cohorts := verdict.GroupRuns(v.Counted, func(r *history.Run) string { return r.Cohort })
	for _, cohort := range collect.SortedKeys(cohorts) {
		ofRuns := measure{name: "Runs green at first attempt", cohort: cohort, unit: Fraction}
		ofTests := measure{name: "Tests passed at first attempt", cohort: cohort, unit: Fraction}
		all = append(all, figure{measure: ofRuns, value: cohorts[cohort].Rate})
		all = append(all, figure{measure: ofTests, value: cohorts[cohort].Tests})
	}
	all = append(all, durations(v).medians()...)
	cost := measure{name: "Mean runner time", cohort: "merged pull requests", unit: Seconds}
	return append(all, figure{measure: cost, value: mergedCost})
}

// durations has the times of each workflow, and those of the slowest shard of each budget.
func durations(v history.View) samples {
	all := samples{}
	for r, a := range v.Counted.Attempts() {
		if seconds, whole := timing.WholeSeconds(a); whole {
			all.add(measure{name: "Median time of " + r.Workflow, cohort: r.Cohort, unit: Seconds}, seconds)
		}
	}
	for _, want := range v.Config.Budgets {
		maps.Copy(all, slowestShards(v.Counted, &want))
	}
	return all
}

func slowestShards(runs history.Runs, want *config.Budget) samples {
	all := samples{}
	for workflow, attempts := range budget.Gather(runs, want) {
		name := fmt.Sprintf("Median slowest of %s in %s", want.Job, workflow)
		for _, attempt := range attempts {
			all.add(measure{name: name, cohort: attempt.Run().Cohort, unit: Seconds}, attempt.Slowest)
		}
	}
	return all
}

// sizeFigures pools each job's topologies, since a resize is what is being compared.
func sizeFigures(jobs []*headroom.Job) []figure {
	all := samples{}
	for _, job := range jobs {
		all.add(measure{name: "Median cluster p90", cohort: job.Job, unit: Level}, job.P90s()...)
	}
	return all.medians()
}

// samples is the values that were seen of each measure.
type samples map[measure][]float64

func (s samples) add(m measure, values ...float64) {
	s[m] = append(s[m], values...)
}

// medians gives a figure for each measure, by name and then cohort.
func (s samples) medians() []figure {
	var figures []figure
	for m, values := range s {
		figures = append(figures, figure{measure: m, value: stats.Median(values)})
	}
	slices.SortFunc(figures, func(a, b figure) int {
		return cmp.Or(cmp.Compare(a.name, b.name), cmp.Compare(a.cohort, b.cohort))
	})
	return figures
}
