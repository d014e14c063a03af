package headroom

import (
	"cmp"
	"slices"
	"strings"

	"almanac/analyze/history"
	"almanac/data"
	"almanac/internal/collect"
	"almanac/internal/config"
	"almanac/internal/utc"
)

// Charted is how many of the newest job-runs keep their series in the record. Those that gate always do.
const Charted = 200

// maxPoints bounds the points of one node's line.
const maxPoints = 400

// JobRun is one bundle.
type JobRun struct {
	RunID         int64      `json:"run_id"`
	At            utc.Time   `json:"at"`
	ArtifactID    int64      `json:"artifact_id"`
	ArtifactName  string     `json:"artifact_name"`
	Job           string     `json:"job"`
	JobConclusion *string    `json:"job_conclusion"`
	Topology      *string    `json:"topology"`
	AbsentReason  *string    `json:"absent_reason"`
	Imported      bool       `json:"imported"`
	Summary       *Summary   `json:"summary"`
	Waits         *Waits     `json:"waits"`
	Structure     *Structure `json:"structural_minimum"`
	Timeline      *Timeline  `json:"timeline,omitzero"`
	seriesPresent bool
}

// Timeline is a job-run's committed vCPUs over time. A value is nil where a node was not reported.
type Timeline struct {
	Seconds []float64             `json:"seconds"` // since the first sample
	Nodes   map[string][]*float64 `json:"nodes"`
	Total   []*float64            `json:"total"`
	Ledger  []*float64            `json:"ledger"`
}

func timeline(t *data.Traces) *Timeline {
	samples := slices.DeleteFunc(samplesOf(t), func(s sample) bool { return !s.hasCPU() || s.At == nil })
	if len(samples) == 0 {
		return nil
	}
	start, _, _ := timeRange(samples)
	stride := (len(samples) + maxPoints - 1) / maxPoints
	points := (len(samples) + stride - 1) / stride
	line := &Timeline{Seconds: make([]float64, points), Nodes: map[string][]*float64{}, Total: make([]*float64, points), Ledger: make([]*float64, points)}
	for i := range points {
		s := samples[i*stride]
		line.Seconds[i] = float64(int(*s.At - start + 0.5))
		for j := range s.reported {
			n := &s.reported[j]
			if line.Nodes[n.Node] == nil {
				line.Nodes[n.Node] = make([]*float64, points)
			}
			line.Total[i] = new(orZero(line.Total[i]) + committed(n))
			if line.Nodes[n.Node][i] = new(committed(n)); ledger(n) != nil {
				line.Ledger[i] = new(orZero(line.Ledger[i]) + *ledger(n))
			}
		}
	}
	return line
}

// loadJobRuns gives a job-run for each bundle of the runs, and each imported record of the window.
func loadJobRuns(repo *data.Repo, runs history.Runs, window utc.Span, filter *history.Filter, cfg *config.Config) ([]*JobRun, error) {
	c := &cfg.Headroom
	artifacts, admitted := map[int64]*history.Artifact{}, map[int64]bool{}
	var likely []int64 // holding no tests, so perhaps bundles; oldest first
	for _, r := range runs {
		admitted[r.ID] = true
		for _, a := range r.Artifacts {
			if a.State != data.Listed && !c.Uninstrumented.Match(a.Name) {
				if artifacts[a.ID] = a; a.State == data.Read && !a.HasTests() && !strings.HasPrefix(a.Name, config.MeasurementsArtifact) {
					likely = append(likely, a.ID)
				}
			}
		}
	}
	var chartFrom utc.Time
	if len(likely) > Charted {
		chartFrom = artifacts[likely[len(likely)-Charted]].Run.Created
	}
	days, err := data.MapDays(repo, utc.Spans{window}, append([]data.Table{data.ImportedTable}, data.TraceTables...), func(rows *data.Rows) (found []*JobRun) {
		defer rows.Release()
		for _, t := range rows.Traces() {
			if a := artifacts[t.Bundle.ArtifactID]; a != nil {
				found = append(found, fromTraces(a, t, c, a.Run.Created >= chartFrom))
			}
		}
		for i := range rows.Imported {
			row := &rows.Imported[i]
			if window.Holds(row.RunCreated) && !c.Uninstrumented.Match(row.ArtifactName) && (!filter.Any() || admitted[row.RunID] || slices.Contains(filter.Runs, row.RunID)) {
				found = append(found, fromImported(row, c))
			}
		}
		return found
	})
	if err != nil {
		return nil, err
	}
	byArtifact, bundleNames := map[int64]*JobRun{}, map[string]bool{}
	for _, j := range slices.Concat(days...) {
		if bundleNames[j.ArtifactName] = true; !j.Imported || byArtifact[j.ArtifactID] == nil {
			byArtifact[j.ArtifactID] = j
		}
	}
	for id, a := range artifacts {
		lost := a.State != data.Read && strings.HasPrefix(a.Name, "bundle-") && cfg.SelectsArtifact(a.Name, a.Size)
		if byArtifact[id] == nil && (bundleNames[a.Name] || c.BundleFor(a.Name) != nil || lost) {
			byArtifact[id] = fromArtifact(a, "", c)
			byArtifact[id].AbsentReason = new(cmp.Or(a.Reason, noSeries))
		}
	}
	all := make([]*JobRun, 0, len(byArtifact))
	for _, id := range collect.SortedKeys(byArtifact) {
		all = append(all, byArtifact[id])
	}
	slices.SortStableFunc(all, func(a, b *JobRun) int {
		return cmp.Or(cmp.Compare(a.At, b.At), cmp.Compare(a.RunID, b.RunID), strings.Compare(a.Job, b.Job))
	})
	return all, nil
}

