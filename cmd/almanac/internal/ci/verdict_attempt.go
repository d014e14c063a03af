package ci

import (
	"context"
	"fmt"

	"almanac/analyze/history"
	"almanac/analyze/verdict"
	"almanac/data"
	"almanac/harvest"
	"almanac/internal/gh"
	"almanac/render/actions"
	"almanac/render/comment"
)

// judgedRun is what the rules of the report say of a counted run.
type judgedRun struct {
	state verdict.State
	// correction says how the run really ended, where GitHub's conclusion misleads. It is empty otherwise.
	correction string
	// red is set if its jobs were read, and show that it failed.
	red bool
}

// judgeRun looks at the jobs of a run that failed or was cancelled, as one can pass for the other. run may be nil.
func (v *Verdict) judgeRun(ctx context.Context, run *gh.Run) (judgedRun, error) {
	if run == nil {
		return judgedRun{}, nil
	}
	asListed := judgedRun{state: verdict.State{Status: run.Status, Conclusion: run.Conclusion}}
	mayMislead := run.Conclusion == data.Failure || run.Conclusion == data.Cancelled
	if run.Status != data.Completed || !mayMislead {
		return asListed, nil
	}
	rows, err := harvest.LatestAttempt(ctx, v.Client, run)
	if gh.IsGone(err) {
		return asListed, nil
	}
	if err != nil {
		return judgedRun{}, fmt.Errorf("jobs of run %d: %w", run.ID, err)
	}
	attempt := history.JudgeAlone(v.Config, rows)[0].Latest()
	// One attempt is too little to infer a timeout from, so GitHub's conclusion stands.
	if attempt.MayHideATimeout() {
		const warning = "The token cannot read annotations, so a timeout in run %d would pass for a cancellation. " +
			"Give it checks: read."
		v.Step.Annotate(actions.Warning, verdictTitle, warning, run.ID)
		return asListed, nil
	}
	return judgedRun{state: verdict.StateOf(attempt), correction: verdict.Correction(attempt), red: attempt.Red()}, nil
}

func evidenceOf(run *gh.Run, judged judgedRun) *comment.Run {
	if run == nil {
		return nil
	}
	evidence := &comment.Run{
		URL:        run.HTMLURL,
		ID:         run.ID,
		Attempt:    run.Attempt,
		Status:     run.Status,
		Correction: judged.correction,
	}
	if run.Conclusion != "" {
		evidence.Conclusion = &run.Conclusion
	}
	return evidence
}
