package budget

import (
	"slices"
	"strings"

	"almanac/analyze/history"
	"almanac/data"
	"almanac/internal/collect"
	"almanac/internal/config"
	"almanac/internal/utc"
)

// addUploads fills in what the attempts' reports and measurements say. What a fork uploads can be forged.
func addUploads(source history.Source, evidence []*Evidence, want *config.Budget) error {
	trusted := collect.Filter(evidence, func(e *Evidence) bool { return !e.run.Fork })
	if len(trusted) == 0 {
		return nil
	}
	span := utc.Span{Since: trusted[0].At, Until: trusted[len(trusted)-1].At}
	if want.SlowestTest.Duration > 0 {
		if err := addSlowestTests(source, span, trusted, want.Artifacts); err != nil {
			return err
		}
	}
	return addMeasurements(source, span, trusted, want.Job)
}

// addSlowestTests looks in the named artifacts or, if none is named, in those that the jobs seem to have uploaded.
func addSlowestTests(source history.Source, span utc.Span, evidence []*Evidence, named config.Globs) error {
	byArtifact := map[int64]*Evidence{}
	for _, e := range evidence {
		for _, a := range e.attempt.Artifacts {
			if a.HasTests() && e.owns(a, named) {
				byArtifact[a.ID] = e
			}
		}
	}
	query := data.ResultQuery{
		Days:      utc.Spans{span},
		Detail:    true,
		Artifacts: func(id int64) bool { return byArtifact[id] != nil },
	}
	return source.ScanResults(query, func(results []data.Result) {
		for i := range results {
			byArtifact[results[i].ArtifactID].addResult(&results[i])
		}
	})
}

func (e *Evidence) owns(a *history.Artifact, named config.Globs) bool {
	if len(named) > 0 {
		return named.Match(a.Name)
	}
	return slices.Contains(e.jobs, a.UploadingJob())
}

// addResult keeps the slowest test. Of two that are as slow, it keeps the first by name.
func (e *Evidence) addResult(r *data.Result) {
	if r.DurationMS == data.NoDuration {
		return
	}
	seconds := utc.Time(r.DurationMS).Seconds()
	slower := e.SlowestTest == nil || seconds > *e.SlowestTest
	if slower || seconds == *e.SlowestTest && string(r.Test) < e.SlowestTestName {
		e.SlowestTest = new(seconds)
		e.SlowestTestName = strings.Clone(string(r.Test))
	}
}

// addMeasurements takes those that name a matching job, or that were made on the runner of one while it ran.
func addMeasurements(source history.Source, span utc.Span, evidence []*Evidence, glob config.Glob) error {
	measurements := func(rows *data.Rows) []data.Measurement { return rows.Measurements }
	days, err := history.ReadTable(source, span, data.MeasurementTable, measurements)
	if err != nil {
		return err
	}
	byArtifact := data.GroupBy(slices.Concat(days...), func(m *data.Measurement) int64 { return m.ArtifactID })
	for _, e := range evidence {
		for _, a := range e.attempt.Artifacts {
			for _, m := range byArtifact[a.ID] {
				if glob.Match(m.Job) || e.ranOn(m.Runner, a.Created) {
					e.addMeasurement(m)
				}
			}
		}
	}
	return nil
}

func (e *Evidence) ranOn(runner string, at utc.Time) bool {
	wasThere := func(j *history.Job) bool { return j.Runner == runner && j.RunningAt(at) }
	return runner != "" && slices.ContainsFunc(e.jobs, wasThere)
}

func (e *Evidence) addMeasurement(m data.Measurement) {
	if peak := float64(m.PeakBytes); peak > 0 && (e.PeakBytes == nil || peak > *e.PeakBytes) {
		e.PeakBytes = &peak
	}
	if m.Workers > 0 && (e.Workers == nil || m.Workers > *e.Workers) {
		e.Workers = &m.Workers
	}
}