const noSeries = "the bundle has no traces/headroom.jsonl, so the probe never ran"

func fromArtifact(a *history.Artifact, label string, c *config.Headroom) *JobRun {
	j := &JobRun{RunID: a.RunID, At: a.Run.Created, ArtifactID: a.ID, ArtifactName: a.Name, Job: a.Name}
	topology, _, _ := strings.Cut(label, " ")
	if entry := c.BundleFor(a.Name); entry != nil {
		j.Job, topology = entry.Job, cmp.Or(topology, entry.Topology)
		if job := matchJob(a.Attempt.Jobs, entry.GitHubJob); job != nil {
			j.JobConclusion = optional(job.Conclusion)
		}
	}
	j.Topology = optional(topology)
	return j
}

// matchJob prefers the exact name, then a job of the reusable workflow that it calls, then any that starts so.
func matchJob(jobs []*history.Job, prefix string) *history.Job {
	for _, fits := range []func(string) bool{
		func(name string) bool { return name == prefix },
		func(name string) bool { return strings.HasPrefix(name, prefix+" /") },
		func(name string) bool { return strings.HasPrefix(name, prefix) },
	} {
		if i := slices.IndexFunc(jobs, func(j *history.Job) bool { return fits(j.Name) }); i >= 0 && prefix != "" {
			return jobs[i]
		}
	}
	return nil
}

func fromTraces(a *history.Artifact, t *data.Traces, c *config.Headroom, charted bool) *JobRun {
	j := fromArtifact(a, t.Bundle.Label, c)
	j.Waits, j.seriesPresent = new(MeasureWaits(t)), t.Bundle.Series != data.NotRequested
	if t.Bundle.Series != data.FileRead {
		j.AbsentReason = new(cmp.Or(t.Bundle.SeriesError, noSeries))
		return j
	}
	j.Summary, j.Structure = Measure(t, c.CensusLimit), JudgeStructure(t, &c.Minimum)
	j.Summary.Label = cmp.Or(j.Summary.Label, j.Topology)
	if j.Summary.Judge(c); charted || j.Summary.Verdict.Gates {
		j.Timeline = timeline(t)
	}
	return j
}

func fromImported(row *data.Imported, c *config.Headroom) *JobRun {
	j := &JobRun{RunID: row.RunID, At: row.RunCreated, ArtifactID: row.ArtifactID, ArtifactName: row.ArtifactName, Job: cmp.Or(row.Job, row.ArtifactName),
		JobConclusion: optional(row.JobConclusion), Topology: optional(row.Topology), Imported: true, seriesPresent: row.SeriesPresent}
	if entry := c.BundleFor(row.ArtifactName); entry != nil {
		j.Job, j.Topology = entry.Job, cmp.Or(j.Topology, optional(entry.Topology))
	}
	if row.Summary == "" {
		j.AbsentReason = new(cmp.Or(row.AbsentReason, noSeries))
	} else if summary, err := ParseSummary(row.Summary); err != nil {
		j.AbsentReason = new(err.Error())
	} else {
		summary.Judge(c)
		j.Summary = summary
	}
	return j
}
