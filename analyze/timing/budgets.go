package timing

import (
	"cmp"

	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"almanac/analyze/alert"
	"almanac/analyze/history"
	"almanac/analyze/stats"
	"almanac/data"
	"almanac/internal/config"
	"almanac/internal/utc"
	"almanac/internal/words"
)

// The statuses of a budget.
const (
	Met        = "met"
	Missed     = "missed"
	TooFewRuns = "too-few-runs"
)

// The units of a budget.
const (
	Seconds  = "seconds"
	Fraction = "fraction"
	Bytes    = "bytes"
)

// Budget is one limit of one [[budget]].
type Budget struct {
	Job     string   `json:"job"`
	Measure string   `json:"measure"`
	Unit    string   `json:"unit"`
	Limit   float64  `json:"limit"`
	Value   *float64 `json:"value"`
	Status  string   `json:"status"`
	N       int      `json:"n"`
	// Evidence and LeftOut are on the first measure of each [[budget]].
	Evidence []*Evidence `json:"evidence,omitempty"`
	LeftOut  []LeftOut   `json:"left_out,omitempty"`
}

// Format writes a limit or a value of the budget.
func (b *Budget) Format(v float64) string {
	switch b.Unit {
	case Fraction:
		return words.Percent(v)
	case Bytes:
		return humanize.IBytes(uint64(v))
	}
	return words.Duration(v)
}

// Evidence is an attempt in which every matching job ran and succeeded.
type Evidence struct {
	RunID           int64    `json:"run_id"`
	Attempt         int32    `json:"attempt"`
	At              utc.Time `json:"at"`
	Shards          int      `json:"shards"`
	Slowest         float64  `json:"slowest_seconds"`
	Fastest         float64  `json:"fastest_seconds"`
	Skew            float64  `json:"skew"`
	FromStart       float64  `json:"from_pipeline_start_seconds"`
	SlowestTest     *float64 `json:"slowest_test_seconds"`
	SlowestTestName string   `json:"slowest_test,omitzero"`
	PeakBytes       *float64 `json:"peak_memory_bytes"`
	Workers         *int32   `json:"workers"`

	attempt *history.Attempt
	jobs    []*history.Job
}

// LeftOut is an attempt that has matching jobs, but cannot be measured.
type LeftOut struct {
	RunID   int64  `json:"run_id"`
	Attempt int32  `json:"attempt"`
	Reason  string `json:"reason"`
}

// Gather finds the attempts that a job glob can be measured on, and those that it cannot.
func Gather(runs history.Runs, glob config.Glob) (evidence []*Evidence, leftOut []LeftOut) {
	matches := map[string]bool{}
	for _, r := range runs {
		for _, a := range r.Attempts {
			e := &Evidence{RunID: r.ID, Attempt: a.Number, At: r.Created, attempt: a}
			for _, j := range a.Jobs {
				if _, known := matches[j.Name]; !known {
					matches[j.Name] = glob.Match(j.Name)
				}
				if matches[j.Name] {
					e.jobs = append(e.jobs, j)
				}
			}
			if i := slices.IndexFunc(e.jobs, func(j *history.Job) bool { return !j.Succeeded() }); i >= 0 {
				leftOut = append(leftOut, LeftOut{r.ID, a.Number, whyNot(e.jobs[i])})
			} else if len(e.jobs) > 0 {
				evidence = append(evidence, e.measure())
			}
		}
	}
	return evidence, leftOut
}

func whyNot(j *history.Job) string {
	switch {
	case j.CarriedOver:
		return j.Name + " was carried over from an earlier attempt"
	case j.Conclusion == data.Success:
		return j.Name + " has no usable times"
	}
	return j.Name + ": " + cmp.Or(j.Conclusion, j.Status)
}

func (e *Evidence) measure() *Evidence {
	seconds := make([]float64, len(e.jobs))
	for i, j := range e.jobs {
		seconds[i], e.FromStart = j.Seconds(), max(e.FromStart, (j.Completed-e.attempt.Started).Seconds())
	}
	e.Shards, e.Slowest, e.Fastest, e.Skew = len(seconds), slices.Max(seconds), slices.Min(seconds), stats.Skew(seconds)
	return e
}

func judgeBudgets(repo *data.Repo, runs history.Runs, window utc.Span, c *config.Constants, alerts *alert.List) ([]*Budget, error) {
	var out []*Budget
	for i := range c.Budgets {
		want := &c.Budgets[i]
		evidence, leftOut := Gather(runs, want.Job)
		if err := cmp.Or(addSlowestTests(repo, window, evidence, want), addMeasurements(repo, window, evidence, want.Job)); err != nil {
			return nil, err
		}
		own := judgeBudget(want, evidence, c.Runtime.MinRuns)
		own[0].Evidence, own[0].LeftOut = evidence, leftOut
		for _, b := range own {
			if b.Status == Missed {
				alerts.Raise(alert.Error, "budget", b.Job, "%s is %s over %s; the limit is %s.", b.Measure, b.Format(*b.Value), words.Count(b.N, "attempt"), b.Format(b.Limit))
			}
		}
		out = append(out, own...)
	}
	return out, nil
}

