package headroom_test

import (
	"slices"
	"strings"
	"testing"

	"almanac/analyze/headroom"
	"almanac/analyze/history"
	"almanac/analyze/history/planted"
	"almanac/analyze/stats"
	"almanac/data"
	"almanac/harvest/headroom/bundle"
	"almanac/internal/collect"
	"almanac/internal/utc"
)

// endsBeforeTheUpload is a length in seconds.
const endsBeforeTheUpload = 2

func TestABundleIsTiedToOneJobOrNone(t *testing.T) {
	failed := func(name string, seconds int) planted.Job {
		return planted.Job{Name: name, Conclusion: data.Failure, Seconds: seconds}
	}
	passed := func(name string) planted.Job { return planted.Job{Name: name, Seconds: 100} }
	for name, c := range map[string]struct {
		jobs []planted.Job
		want *string
	}{
		"its very name": {jobs: []planted.Job{failed("tier-lint", 100), passed("tier")}, want: new(data.Success)},
		"a called job": {
			jobs: []planted.Job{failed("tier-lint", 100), passed("tier / smoke")},
			want: new(data.Success),
		},
		"a sibling that had ended": {
			jobs: []planted.Job{failed("tier / lint", endsBeforeTheUpload), passed("tier / smoke")},
			want: new(data.Success),
		},
		"two legs that were both running": {jobs: []planted.Job{failed("tier (arm)", 100), passed("tier (x86)")}},
		"no such job":                     {jobs: []planted.Job{passed("unit")}},
	} {
		jobRuns := judgeUploads(t, clusterEntry, []upload{{jobs: c.jobs}}).Figures.JobRuns
		equal(t, name, jobRuns[0].JobConclusion, c.want)
	}
}

func TestAGateIsReadyOnlyOnEvidence(t *testing.T) {
	const ready = "It would have failed no healthy run of the 6 that it could judge."
	timedOut := planted.Job{
		Name:       "tier",
		Conclusion: data.Cancelled,
		Seconds:    600,
		Notes:      []string{planted.TimeoutNote},
	}
	for name, c := range map[string]struct {
		configuration string
		sixth         upload
		want          headroom.Gate
	}{
		"it never fails": {configuration: clusterEntry, want: headroom.Gate{Ready: true, Reason: ready}},
		"the job failed by itself": {
			configuration: clusterEntry,
			sixth:         upload{demand: highDemand, conclusion: data.Failure},
			want:          headroom.Gate{FailedBroken: 1, Ready: true, Reason: ready},
		},
		"the job timed out": {
			configuration: clusterEntry,
			sixth:         upload{demand: highDemand, jobs: []planted.Job{timedOut}},
			want:          headroom.Gate{FailedBroken: 1, Ready: true, Reason: ready},
		},
		"the job succeeded": {
			configuration: clusterEntry,
			sixth:         upload{demand: highDemand},
			want:          headroom.Gate{FailedHealthy: 1, Reason: "It would have failed 1 run whose job succeeded."},
		},
		"the job is unknown": {
			sixth: upload{demand: highDemand, conclusion: data.Failure},
			want: headroom.Gate{
				FailedUnknown: 1,
				Reason: "It would have failed 1 run whose job's conclusion is unknown. " +
					"Check that github_job names one job.",
			},
		},
		"the job was cancelled": {
			configuration: clusterEntry,
			sixth:         upload{demand: highDemand, conclusion: data.Cancelled},
			want: headroom.Gate{
				FailedCancelled: 1,
				Reason:          "It would have failed 1 run whose job was cancelled, and might have succeeded.",
			},
		},
		"the armed gate failed the job": {
			configuration: armedEntry,
			sixth:         upload{demand: highDemand, conclusion: data.Failure},
			want: headroom.Gate{
				Armed:       true,
				FailedArmed: 1,
				Reason:      "It is armed, and failed 1 run. Nothing shows that the job would have failed without it.",
			},
		},
		"one is withheld": {
			configuration: clusterEntry,
			sixth:         upload{degraded: true},
			want:          headroom.Gate{Withheld: 1, Reason: "It could judge only 5 runs, and 6 are needed."},
		},
		"one is a fork's": {
			configuration: clusterEntry,
			sixth:         upload{run: forkRun, demand: highDemand},
			want: headroom.Gate{
				Reason: "It could judge only 5 runs, and 6 are needed. That leaves out 1 fork run.",
			},
		},
	} {
		jobs := judgeUploads(t, c.configuration, append(times(5, upload{}), c.sixth)).Figures.Jobs
		equal(t, name, jobs[0].Gate, c.want)
	}
}

