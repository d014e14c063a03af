package ci

import (
	"context"
	"fmt"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"almanac/analyze/verdict"
	"almanac/cmd/almanac/internal/workflows"
	"almanac/data"
	"almanac/internal/collect"
	"almanac/internal/gh"
	"almanac/render/comment"
)

// head is a commit that gets a verdict, and what must pass on it.
type head struct {
	// repo is the repository's present name. The configuration may have a former one, which GitHub redirects.
	repo  string
	sha   string
	event string
	// labels are those of its pull request.
	labels []string
	// required has the file names of the workflows that must pass. Those also in conditional count only if they ran.
	required    []string
	conditional []string
	// anyWorkflow is set if nothing says which workflows there are, so that each one that ran counts.
	anyWorkflow bool
	// owns tells this head's runs from those of the same commit on another branch or pull request.
	owns func(*gh.Run) bool
}

// triggers reads how an event starts each of the checkout's workflows.
// With no workflow files, every required workflow is taken to run on everything.
func (v *Verdict) triggers(event string) (map[string]workflows.Trigger, error) {
	triggers, err := workflows.Triggers(v.Checkout, event)
	if err != nil {
		return nil, err
	}
	if len(triggers) == 0 {
		for _, workflow := range v.Config.Verdicts.Required {
			triggers[workflow] = workflows.Trigger{Listens: true}
		}
	}
	for _, workflow := range v.Config.Verdicts.Required {
		if _, found := triggers[workflow]; !found {
			return nil, fmt.Errorf("verdicts.required names %s, which is not in %s", workflow, workflows.Folder)
		}
	}
	return triggers, nil
}

// gather judges a head, and collects all that its comment tells.
func (v *Verdict) gather(ctx context.Context, h head) (*comment.Evidence, error) {
	if !fullSHA.MatchString(h.sha) {
		return nil, fmt.Errorf("GitHub gave %q as the head, which is not a commit", h.sha)
	}
	v.Reporter.Repo = h.repo
	counted, notObserved, err := v.findCounted(ctx, h)
	if err != nil {
		return nil, err
	}
	evidence := &comment.Evidence{
		NotObserved: notObserved,
		Head:        h.sha,
		Labels:      sortedLabels(h.labels),
		Runs:        map[string]*comment.Run{},
	}
	v.redRuns = map[string]*gh.Run{}
	var states []verdict.State
	for _, workflow := range collect.SortedKeys(counted) {
		judged, err := v.judgeRun(ctx, counted[workflow])
		if err != nil {
			return nil, err
		}
		if judged.red {
			v.redRuns[workflow] = counted[workflow]
		}
		states = append(states, judged.state)
		evidence.Runs[workflow] = evidenceOf(counted[workflow], judged)
	}
	evidence.State = verdict.Classify(states, v.Config.Verdicts.Defers(h.labels))
	v.addPasses(ctx, evidence, counted)
	return evidence, nil
}

// findCounted finds the run that counts for each required workflow, which is nil for one that has no run yet.
// notObserved lists the workflows that need not run, and did not.
func (v *Verdict) findCounted(
	ctx context.Context,
	h head,
) (counted map[string]*gh.Run, notObserved []string, err error) {
	runs, err := v.Client.RunsOfCommit(ctx, h.sha, h.event)
	if err != nil {
		return nil, nil, err
	}
	if h.anyWorkflow {
		h.required = v.workflowsOf(runs, h)
	}
	counted = map[string]*gh.Run{}
	for _, workflow := range slices.Sorted(slices.Values(h.required)) {
		run := newest(runs, func(run *gh.Run) bool { return v.counts(run, workflow, h) })
		if v.excuses(run, workflow, h) {
			notObserved = append(notObserved, workflow)
		} else {
			counted[workflow] = run
		}
	}
	if followOn := v.Config.Verdicts.FollowOn; followOn != "" && len(counted) > 0 {
		counted[followOn], err = v.findFollowOn(ctx, slices.Collect(maps.Values(counted)))
	}
	return counted, notObserved, err
}

// requiresAll reports whether verdicts.required is empty, which stands for every workflow but the advisory ones.
func (v *Verdict) requiresAll() bool {
	return len(v.Config.Verdicts.Required) == 0
}

// excuses reports whether a workflow has no say: it need not run and did not, or nobody named it and it was skipped.
func (v *Verdict) excuses(run *gh.Run, workflow string, h head) bool {
	if run == nil {
		return slices.Contains(h.conditional, workflow)
	}
	return v.requiresAll() && run.Conclusion == data.Skipped
}

// workflowsOf lists the workflows that ran on a head, and have a say in its verdict.
func (v *Verdict) workflowsOf(runs []gh.Run, h head) []string {
	var names []string
	for _, run := range runs {
		if v.counts(&run, run.Workflow(), h) && verdict.Counts(run.Workflow(), &v.Config.Verdicts) {
			names = append(names, run.Workflow())
		}
	}
	return collect.Distinct(names)
}

// sortedLabels is never nil, so that a fingerprint has an empty list and not null.
func sortedLabels(labels []string) []string {
	sorted := append([]string{}, labels...)
	slices.Sort(sorted)
	return sorted
}

// counts reports whether a run is of a workflow on a head. It does not rely on the filters of GitHub's listing.
func (v *Verdict) counts(run *gh.Run, workflow string, h head) bool {
	return run.Path == workflows.Folder+"/"+workflow &&
		run.SHA == h.sha &&
		run.Event == h.event &&
		strings.EqualFold(run.Repository.FullName, h.repo) &&
		h.owns(run)
}

// newest is the wanted run with the highest id, and then attempt, or nil. It never goes by time or by outcome.
func newest(runs []gh.Run, wanted func(*gh.Run) bool) *gh.Run {
	var best *gh.Run
	for i := range runs {
		run := &runs[i]
		if run.ID <= 0 || run.Attempt <= 0 || !wanted(run) {
			continue
		}
		if best == nil || isNewer(run, best) {
			best = run
		}
	}
	return best
}

func isNewer(run, other *gh.Run) bool {
	if run.ID != other.ID {
		return run.ID > other.ID
	}
	return run.Attempt > other.Attempt
}

// findFollowOn finds the newest run of verdicts.follow_on that one of the counted runs started, or nil.
// Such a run has the default branch's head for its own, so it is known only by the id and attempt in its title.
func (v *Verdict) findFollowOn(ctx context.Context, counted []*gh.Run) (*gh.Run, error) {
	sources := collect.Filter(counted, func(run *gh.Run) bool { return run != nil })
	if len(sources) == 0 {
		return nil, nil
	}
	var mentions []string
	earliest := sources[0].Created
	for _, source := range sources {
		mentions = append(mentions, fmt.Sprintf(`\b%d\D+%d\b`, source.ID, source.Attempt))
		earliest = min(earliest, source.Created)
	}
	query := url.Values{"event": {"workflow_run"}, "created": {">=" + earliest.String()}}
	runs, err := v.Client.RunsOfWorkflow(ctx, v.Config.Verdicts.FollowOn, query, gh.SearchCap)
	if err != nil {
		return nil, err
	}
	mentionsSource := regexp.MustCompile(strings.Join(mentions, "|"))
	return newest(runs, func(run *gh.Run) bool { return mentionsSource.MatchString(run.Title) }), nil
}
