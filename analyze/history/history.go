// Package history joins the store's rows into runs, and holds the rules about a single run, attempt or job.
// Every other rule reads a View of it.
package history

import (
	"slices"
	"strings"

	"almanac/data"
	"almanac/internal/config"
	"almanac/internal/joblog"
	"almanac/internal/utc"
)

// History is the runs of one repository over some span.
type History struct {
	Source Source
	State  data.State
	Config *config.Config
	Filter Filter
	// Span is the creation times that were read.
	Span utc.Span

	// Runs has those that the configuration selects, and any others whose jobs an earlier one did.
	Runs Runs
	// Unselected has the rest, which count in no figure.
	Unselected Runs
	Pulls      map[int]*data.Pull

	logRules    []joblog.Rule
	commits     commitLine
	pullsByHead map[branchKey][]*data.Pull
	mergedBy    map[string]int // the pull request behind a commit of the default branch, by SHA
}

// Scope says what to read.
type Scope struct {
	Runs   utc.Span // of creation times
	Steps  utc.Span // the part of it in which steps are wanted
	Filter Filter
}

// Load reads and judges the runs of a scope.
func Load(source Source, state data.State, cfg *config.Config, scope Scope) (*History, error) {
	h := &History{Source: source, State: state, Config: cfg, Filter: scope.Filter, Span: scope.Runs}
	if err := h.readPulls(); err != nil {
		return nil, err
	}
	runs, err := h.read(scope.Runs, scope.Steps, func(*data.Run) bool { return true })
	if err != nil {
		return nil, err
	}
	h.Runs = make(Runs, 0, len(runs))
	for _, r := range runs {
		if h.selects(r) {
			h.Runs = append(h.Runs, r)
		} else {
			h.Unselected = append(h.Unselected, r)
		}
	}
	h.judge()
	return h, nil
}

// judge applies the rules about single runs, attempts, jobs and artifacts.
func (h *History) judge() {
	h.logRules = h.Config.Failures.LogRules()
	h.placeRuns(h.Runs)
	h.commits = lineOfCommits(h.Runs)
	judgeAttempts(h.Runs, h.Config.Verdicts.SummaryJobs)
	h.placeArtifacts()
}

// EarlierOnDefault reads the default branch's runs of a span before the history's own, without their reports.
// It is for following a failure that has lasted for longer than the history.
func (h *History) EarlierOnDefault(span utc.Span) (Runs, error) {
	runs, err := h.read(span, utc.Span{}, h.onDefault)
	if err != nil {
		return nil, err
	}
	runs = runs.Where(h.selects)
	h.placeRuns(runs)
	judgeAttempts(runs, h.Config.Verdicts.SummaryJobs)
	return runs, nil
}

func (h *History) read(span, steps utc.Span, keep func(*data.Run) bool) (Runs, error) {
	days, err := ReadDays(h.Source, span, func(day utc.Time) (Runs, error) {
		withSteps := !steps.Clip(utc.WholeDay(day)).Empty()
		return readDay(h.Source, day, withSteps, func(r *data.Run) bool { return span.Holds(r.Created) && keep(r) })
	})
	if err != nil {
		return nil, err
	}
	runs := slices.Concat(days...)
	slices.SortFunc(runs, InOrder)
	return runs, nil
}

func (h *History) selects(r *Run) bool {
	if h.Config.IgnoresWorkflow(r.Workflow) {
		return false
	}
	jobsListed := func(a *Attempt) bool { return a.JobsListed }
	return h.Config.SelectsRun(r.Workflow, r.Event) || slices.ContainsFunc(r.Attempts, jobsListed)
}

// onDefault reports whether a run is the default branch's, under the name that the branch had at the time.
func (h *History) onDefault(r *data.Run) bool {
	if r.Fork || strings.HasPrefix(r.Event, PullRequest) {
		return false
	}
	// A change of the default branch is known only to lie between two harvests. There, both names count.
	var since utc.Time
	for _, former := range h.State.FormerBranches {
		if r.Branch == former.Name && r.Created >= since && r.Created <= former.Until {
			return true
		}
		since = former.LastSeen
	}
	return r.Branch == h.State.DefaultBranch && r.Created >= since
}

// placeRuns finds what each run belongs to.
func (h *History) placeRuns(runs Runs) {
	for _, r := range runs {
		r.Admitted = h.Filter.Admits(&r.Run)
		r.OnDefault = h.onDefault(&r.Run)
		r.PullNumber = h.pullOf(r)
		r.Cohort = cohortOf(r, h.Config.Flakes.FullJobs)
		if r.Event == MergeGroup && h.mergedBy[r.SHA] == 0 {
			h.mergedBy[r.SHA] = r.PullNumber
		}
	}
	findHeads(runs)
	findNextPushes(runs)
}

// judgeAttempts finds the timeouts and the summary jobs, and from them each attempt's outcome.
func judgeAttempts(runs Runs, namedSummaryJobs config.Globs) {
	findTimeouts(runs)
	findSummaryJobs(runs, namedSummaryJobs)
	for _, a := range runs.Attempts() {
		a.sumUp()
		a.Outcome = a.judge()
	}
}

func (h *History) placeArtifacts() {
	var selected []*Artifact
	for _, r := range h.Runs {
		harvested := h.Config.SelectsRun(r.Workflow, r.Event)
		for _, a := range r.Artifacts {
			downloaded := a.State == data.Read || a.State == data.Unreadable
			a.Selected = downloaded || harvested && h.Config.SelectsArtifact(a.Name, a.Size)
			if a.Selected {
				selected = append(selected, a)
			}
		}
	}
	nameLanes(selected, h.Config.Flakes.LaneStrip)
	markCopies(h.Runs)
}

// cohortOf splits pull requests into those that ran the jobs of a full route, and those that skipped them.
func cohortOf(r *Run, fullJobs config.Globs) string {
	if !r.IsPull() || len(fullJobs) == 0 {
		return r.Event
	}
	cohort := r.Event // stays so in a workflow that has no such jobs
	for _, j := range (Runs{r}).Jobs() {
		if !fullJobs.Match(j.Name) {
			continue
		}
		if !j.Skipped() {
			return r.Event + " (full)"
		}
		cohort = r.Event + " (fast)"
	}
	return cohort
}