// demanding is six job-runs on one ledger, half of them with each demand.
func demanding(least, most, ledger int) []upload {
	return slices.Concat(
		times(3, upload{demand: least, ledger: ledger}),
		times(3, upload{demand: most, ledger: ledger}),
	)
}

func TestSize(t *testing.T) {
	const (
		fitsUsual = "A ledger of 26 to 45 vCPUs keeps every job-run in the band."
		atMinimum = "The structural minimum of 24 vCPUs would do, with some job-runs still oversized."
	)
	for name, c := range map[string]struct {
		configuration string
		uploads       []upload
		answer        headroom.Answer
		smallest      *int
		largest       *int
		advice        string
	}{
		"right": {
			uploads: demanding(16, 18, 30),
			answer:  headroom.RightSize, smallest: new(26), largest: new(45),
			advice: "Right at 30 vCPUs. " + fitsUsual,
		},
		"too small": {
			uploads: demanding(16, 18, 24),
			answer:  headroom.TooSmall, smallest: new(26), largest: new(45),
			advice: "Too small at 24 vCPUs. " + fitsUsual,
		},
		"too large": {
			uploads: demanding(16, 18, 48),
			answer:  headroom.TooLarge, smallest: new(26), largest: new(45),
			advice: "Too large at 48 vCPUs. " + fitsUsual,
		},
		"exactly on both bounds": {
			uploads: demanding(11, 21, 30),
			answer:  headroom.RightSize, smallest: new(30), largest: new(31),
			advice: "Right at 30 vCPUs. A ledger of 30 to 31 vCPUs keeps every job-run in the band.",
		},
		"withheld and fork job-runs size nothing": {
			uploads: append(demanding(16, 18, 30),
				upload{demand: 29, degraded: true}, upload{demand: 29, run: forkRun}),
			answer: headroom.RightSize, smallest: new(26), largest: new(45),
			advice: "Right at 30 vCPUs. " + fitsUsual,
		},
		"in the band, but below the structural minimum": {
			uploads: demanding(10, 11, 21),
			answer:  headroom.TooSmall, smallest: new(24), largest: new(28),
			advice: "Too small for the structural minimum (vCPUs in the ledger: 21, but the tests need 24). " +
				"A ledger of 24 to 28 vCPUs keeps every job-run in the band.",
		},
		"a single machine has no minimum": {
			uploads: times(6, upload{nodes: 1, demand: 4, ledger: 8}),
			answer:  headroom.RightSize, smallest: new(6), largest: new(11),
			advice: "Right at 8 vCPUs. A ledger of 6 to 11 vCPUs keeps every job-run in the band.",
		},
		"no lower bound": {
			configuration: "[headroom]\nband_lower = 0\n",
			uploads:       demanding(16, 18, 48),
			answer:        headroom.RightSize, smallest: new(26),
			advice: "Right at 48 vCPUs. A ledger of 26 vCPUs or more keeps every job-run in the band.",
		},
		"demand varies too much": {
			uploads: demanding(6, 18, 27),
			answer:  headroom.RightSize,
			advice: "Right at 27 vCPUs for its busiest job-runs. " +
				"The busiest needs a ledger of 26 vCPUs, on which the quietest is oversized.",
		},
		"idle above the minimum": {
			uploads: demanding(5, 6, 30),
			answer:  headroom.TooLarge,
			advice:  "Too large at 30 vCPUs. " + atMinimum,
		},
		"idle at the minimum": {
			uploads: demanding(5, 6, 24),
			answer:  headroom.RightSize,
			advice:  "Right at 24 vCPUs. It has room to spare, but the tests need that many.",
		},
		"too few runs": {
			uploads: times(2, upload{}),
			answer:  headroom.UnknownSize,
			advice:  "Not known. It has 2 job-runs that the gate could judge, and 6 are needed.",
		},
	} {
		size := judgeUploads(t, c.configuration, c.uploads).Figures.Jobs[0].Size
		equal(t, name+": answer", size.Answer, c.answer)
		equal(t, name+": smallest", size.Smallest, c.smallest)
		equal(t, name+": largest", size.Largest, c.largest)
		equal(t, name+": advice", size.Advice, c.advice)
		equal(t, name+": has a reason", size.Reason != nil, c.smallest == nil)
	}
}

