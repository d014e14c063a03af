package history

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"almanac/data"
	"almanac/internal/config"
	"almanac/internal/utc"
)

// Filter narrows a report to some runs. An empty list admits all.
type Filter struct {
	Events    []string `json:"events,omitempty"`
	Workflows []string `json:"workflows,omitempty"`
	Branches  []string `json:"branches,omitempty"`
	Runs      []int64  `json:"runs,omitempty"`
}

// Any reports whether the filter leaves out anything.
func (f *Filter) Any() bool { return len(f.Events)+len(f.Workflows)+len(f.Branches)+len(f.Runs) > 0 }

// Admits reports whether a run passes. A fork's branch is not ours, whatever its name.
func (f *Filter) Admits(r *data.Run) bool {
	return admits(f.Events, r.Event) && admits(f.Workflows, r.Workflow) && admits(f.Runs, r.ID) &&
		admits(f.Branches, r.Branch) && (len(f.Branches) == 0 || !r.Fork)
}

func admits[T comparable](list []T, value T) bool {
	return len(list) == 0 || slices.Contains(list, value)
}

// History is the runs of a span.
type History struct {
	Runs Runs
	// Unfetched are runs that the configuration selects, of which no more than the listing is known.
	Unfetched Runs
	Pulls     map[int]*data.Pull
}

// Load reads the runs that were created in span and pass the filter. Steps are read within detail only.
func Load(repo *data.Repo, span, detail utc.Span, filter *Filter, cfg *config.Config) (*History, error) {
	tables := []data.Table{data.RunTable, data.AttemptTable, data.JobTable, data.ArtifactTable}
	join := func(rows *data.Rows) Runs {
		defer rows.Release()
		return joinDay(rows, func(r *data.Run) bool { return span.Holds(r.Created) && filter.Admits(r) })
	}
	detailDays := utc.Spans{{Since: detail.Since.Midnight(), Until: utc.WholeDay(detail.Until).Until}}
	plain, err := data.MapDays(repo, detailDays.Gaps(span), tables, join)
	if err != nil {
		return nil, err
	}
	detailed, err := data.MapDays(repo, detailDays, append(tables, data.StepTable), join)
	if err != nil {
		return nil, err
	}
	// A pull request can be open for long before its runs.
	pulls, err := data.MapDays(repo, utc.Spans{{Since: span.Since - 365*utc.Day, Until: span.Until}}, []data.Table{data.PullTable},
		func(rows *data.Rows) []data.Pull { return rows.Pulls })
	if err != nil {
		return nil, err
	}
	return assemble(slices.Concat(append(plain, detailed...)...), slices.Concat(pulls...), repo.DefaultBranch, cfg), nil
}

func joinDay(rows *data.Rows, keep func(*data.Run) bool) Runs {
	attempts := data.GroupBy(rows.Attempts, func(a *data.Attempt) int64 { return a.RunID })
	jobs := data.GroupBy(rows.Jobs, func(j *data.Job) int64 { return j.RunID })
	steps := data.GroupBy(rows.Steps, func(s *data.Step) int64 { return s.JobID })
	artifacts := data.GroupBy(rows.Artifacts, func(a *data.Artifact) int64 { return a.RunID })
	var runs Runs
	for _, row := range rows.Runs {
		if !keep(&row) || len(attempts[row.ID]) == 0 {
			continue
		}
		r := &Run{Run: row}
		for _, a := range attempts[row.ID] {
			r.Attempts = append(r.Attempts, &Attempt{Attempt: a})
		}
		for _, j := range jobs[row.ID] {
			if i := slices.IndexFunc(r.Attempts, func(a *Attempt) bool { return a.Number == j.Attempt }); i >= 0 && !j.CheckRun {
				r.Attempts[i].Jobs = append(r.Attempts[i].Jobs, &Job{j, stepsOf(steps[j.ID])})
			}
		}
		for _, a := range artifacts[row.ID] {
			r.attach(&Artifact{Artifact: a, Run: r})
		}
		runs = append(runs, r)
	}
	return runs
}

func stepsOf(rows []data.Step) []Step {
	steps := make([]Step, 0, len(rows))
	for _, s := range rows {
		step := Step{s.Name, -1, s.Conclusion == data.Failure || s.Conclusion == data.TimedOut}
		if s.Started != 0 && s.Started <= s.Completed {
			step.Seconds = float32((s.Completed - s.Started).Seconds())
		}
		if step.Failed || s.Conclusion == data.Success {
			steps = append(steps, step)
		}
	}
	return steps
}

// attach gives an artifact to the last attempt that started before it was made.
func (r *Run) attach(a *Artifact) {
	a.Attempt = r.Attempts[0]
	for _, attempt := range r.Attempts[1:] {
		if attempt.Started != 0 && attempt.Started < a.Created {
			a.Attempt = attempt
		}
	}
	r.Artifacts, a.Attempt.Artifacts = append(r.Artifacts, a), append(a.Attempt.Artifacts, a)
}

