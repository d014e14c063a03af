package failures

import (
	"slices"
	"sync"

	"almanac/analyze/history"
	"almanac/data"
	"almanac/internal/joblog"
	"almanac/internal/parallel"
	"almanac/internal/testid"
)

// Blamer tells whose a failure is, from all the other failures of a history. It is safe for concurrent use.
type Blamer struct {
	view history.View
	// failedTests has the tests that failed in each job: those of its reports, or else those of its log.
	failedTests map[*history.Job][]joblog.TestFailure
	// flakes has, for each test, the misses that passed on a retry or a re-run, in runs that are no fork's.
	flakes  map[testid.ID][]flake
	byGroup map[string][]history.Failure
	// Each of these is worked out when it is first needed.
	turns           func() jobTurns
	turnsOnDefault  func() jobTurns
	mendedOnDefault func() jobTurns
	patterns        parallel.Memo[string, string] // by message
	flakyRuns       parallel.Memo[symptom, history.Runs]
	mendedRuns      parallel.Memo[jobSymptom, history.Runs]
}

// jobTurns has each job's successes and failures in order of run.
type jobTurns map[history.JobRef][]history.Failure

// flake is a miss that went away with no change to the code.
type flake struct {
	run     *history.Run
	message string
}

// NewBlamer learns from every run of a view's history up to its present, whatever the window and the filter.
func NewBlamer(v history.View) (*Blamer, error) {
	span := v.Span.Clip(v.Last(max(history.LookBack, v.Present()-v.Window.Since+1)))
	runs := v.Runs.Within(span)
	all := runs.Failures()
	v.ExplainAll(all)
	b := &Blamer{
		view:        v,
		failedTests: map[*history.Job][]joblog.TestFailure{},
		flakes:      map[testid.ID][]flake{},
		byGroup:     groupByCause(v, all),
	}
	onDefault := func(r *history.Run) bool { return r.OnDefault }
	b.turns = sync.OnceValue(func() jobTurns { return findTurns(runs) })
	b.turnsOnDefault = sync.OnceValue(func() jobTurns { return findTurns(runs.Where(onDefault)) })
	b.mendedOnDefault = sync.OnceValue(func() jobTurns { return b.turnsOnDefault().mended() })
	days, err := history.ReadTable(
		v.Source,
		span,
		data.MissTable,
		func(rows *data.Rows) []data.Miss { return rows.Misses },
	)
	if err != nil {
		return nil, err
	}
	b.learnFromReports(runs, slices.Concat(days...))
	for _, f := range all {
		b.learnFromFailure(f)
	}
	return b, nil
}

func (b *Blamer) learnFromReports(runs history.Runs, misses []data.Miss) {
	byArtifact := data.GroupBy(misses, func(m *data.Miss) int64 { return m.ArtifactID })
	for _, r := range runs {
		for _, a := range r.Artifacts {
			if !a.Copy && len(byArtifact[a.ID]) > 0 {
				b.learnFromReport(a, byArtifact[a.ID])
			}
		}
	}
}

func (b *Blamer) learnFromReport(a *history.Artifact, misses []data.Miss) {
	job := a.FailedUploader()
	for _, m := range misses {
		switch {
		case m.Test == "":
		case m.Outcome == data.TestFlaky:
			b.addFlake(a.Run, joblog.TestFailure{ID: m.Test, Message: m.Message})
		case job != nil:
			b.failedTests[job] = append(b.failedTests[job], joblog.TestFailure{ID: m.Test, Message: m.Message})
		}
	}
}

func (b *Blamer) learnFromFailure(f history.Failure) {
	cause := b.view.Cause(f.Job)
	if len(b.failedTests[f.Job]) == 0 {
		b.failedTests[f.Job] = cause.Failed
	}
	for _, test := range cause.Flaky {
		b.addFlake(f.Run, test)
	}
	// Many tests that fail and recover together had one cause, which was none of theirs.
	failed := b.failedTests[f.Job]
	if f.Recovered() && !cause.Kind.Infrastructure() && len(failed) < b.view.Config.Flakes.MassFailureTests {
		for _, test := range failed {
			b.addFlake(f.Run, test)
		}
	}
}

func (b *Blamer) addFlake(r *history.Run, test joblog.TestFailure) {
	if !r.Fork {
		b.flakes[test.ID] = append(b.flakes[test.ID], flake{run: r, message: test.Message})
	}
}

func findTurns(runs history.Runs) jobTurns {
	turns := jobTurns{}
	for r, a := range runs.Attempts() {
		for _, j := range a.Jobs {
			if j.Decided() && !j.Summary {
				turns[j.Ref] = append(turns[j.Ref], history.Failure{Run: r, Attempt: a, Job: j})
			}
		}
	}
	return turns
}

// mended keeps the failures whose next turn was a success.
func (t jobTurns) mended() jobTurns {
	mended := jobTurns{}
	for job, turns := range t {
		for i, next := range turns[1:] {
			if turns[i].Job.Failed() && next.Job.Succeeded() {
				mended[job] = append(mended[job], turns[i])
			}
		}
	}
	return mended
}

// before is the turns of the runs that were created before a given one.
func before(turns []history.Failure, r *history.Run) []history.Failure {
	end, _ := slices.BinarySearchFunc(turns, r, func(turn history.Failure, r *history.Run) int {
		return history.InOrder(turn.Run, r)
	})
	return turns[:end]
}