func TestAJobSumsItsRuns(t *testing.T) {
	const (
		drop = `{"message":"schedule at stage sufficient_idle_cpu","extra":{"dropped":` +
			`{"a":{"reason":"full"},"b":{"reason":"no memory_max in node metrics"}}}}`
		denial = `{"message":"instance placement denied",` +
			`"extra":{"failing_stage":"node","dimensions":[{"dimension":"cpus","exceeded":true}]}}`
	)
	job := judgeUploads(t, clusterEntry, []upload{
		{demand: 6, ledger: 21, replace: files{bundle.CensusFile: "", bundle.WaitsFile: "\n"}},
		{replace: files{bundle.CensusFile: census(drop, denial), bundle.WaitsFile: `{"seconds_waited":4}`}},
		{demand: 27, run: forkRun, replace: files{bundle.CensusFile: census(drop, drop, denial)}},
	}).Figures.Jobs[0]
	equal(t, "p90s", job.P90s(), []float64{6.0 / 21, 0.5, 0.9})
	equal(t, "oversized", job.Oversized, 1)
	equal(t, "within", job.Within, 1)
	equal(t, "oversubscribed", job.Oversubscribed, 1)
	equal(t, "fork runs", job.ForkRuns, 1)
	equal(t, "below the minimum", job.BelowMinimum, new(1))
	equal(t, "drops in a job-run", job.CapacityDrops, stats.Range{Min: new(1.0), Max: new(2.0)})
	equal(t, "drops", job.Drops, []headroom.Refusals{{Stage: "sufficient_idle_cpu", Cause: "full", Count: 3, Runs: 2}})
	equal(t, "denials", job.Denials, []headroom.Refusals{{Stage: "node", Cause: "cpus", Count: 2, Runs: 2}})
	equal(t, "waits", job.Waits, headroom.JobWaits{Runs: 2, Count: new(1), Seconds: new(4.0), Longest: new(4.0)})
}

func TestATopologyIsRetiredWhateverTheFilter(t *testing.T) {
	h := planted.New(t)
	old := plant(h, upload{topology: "small"})
	plant(h, upload{topology: "large"}, upload{topology: "small", run: forkRun}, upload{state: data.Expired})
	retired := func(filter history.Filter) map[string]bool {
		byTopology := map[string]bool{}
		for _, job := range judge(t, h.Load(clusterEntry, filter).At(h.Window())).Figures.Jobs {
			byTopology[*job.Topology] = job.Retired
		}
		return byTopology
	}
	equal(t, "all runs", retired(history.Filter{}), map[string]bool{"small": true, "large": false})
	equal(t, "the old run", retired(history.Filter{Runs: []int64{old.ID}}), map[string]bool{"small": true})
}

func TestAnImportedRecordKeepsItsConclusionAndNeverGuesses(t *testing.T) {
	const version1 = `{"record_version":1,"cluster":{"committed_cpu":{"n":99,"p90_fraction":0.9}},` +
		`"census":{"stage_events":0,"capacity_shortage_drops":0},"verdict":{"refusal_warning":false}}`
	h := planted.New(t)
	harvested := plant(h, upload{topology: "harvested"})
	rows := h.RowsOn(harvested.Created)
	record := func(run, artifact int64, summary string) data.Imported {
		return data.Imported{
			RunID:         run,
			ArtifactID:    artifact,
			ArtifactName:  "bundle-cluster",
			RunCreated:    harvested.Created,
			JobConclusion: data.Failure,
			Summary:       summary,
		}
	}
	rows.Imported = []data.Imported{
		record(1, 901, version1),
		record(2, 902, ""),
		record(3, 903, "{}"),
		record(harvested.ID, rows.Artifacts[0].ID, version1),
	}
	figures, err := headroom.Figures(h.View(clusterEntry))
	if err != nil {
		t.Fatal(err)
	}
	imported := collect.Map(figures.JobRuns, func(j *headroom.JobRun) bool { return j.Imported })
	equal(t, "imported", imported, []bool{true, true, true, false})
	old := figures.JobRuns[0]
	equal(t, "conclusion", old.JobConclusion, new(data.Failure))
	equal(t, "band", old.Summary.Verdict.Band, new(headroom.Oversubscribed))
	equal(t, "gates", old.Summary.Verdict.Gates, false)
	equal(t, "refusal warning", old.Summary.Verdict.RefusalWarning, nil)
	equal(t, "a bad record", figures.JobRuns[2].AbsentReason, new("the summary has no cluster figures"))
	equal(t, "below the minimum", figures.Jobs[0].BelowMinimum, nil)
	equal(t, "answer", figures.Jobs[0].Size.Answer, headroom.UnknownSize)
}

