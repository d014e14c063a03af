package branch

import (
	"cmp"
	"slices"
	"strings"

	"almanac/analyze/history"
	"almanac/analyze/verdict"
	"almanac/internal/collect"
	"almanac/internal/utc"
)

// RedPeriod is a time during which some job was failing on the default branch.
type RedPeriod struct {
	// HeadRow describes the first red commit.
	verdict.HeadRow
	From utc.Time `json:"from"`
	To   utc.Time `json:"to"` // 0 while it lasts
	// Seconds is the part of it that lies in the window.
	Seconds float64 `json:"seconds"`

	// LastGreenSHA is the last commit before it on which the jobs that began it succeeded. It is nil if none is known.
	LastGreenSHA *string `json:"last_green_sha"`
	// Suspects is the commits after that one, up to the first red, oldest first. SuspectCommits describes them.
	Suspects       []string         `json:"suspects"`
	SuspectCommits []history.Commit `json:"suspect_commits"`
	// Jobs names all that failed in it. A workflow's file stands for a run that failed with no job to blame.
	Jobs []string `json:"jobs"`
}

// period is spells that overlap, in the order in which they began.
type period struct {
	spells []*spell
	from   utc.Time
	to     utc.Time // 0 while it lasts
}

func joinSpells(spells []*spell) []*period {
	slices.SortStableFunc(spells, func(a, b *spell) int { return cmp.Compare(a.from, b.from) })
	var periods []*period
	var current *period
	for _, s := range spells {
		if current == nil || current.to != 0 && current.to < s.from {
			current = &period{from: s.from, to: s.to}
			periods = append(periods, current)
		}
		current.spells = append(current.spells, s)
		if current.to == 0 || s.to == 0 {
			current.to = 0
		} else {
			current.to = max(current.to, s.to)
		}
	}
	return periods
}

// origin is where some spells began among the commits.
type origin struct {
	firstRed  ending
	lastGreen commitIndex
}

// originOf goes by the spells that began on the oldest commit. A job that broke later has suspects of its own.
func originOf(spells []*spell) origin {
	first := slices.MinFunc(spells, func(a, b *spell) int {
		return cmp.Compare(a.oldestFailure().commit, b.oldestFailure().commit)
	})
	found := origin{firstRed: first.oldestFailure(), lastGreen: first.lastGreen}
	for _, s := range spells {
		if s.oldestFailure().commit != found.firstRed.commit || s.lastGreen == noCommit {
			continue
		}
		if found.lastGreen == noCommit || s.lastGreen < found.lastGreen {
			found.lastGreen = s.lastGreen
		}
	}
	return found
}

func (b *Branch) lastGreenSHA(o origin) *string {
	if o.lastGreen == noCommit {
		return nil
	}
	return &b.commits[o.lastGreen].SHA
}

// suspects lists the commits that may have broken a job. If it was never seen to pass, none can be named.
func (b *Branch) suspects(o origin) []history.Commit {
	if o.lastGreen == noCommit {
		return nil
	}
	return collect.Map(b.commits[o.lastGreen+1:o.firstRed.commit+1], b.view.CommitOf)
}

func shasOf(commits []history.Commit) []string {
	return collect.Map(commits, func(c history.Commit) string { return c.SHA })
}

func nameOf(s *spell) string {
	return cmp.Or(s.job.Name, s.job.Workflow)
}

func (b *Branch) describePeriod(p *period) RedPeriod {
	began := originOf(p.spells)
	run := began.firstRed.run
	commit := b.view.CommitOf(run)
	suspects := b.suspects(began)
	out := RedPeriod{
		HeadRow: verdict.HeadRow{
			SHA:     run.SHA,
			Title:   commit.Title,
			Event:   run.Event,
			Branch:  run.Branch,
			Pull:    commit.Pull,
			At:      run.Created,
			Verdict: verdict.Red,
		},
		From:           p.from,
		To:             p.to,
		LastGreenSHA:   b.lastGreenSHA(began),
		Suspects:       shasOf(suspects),
		SuspectCommits: suspects,
		Jobs:           collect.Distinct(collect.Map(p.spells, nameOf)),
	}
	var reasons []string
	for _, s := range p.spells {
		first := s.oldestFailure()
		if first.commit == began.firstRed.commit && !slices.Contains(out.RunIDs, first.run.ID) {
			out.RunIDs = append(out.RunIDs, first.run.ID)
			reasons = append(reasons, verdict.Explain(first.run, first.attempt))
		}
	}
	out.Reason = strings.Join(reasons, "; ")
	// What came after the last harvest is not known to be red.
	inWindow := b.view.Window.Clip(utc.Span{Since: p.from, Until: cmp.Or(p.to, b.view.Known())})
	out.Seconds = max(inWindow.Until-inWindow.Since, 0).Seconds()
	return out
}

// FailingJob is a job that is failing on the default branch.
type FailingJob struct {
	Workflow string `json:"workflow"`
	// Job is empty if the workflow's run failed with no job to blame.
	Job   string   `json:"job"`
	Since utc.Time `json:"since"`
	// Failures counts the attempts in which it has failed since, and RunID is the newest one's run.
	Failures int   `json:"failures"`
	RunID    int64 `json:"run_id"`

	SHA          string           `json:"sha"` // the first commit on which it failed
	LastGreenSHA *string          `json:"last_green_sha"`
	Suspects     []history.Commit `json:"suspects"`
}

func (b *Branch) describeJob(s *spell) FailingJob {
	began := originOf([]*spell{s})
	return FailingJob{
		Workflow:     s.job.Workflow,
		Job:          s.job.Name,
		Since:        s.from,
		Failures:     len(s.failures),
		RunID:        s.failures[len(s.failures)-1].run.ID,
		SHA:          began.firstRed.run.SHA,
		LastGreenSHA: b.lastGreenSHA(began),
		Suspects:     b.suspects(began),
	}
}
