package ci

import (
	"context"
	"slices"

	"almanac/analyze/gate"
	"almanac/analyze/history"
	"almanac/analyze/verdict"
	"almanac/data"
	"almanac/harvest"
	"almanac/internal/collect"
	"almanac/internal/gh"
	"almanac/render/actions"
	"almanac/render/comment"
)

// attemptKey names one attempt of a run.
type attemptKey struct {
	run     int64
	attempt int32
}

// passedRun is what it took for a counted run to succeed.
type passedRun struct {
	verdict.Pass
	// tests has the ids of those that passed only on a retry, sorted.
	tests []string
}

// addPasses gives the head its colour. For a green head, it first finds out what each run took to pass.
func (v *Verdict) addPasses(ctx context.Context, evidence *comment.Evidence, counted map[string]*gh.Run) {
	var passes []verdict.Pass
	if evidence.State == verdict.Green {
		for _, workflow := range collect.SortedKeys(counted) {
			passed := v.passOf(ctx, counted[workflow])
			passes = append(passes, passed.Pass)
			run := evidence.Runs[workflow]
			run.RedAttempts = passed.RedAttempts
			run.Retried = passed.Retried
			run.RetriedTests = passed.tests
			run.UnreadReports = passed.Unread
		}
	}
	evidence.Colour = verdict.Colour(evidence.State, passes)
}

// passOf reads a run's reports only once, as an attempt that has ended gets no more.
// If they cannot be read, the verdict is given all the same, and says so.
func (v *Verdict) passOf(ctx context.Context, run *gh.Run) passedRun {
	key := attemptKey{run: run.ID, attempt: run.Attempt}
	if known, found := v.passes[key]; found {
		return known
	}
	passed, err := v.readPass(ctx, run)
	if err != nil {
		v.Step.Annotate(actions.Warning, verdictTitle, "It is not known whether a test was retried: %v", err)
		passed.Unread = true
	}
	v.passes[key] = passed
	return passed
}

func (v *Verdict) readPass(ctx context.Context, run *gh.Run) (passedRun, error) {
	fetched, err := v.fetchWithSource(ctx, run)
	if err != nil {
		return passedRun{}, err
	}
	var tests []string
	for _, rows := range fetched {
		for _, miss := range rows.Misses {
			if miss.Outcome == data.TestFlaky {
				tests = append(tests, string(miss.Test))
			}
		}
	}
	pass := verdict.PassOf(history.JudgeAlone(v.Config, fetched...))
	return passedRun{Pass: pass, tests: collect.Distinct(tests)}, nil
}

// fetchWithSource fetches a run and, before it, the one that ran its tests if `ci green` let it skip them.
func (v *Verdict) fetchWithSource(ctx context.Context, run *gh.Run) ([]*data.Rows, error) {
	own, err := harvest.WholeRun(ctx, v.Client, v.Config, run)
	if err != nil {
		return nil, err
	}
	skipped := slices.ContainsFunc(own.Artifacts, func(a data.Artifact) bool { return gate.IsSkipMarker(a.Name) })
	if !skipped || run.Attempt > 1 { // a re-run never skips
		return []*data.Rows{own}, nil
	}
	follow := Follow{Client: v.Client, RunID: run.ID}
	source, err := follow.find(ctx)
	if err != nil {
		return nil, err
	}
	listed, err := v.Client.Run(ctx, source.ID, int32(source.Attempt))
	if err != nil {
		return nil, err
	}
	tested, err := harvest.WholeRun(ctx, v.Client, v.Config, listed)
	return []*data.Rows{tested, own}, err
}