func TestALostBundleIsAJobRunAndASkippedJobIsNone(t *testing.T) {
	h := planted.New(t)
	plant(h,
		upload{},
		upload{state: data.Expired},
		upload{replace: files{bundle.SeriesFile: ""}},
		upload{state: data.Listed},
		upload{artifact: "bundle-modules"},
	)
	skipped := h.Add(data.Run{}, planted.Attempt{Jobs: []planted.Job{{Name: "tier", Conclusion: data.Skipped}}})
	h.Add(data.Run{}, planted.Attempt{Unfetched: true})
	h.Add(data.Run{Workflow: "docs.yml"}, planted.Attempt{})
	figures := judge(t, h.View("[headroom]\nuninstrumented = ['bundle-modules']\n"+clusterEntry)).Figures
	absent := collect.Map(figures.JobRuns, func(j *headroom.JobRun) bool { return j.AbsentReason != nil })
	equal(t, "absent", absent, []bool{false, true, true})
	equal(t, "skipped runs", figures.SkippedRuns, []int64{skipped.ID})
}

func TestOnlyTheNewestAndTheFailingKeepATimeline(t *testing.T) {
	h := planted.New(t)
	h.Pace = utc.Minute
	plant(h, upload{demand: highDemand}, upload{samples: 1})
	plant(h, times(headroom.Charted, upload{samples: 2, nodes: 1})...)
	jobRuns := judge(t, h.View(clusterEntry)).Figures.JobRuns
	equal(t, "the failing one is charted", jobRuns[0].Timeline != nil, true)
	equal(t, "an old one", jobRuns[1].Timeline, nil)
	equal(t, "a new one", jobRuns[2].Timeline, &headroom.Timeline{
		Seconds: []float64{0, 15},
		Nodes:   map[string][]*float64{"n0": {new(15.0), new(15.0)}},
		Total:   []*float64{new(15.0), new(15.0)},
		Ledger:  []*float64{new(30.0), new(30.0)},
	})
}

func TestTheWorstJobRunsKeepTheirTimelineHoweverOld(t *testing.T) {
	h := planted.New(t)
	h.Pace = utc.Minute
	withheld := upload{topology: "withheld", demand: highDemand, degraded: true}
	plant(h, upload{demand: usualDemand + 3}, upload{}, withheld, withheld)
	plant(h, times(headroom.Charted, upload{samples: 2, nodes: 1})...)
	jobRuns := judge(t, h.View(clusterEntry)).Figures.JobRuns[:4]
	charted := collect.Map(jobRuns, func(j *headroom.JobRun) bool { return j.Timeline != nil })
	equal(t, "charted", charted, []bool{true, false, true, true})
}

func TestALongSeriesKeepsASpikeOfOneSample(t *testing.T) {
	lines := strings.SplitAfter(upload{samples: 2000, nodes: 1}.series(), "\n")
	lines[777] = strings.Replace(lines[777], `"cpu_committed":15`, `"cpu_committed":29`, 1)
	h := planted.New(t)
	plant(h, upload{replace: files{bundle.SeriesFile: strings.Join(lines, "")}})
	line := judge(t, h.View(clusterEntry)).Figures.JobRuns[0].Timeline
	spike := slices.Index(line.Seconds, 777*15)
	if spike < 0 || *line.Total[spike] != 29 || len(line.Seconds) > 400 {
		t.Errorf("the spike is at index %d of %d points", spike, len(line.Seconds))
	}
}