func judgeBudget(want *config.Budget, evidence []*Evidence, minRuns int) []*Budget {
	var out []*Budget
	median := func(values []float64) float64 { return stats.Percentile(values, 50) }
	judge := func(measure, unit string, set bool, limit float64, of func(*Evidence) *float64, sum func([]float64) float64) {
		if !set {
			return
		}
		var values []float64
		for _, e := range evidence {
			if v := of(e); v != nil {
				values = append(values, *v)
			}
		}
		b := &Budget{Job: string(want.Job), Measure: measure, Unit: unit, Limit: limit, Status: TooFewRuns, N: len(values)}
		if b.N >= minRuns {
			// A limit is inclusive, except for memory. 1e-12 is the rounding of a fraction.
			if b.Value, b.Status = new(sum(values)), Met; *b.Value > limit+1e-12 || unit == Bytes && *b.Value == limit {
				b.Status = Missed
			}
		}
		out = append(out, b)
	}
	timed := func(measure string, limit config.Duration, of func(*Evidence) *float64, sum func([]float64) float64) {
		judge(measure, Seconds, limit.Duration > 0, limit.Seconds(), of, sum)
	}
	slowest, fromStart := func(e *Evidence) *float64 { return &e.Slowest }, func(e *Evidence) *float64 { return &e.FromStart }
	timed("slowest_median", want.SlowestMedian, slowest, median)
	timed("p90", want.P90, slowest, func([]float64) float64 { return worstShardP90(evidence) })
	judge("skew", Fraction, want.Skew != nil, *cmp.Or(want.Skew, new(0.0)), func(e *Evidence) *float64 { return &e.Skew }, median)
	timed("from_pipeline_start", want.FromPipelineStart, fromStart, slices.Max)
	timed("pipeline_median", want.PipelineMedian, fromStart, median)
	timed("longest", want.Longest, slowest, slices.Max)
	timed("slowest_test", want.SlowestTest, func(e *Evidence) *float64 { return e.SlowestTest }, slices.Max)
	judge("peak_memory", Bytes, want.PeakMemory.N > 0, float64(want.PeakMemory.N), func(e *Evidence) *float64 { return e.PeakBytes }, slices.Max)
	return out
}

func worstShardP90(evidence []*Evidence) float64 {
	byShard, worst := map[string][]float64{}, 0.0
	for _, e := range evidence {
		for _, j := range e.jobs {
			byShard[j.Name] = append(byShard[j.Name], j.Seconds())
		}
	}
	for _, seconds := range byShard {
		worst = max(worst, stats.Percentile(seconds, 90))
	}
	return worst
}

// addSlowestTests looks in the budget's artifacts or, if it names none, in those that its jobs seem to have uploaded.
func addSlowestTests(repo *data.Repo, window utc.Span, evidence []*Evidence, want *config.Budget) error {
	if want.SlowestTest.Duration == 0 {
		return nil
	}
	byArtifact := map[int64]*Evidence{}
	for _, e := range evidence {
		for _, a := range e.attempt.Artifacts {
			if a.HasTests() && (want.Artifacts.Match(a.Name) || len(want.Artifacts) == 0 && slices.Contains(e.jobs, a.UploadingJob())) {
				byArtifact[a.ID] = e
			}
		}
	}
	query := data.ResultQuery{Days: utc.Spans{window}, Detail: true, Artifacts: func(id int64) bool { return byArtifact[id] != nil }}
	return repo.ScanResults(query, func(results []data.Result) {
		for i := range results {
			r := &results[i]
			e, seconds := byArtifact[r.ArtifactID], float64(r.DurationMS)/1000
			if seconds >= 0 && (e.SlowestTest == nil || cmp.Or(cmp.Compare(seconds, *e.SlowestTest), cmp.Compare(e.SlowestTestName, string(r.Test))) > 0) {
				e.SlowestTest, e.SlowestTestName = new(seconds), strings.Clone(string(r.Test))
			}
		}
	})
}

// addMeasurements takes those that name a matching job, or that were made on the runner of one while it ran.
func addMeasurements(repo *data.Repo, window utc.Span, evidence []*Evidence, glob config.Glob) error {
	days, err := data.MapDays(repo, utc.Spans{window}, []data.Table{data.MeasurementTable}, func(rows *data.Rows) []data.Measurement { return rows.Measurements })
	if err != nil {
		return err
	}
	byArtifact := data.GroupBy(slices.Concat(days...), func(m *data.Measurement) int64 { return m.ArtifactID })
	for _, e := range evidence {
		for _, a := range e.attempt.Artifacts {
			for _, m := range byArtifact[a.ID] {
				madeBy := func(j *history.Job) bool {
					return m.Runner != "" && j.Runner == m.Runner && j.RunningAt(a.Created)
				}
				if !glob.Match(m.Job) && !slices.ContainsFunc(e.jobs, madeBy) {
					continue
				}
				if m.PeakBytes > 0 && (e.PeakBytes == nil || float64(m.PeakBytes) > *e.PeakBytes) {
					e.PeakBytes = new(float64(m.PeakBytes))
				}
				if m.Workers > 0 && (e.Workers == nil || m.Workers > *e.Workers) {
					e.Workers = new(m.Workers)
				}
			}
		}
	}
	return nil
}
