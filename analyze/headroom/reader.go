package headroom

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"almanac/analyze/history"
	"almanac/data"
	"almanac/internal/collect"
	"almanac/internal/config"
	"almanac/internal/parallel"
	"almanac/internal/utc"
)

// bundlePrefix is how the name of a bundle usually begins.
const bundlePrefix = "bundle-"

// reader gives the job-runs up to a view's present, whatever the filter.
// It reads back in time only as far as it is asked to, and measures each bundle once.
type reader struct {
	view      history.View
	constants *config.Headroom
	// chartFrom is the time from which the job-runs that are counted keep their timelines.
	chartFrom utc.Time

	// jobRuns has all those from readFrom on, oldest first.
	jobRuns  []*JobRun
	readFrom utc.Time
	// bundleNames has the names of the artifacts that were found to be bundles.
	bundleNames map[string]bool
}

func newReader(v history.View) *reader {
	r := &reader{view: v, constants: &v.Config.Headroom, readFrom: v.Present() + 1, bundleNames: map[string]bool{}}
	r.chartFrom = r.findChartFrom()
	return r
}

// findChartFrom finds when the newest Charted bundles begin. None is read yet, so it goes by the artifacts that
// hold nothing else that almanac knows.
func (r *reader) findChartFrom() utc.Time {
	likely := 0
	for _, run := range slices.Backward(r.view.Counted) {
		for _, a := range run.Artifacts {
			holdsOther := a.HasTests() || strings.HasPrefix(a.Name, config.MeasurementsArtifact)
			if a.State == data.Read && !holdsOther && !r.constants.Uninstrumented.Match(a.Name) {
				likely++
			}
		}
		if likely >= Charted {
			return run.Created
		}
	}
	return r.view.Window.Since
}

// within is the job-runs of the runs that were created in a span, oldest first.
func (r *reader) within(span utc.Span) ([]*JobRun, error) {
	if span.Since < r.readFrom {
		// Whole days are stored together, so the rest of the first one is read too.
		unread := utc.Span{Since: span.Since.Midnight(), Until: r.readFrom - 1}
		older, err := r.read(unread)
		if err != nil {
			return nil, err
		}
		r.jobRuns = slices.Concat(older, r.jobRuns)
		r.readFrom = unread.Since
	}
	return history.Within(r.jobRuns, span, func(j *JobRun) utc.Time { return j.At }), nil
}

// read gives a job-run for each bundle of a span, and for each imported record whose bundle was not harvested.
func (r *reader) read(span utc.Span) ([]*JobRun, error) {
	runs := r.view.Runs.Within(span)
	artifacts := r.possibleBundles(runs)
	days, err := history.ReadDays(r.view.Source, span, func(day utc.Time) ([]*JobRun, error) {
		return r.readDay(day, span, artifacts)
	})
	if err != nil {
		return nil, err
	}
	byArtifact := map[int64]*JobRun{}
	for _, j := range slices.Concat(days...) {
		r.bundleNames[j.ArtifactName] = true
		if !j.Imported || byArtifact[j.ArtifactID] == nil {
			byArtifact[j.ArtifactID] = j
		}
	}
	for id, a := range artifacts {
		if byArtifact[id] == nil && r.meantAsBundle(a) {
			byArtifact[id] = fromLostArtifact(a, r.constants)
		}
	}
	jobRuns := slices.SortedFunc(maps.Values(byArtifact), func(a, b *JobRun) int {
		return cmp.Or(
			cmp.Compare(a.At, b.At),
			cmp.Compare(a.RunID, b.RunID),
			cmp.Compare(a.Job, b.Job),
			cmp.Compare(a.ArtifactID, b.ArtifactID),
		)
	})
	r.placeImported(jobRuns, runs)
	return jobRuns, nil
}

// possibleBundles is the artifacts, by id, that the harvest has dealt with and that may be instrumented.
func (r *reader) possibleBundles(runs history.Runs) map[int64]*history.Artifact {
	artifacts := map[int64]*history.Artifact{}
	for _, run := range runs {
		for _, a := range run.Artifacts {
			if a.State != data.Listed && !r.constants.Uninstrumented.Match(a.Name) {
				artifacts[a.ID] = a
			}
		}
	}
	return artifacts
}

func (r *reader) readDay(day utc.Time, span utc.Span, artifacts map[int64]*history.Artifact) ([]*JobRun, error) {
	rows, err := r.view.Source.Load(day, append([]data.Table{data.ImportedTable}, data.TraceTables...)...)
	if err != nil {
		return nil, err
	}
	defer rows.Release()
	var jobRuns []*JobRun
	for _, traces := range rows.Traces() {
		if a := artifacts[traces.Bundle.ArtifactID]; a != nil {
			charted := r.view.Counts(a.Run) && a.Run.Created >= r.chartFrom
			jobRuns = append(jobRuns, fromTraces(a, traces, r.constants, charted))
		}
	}
	for i := range rows.Imported {
		row := &rows.Imported[i]
		if span.Holds(row.RunCreated) && !r.constants.Uninstrumented.Match(row.ArtifactName) {
			jobRuns = append(jobRuns, fromImported(row, r.constants))
		}
	}
	return jobRuns, nil
}

// chartHighest gives a timeline to each job's highest job-run. Which that is was not known when it was first read.
func (r *reader) chartHighest(jobs []*Job) error {
	wanted := map[int64]*JobRun{} // by artifact
	var days []utc.Time
	for _, job := range jobs {
		if job.MaxP90 == nil {
			continue
		}
		if j := job.newestWithP90(*job.MaxP90); j.Timeline == nil && !j.Imported {
			wanted[j.ArtifactID] = j
			days = append(days, j.At.Midnight())
		}
	}
	return parallel.Each(collect.Distinct(days), func(day utc.Time) error {
		rows, err := r.view.Source.Load(day, data.TraceTables...)
		if err != nil {
			return err
		}
		defer rows.Release()
		for _, traces := range rows.Traces() {
			if j := wanted[traces.Bundle.ArtifactID]; j != nil {
				j.Timeline = timelineOf(samplesOf(traces))
			}
		}
		return nil
	})
}

// meantAsBundle reports whether an artifact that gave no traces should have, going by its name.
func (r *reader) meantAsBundle(a *history.Artifact) bool {
	if r.bundleNames[a.Name] || r.constants.BundleFor(a.Name) != nil {
		return true
	}
	return a.Missing() && strings.HasPrefix(a.Name, bundlePrefix)
}

// placeImported gives imported records what is known of their runs. Of a run that was never harvested, a filter can
// ask only for the id.
func (r *reader) placeImported(jobRuns []*JobRun, runs history.Runs) {
	byID := make(map[int64]*history.Run, len(runs))
	for _, run := range runs {
		byID[run.ID] = run
	}
	filter := &r.view.Filter
	for _, j := range jobRuns {
		if !j.Imported {
			continue
		}
		if run := byID[j.RunID]; run != nil {
			j.admitted = run.Admitted
			j.Fork = run.Fork
		} else {
			j.admitted = !filter.Any() || slices.Contains(filter.Runs, j.RunID)
		}
	}
}