// Fetched reports whether the jobs of every completed attempt are known.
func (r *Run) Fetched() bool {
	return r.ArtifactsListed != 0 && len(r.Attempts) == int(r.Latest().Number) &&
		!slices.ContainsFunc(r.Attempts, func(a *Attempt) bool { return a.Done() && !a.JobsListed })
}

func assemble(runs Runs, pulls []data.Pull, defaultBranch string, cfg *config.Config) *History {
	slices.SortFunc(runs, func(a, b *Run) int { return cmp.Or(cmp.Compare(a.Created, b.Created), cmp.Compare(a.ID, b.ID)) })
	h := &History{Pulls: map[int]*data.Pull{}}
	byHead := map[[2]string][]*data.Pull{}
	for i := range pulls {
		p := &pulls[i]
		head := [2]string{p.HeadRepo, p.Branch}
		h.Pulls[int(p.Number)], byHead[head] = p, append(byHead[head], p)
	}
	lanes := laneNamer{cfg.Flakes.LaneStrip, map[[2]string]string{}}
	for _, r := range runs {
		selected := cfg.SelectsRun(r.Workflow, r.Event)
		if !slices.ContainsFunc(r.Attempts, func(a *Attempt) bool { return a.JobsListed }) && (!selected || !r.Fetched()) {
			if selected {
				h.Unfetched = append(h.Unfetched, r)
			}
			continue
		}
		r.OnDefault = r.Branch == defaultBranch && !r.Fork && !strings.HasPrefix(r.Event, "pull_request")
		r.PullNumber, r.Cohort = pullNumber(r, byHead[[2]string{r.HeadRepo, r.Branch}]), cohort(r, cfg.Flakes.FullJobs)
		for _, a := range r.Artifacts {
			if a.HasTests() || a.State == data.Expired || a.State == data.Unreadable {
				a.Lane = lanes.name(r, a.Name)
			}
		}
		h.Runs = append(h.Runs, r)
	}
	return h
}

// The base branch may hold slashes, so the number is taken from the right.
var queueBranch = regexp.MustCompile(`^gh-readonly-queue/.*/pr-(\d+)-[0-9a-f]+$`)

func pullNumber(r *Run, sameHead []*data.Pull) int {
	if r.Event == "merge_group" {
		if m := queueBranch.FindStringSubmatch(r.Branch); m != nil {
			n, _ := strconv.Atoi(m[1]) // too long a number is no pull request
			return n
		}
	}
	if !strings.HasPrefix(r.Event, "pull_request") {
		return 0
	}
	// A branch's name can be used again, so it is the pull request that was open at the time.
	number := r.Pull
	var opened utc.Time
	for _, p := range sameHead {
		if open := p.Created <= r.Created && (p.Closed == 0 || r.Created <= p.Closed+utc.Minute); open && p.Number == r.Pull {
			return int(p.Number)
		} else if open && p.Created > opened {
			number, opened = p.Number, p.Created
		}
	}
	return int(number)
}

func cohort(r *Run, fullJobs config.Globs) string {
	if !r.IsPull() || len(fullJobs) == 0 {
		return r.Event
	}
	routed := false
	for _, a := range r.Attempts {
		for _, j := range a.Jobs {
			if match := fullJobs.Match(j.Name); match && j.Conclusion != data.Skipped {
				return r.Event + " (full)"
			} else if match {
				routed = true
			}
		}
	}
	if routed {
		return r.Event + " (fast)"
	}
	return r.Event // of a workflow that has no such jobs
}

var (
	varyingParts = regexp.MustCompile(`[-_. ]?(?:[0-9a-fA-F]{40}|attempt-\d+)`)
	numberPart   = regexp.MustCompile(`[-_. ]?\d+`)
)

// StableName is an artifact's name without the run's id, a commit's SHA and the attempt's number.
func StableName(r *Run, artifact string) string {
	if len(artifact) >= 40 || strings.Contains(artifact, "attempt-") {
		artifact = varyingParts.ReplaceAllString(artifact, "")
	}
	id := strconv.FormatInt(r.ID, 10)
	if !strings.Contains(artifact, id) {
		return artifact
	}
	return numberPart.ReplaceAllStringFunc(artifact, func(part string) string {
		if strings.TrimLeft(part, "-_. ") == id {
			return ""
		}
		return part
	})
}

type laneNamer struct {
	strip []config.Regexp
	known map[[2]string]string
}

func (n laneNamer) name(r *Run, artifact string) string {
	artifact = StableName(r, artifact)
	key := [2]string{r.Workflow, artifact}
	if _, found := n.known[key]; !found {
		for _, pattern := range n.strip {
			artifact = pattern.ReplaceAllString(artifact, "")
		}
		n.known[key] = r.Workflow + "/" + artifact
	}
	return n.known[key]
}
