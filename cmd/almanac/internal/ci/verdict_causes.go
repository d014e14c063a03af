package ci

import (
	"context"
	"net/url"
	"slices"

	"almanac/analyze/branch"
	"almanac/analyze/failures"
	"almanac/analyze/history"
	"almanac/data"
	"almanac/harvest"
	"almanac/internal/collect"
	"almanac/internal/gh"
	"almanac/render/actions"
	"almanac/render/comment"
)

// mostEarlierRuns is how far back the default branch's runs are fetched, to find where its failure began.
const mostEarlierRuns = 10

// addCauses says why each red run failed. The verdict stands without that, so a failure here is only a warning.
func (v *Verdict) addCauses(ctx context.Context, evidence *comment.Evidence) {
	for _, workflow := range collect.SortedKeys(v.redRuns) {
		run := v.redRuns[workflow]
		if err := v.explain(ctx, run, evidence.Runs[workflow]); err != nil {
			v.Step.Annotate(actions.Warning, verdictTitle, "Could not find out why run %d failed: %v", run.ID, err)
		}
	}
}

// explain judges a red run beside the default branch's runs before it, by the rules of `almanac why`.
func (v *Verdict) explain(ctx context.Context, run *gh.Run, into *comment.Run) error {
	own, err := v.fetchWithLogs(ctx, run)
	if err != nil {
		return err
	}
	repo, err := v.Client.Repository(ctx)
	if err != nil {
		return err
	}
	earlier, err := v.fetchEarlier(ctx, run, repo.DefaultBranch, own)
	if err != nil {
		return err
	}
	view := history.ViewAlone(v.Config, repo.DefaultBranch, append(earlier, own)...)
	blamer, err := failures.NewBlamer(view)
	if err != nil {
		return err
	}
	into.Failures = blamer.Why(view.Runs[len(view.Runs)-1]).Jobs
	if v.Pull != 0 {
		return nil
	}
	followed, err := branch.Follow(view)
	if err != nil {
		return err
	}
	into.FailingOnDefault = followed.Figures().Failing
	return nil
}

func (v *Verdict) fetchWithLogs(ctx context.Context, run *gh.Run) (*data.Rows, error) {
	if v.Config.Harvest.Logs {
		return harvest.LatestAttempt(ctx, v.Client, run, harvest.WithLogs(v.Config.Failures.LogRules()))
	}
	return harvest.LatestAttempt(ctx, v.Client, run)
}

// fetchEarlier fetches, oldest first, the default branch's runs of a workflow before a red run. For a pull request
// that is the last one that failed or passed, with its logs. For the branch itself it is those back to the last in
// which the failed jobs passed, without their logs.
func (v *Verdict) fetchEarlier(
	ctx context.Context,
	red *gh.Run,
	defaultBranch string,
	own *data.Rows,
) ([]*data.Rows, error) {
	filter := url.Values{"branch": {defaultBranch}, "event": {pushEvent}, "created": {"<=" + red.Created.String()}}
	listed, err := v.Client.RunsOfWorkflow(ctx, red.Workflow(), filter, mostEarlierRuns+1)
	if err != nil {
		return nil, err
	}
	listed = collect.Filter(listed, func(run gh.Run) bool {
		return run.ID != red.ID && run.Created <= red.Created && run.Branch == defaultBranch && !run.Fork()
	})
	if v.Pull != 0 {
		decided := func(run gh.Run) bool { return run.Conclusion == data.Success || run.Conclusion == data.Failure }
		i := slices.IndexFunc(listed, decided)
		if i < 0 {
			return nil, nil
		}
		rows, err := v.fetchWithLogs(ctx, &listed[i])
		return []*data.Rows{rows}, err
	}
	unexplained := history.JudgeAlone(v.Config, own)[0].Latest().Culprits()
	var fetched []*data.Rows
	for _, run := range collect.First(listed, mostEarlierRuns) {
		if len(unexplained) == 0 {
			break
		}
		rows, err := harvest.LatestAttempt(ctx, v.Client, &run)
		if err != nil {
			return nil, err
		}
		fetched = append(fetched, rows)
		attempt := history.JudgeAlone(v.Config, rows)[0].Latest()
		unexplained = slices.DeleteFunc(unexplained, func(j *history.Job) bool { return attempt.Passed(j.Name) })
	}
	slices.Reverse(fetched)
	return fetched, nil
}
