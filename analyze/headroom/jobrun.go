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

const noSeries = "the bundle has no traces/headroom.jsonl, so the probe never ran"

// JobRun is one bundle: what one job measured of its cluster in one run.
type JobRun struct {
	RunID        int64    `json:"run_id"`
	At           utc.Time `json:"at"` // when the run was created
	ArtifactID   int64    `json:"artifact_id"`
	ArtifactName string   `json:"artifact_name"`
	Job          string   `json:"job"`
	// JobConclusion is nil unless the bundle can be tied to one of GitHub's jobs.
	JobConclusion *string `json:"job_conclusion"`
	Topology      *string `json:"topology"`
	// AbsentReason says why there is no summary.
	AbsentReason *string `json:"absent_reason"`
	Imported     bool    `json:"imported"`
	// Fork is set for a fork's run. Its bundle can be forged, so it is shown and counted, but decides nothing.
	Fork      bool       `json:"fork,omitzero"`
	Summary   *Summary   `json:"summary"`
	Waits     *Waits     `json:"waits"`
	Structure *Structure `json:"structural_minimum"`
	Timeline  *Timeline  `json:"timeline,omitzero"`

	// entry is the part of the configuration that names the bundle, or nil.
	entry *config.Bundle
	match jobMatch
	// admitted is set if its run passes the report's filter.
	admitted bool
	// expired is set if GitHub deleted the bundle before it was read.
	expired bool
	// labelled is set if the bundle itself names its topology.
	labelled bool
	// seriesPresent is set if the bundle has a series, even one that could not be read.
	seriesPresent bool
	// timedOut is set if GitHub says that the job ran out of time. Its conclusion is then most often cancelled.
	timedOut bool
}

// fromArtifact is all that is known of a bundle without its contents.
func fromArtifact(a *history.Artifact, c *config.Headroom) *JobRun {
	j := &JobRun{
		RunID:        a.RunID,
		At:           a.Run.Created,
		ArtifactID:   a.ID,
		ArtifactName: a.Name,
		Job:          a.Name,
		Fork:         a.Run.Fork,
		entry:        c.BundleFor(a.Name),
		admitted:     a.Run.Admitted,
		expired:      a.State == data.Expired,
	}
	if j.entry == nil {
		return j
	}
	j.Job = j.entry.Job
	j.Topology = optional(j.entry.Topology)
	uploader, match := findUploader(a, j.entry.GitHubJob)
	j.match = match
	if uploader != nil {
		j.JobConclusion = optional(uploader.Conclusion)
		j.timedOut = uploader.Timeout == history.TimeoutStated
	}
	return j
}

// fromLostArtifact is the job-run of a bundle that expired, was unreadable, or held no traces.
func fromLostArtifact(a *history.Artifact, c *config.Headroom) *JobRun {
	j := fromArtifact(a, c)
	j.AbsentReason = new(cmp.Or(a.Reason, noSeries))
	return j
}

// fromTraces measures and judges a bundle. charted says whether to keep its timeline even if it is not oversubscribed.
func fromTraces(a *history.Artifact, t *data.Traces, c *config.Headroom, charted bool) *JobRun {
	j := fromArtifact(a, c)
	if topology, _, _ := strings.Cut(t.Bundle.Label, " "); topology != "" {
		j.Topology = &topology
		j.labelled = true
	}
	j.Waits = new(MeasureWaits(t))
	j.seriesPresent = t.Bundle.Series != data.NotRequested
	if t.Bundle.Series != data.FileRead {
		j.AbsentReason = new(cmp.Or(t.Bundle.SeriesError, noSeries))
		return j
	}
	samples := samplesOf(t)
	j.Structure = judgeStructure(samples, &c.Minimum)
	j.Summary = measure(t, samples, c.CensusLimit)
	j.Summary.Label = cmp.Or(j.Summary.Label, j.Topology)
	j.Summary.Judge(c)
	if charted || j.Summary.Verdict.Is(Oversubscribed) {
		j.Timeline = timelineOf(samples)
	}
	return j
}

// fromImported judges an imported record by today's constants. It keeps its own job's conclusion.
func fromImported(row *data.Imported, c *config.Headroom) *JobRun {
	j := &JobRun{
		RunID:         row.RunID,
		At:            row.RunCreated,
		ArtifactID:    row.ArtifactID,
		ArtifactName:  row.ArtifactName,
		Job:           cmp.Or(row.Job, row.ArtifactName),
		JobConclusion: optional(row.JobConclusion),
		Topology:      optional(row.Topology),
		Imported:      true,
		entry:         c.BundleFor(row.ArtifactName),
		seriesPresent: row.SeriesPresent,
	}
	if j.entry != nil {
		j.Job = j.entry.Job
		j.Topology = optional(cmp.Or(row.Topology, j.entry.Topology))
	}
	if row.Summary == "" {
		j.AbsentReason = new(cmp.Or(row.AbsentReason, noSeries))
		return j
	}
	summary, err := ParseSummary(row.Summary)
	if err != nil {
		j.AbsentReason = new(err.Error())
		return j
	}
	summary.Judge(c)
	j.Summary = summary
	return j
}

func (j *JobRun) summarised() bool {
	return j.Summary != nil
}

// gates reports whether the gate fails the job-run, or would if it were armed.
func (j *JobRun) gates() bool {
	return j.summarised() && j.Summary.Verdict.Gates
}

// trusted reports whether the job-run has a band that the gate would act on.
func (j *JobRun) trusted() bool {
	return j.summarised() && j.Summary.Verdict.trusted()
}

func (j *JobRun) concluded(conclusion string) bool {
	return orZero(j.JobConclusion) == conclusion
}

// armed reports whether the configuration says that the gate fails this job in earnest.
func (j *JobRun) armed(c *config.Headroom) bool {
	if j.entry != nil && j.entry.Armed() {
		return true
	}
	return j.summarised() && j.Summary.Label != nil && slices.Contains(c.Health.GatedLabels, *j.Summary.Label)
}

// withoutForks is the job-runs that can be believed.
func withoutForks(jobRuns []*JobRun) []*JobRun {
	return collect.Filter(jobRuns, func(j *JobRun) bool { return !j.Fork })
}

// groupJobRuns splits job-runs by a key, keeping their order.
func groupJobRuns[K comparable](jobRuns []*JobRun, key func(*JobRun) K) map[K][]*JobRun {
	groups := map[K][]*JobRun{}
	for _, j := range jobRuns {
		groups[key(j)] = append(groups[key(j)], j)
	}
	return groups
}

// newest is the last of some job-runs, which must not be empty.
func newest(jobRuns []*JobRun) *JobRun {
	return jobRuns[len(jobRuns)-1]
}
