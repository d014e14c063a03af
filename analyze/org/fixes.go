package org

import (
	"fmt"
	"slices"
	"strings"

	"almanac/analyze"
	"almanac/analyze/failures"
	"almanac/analyze/fixes"
	"almanac/analyze/flakes"
	"almanac/analyze/history"
	"almanac/analyze/profile"
	"almanac/internal/collect"
	"almanac/internal/joblog"
	"almanac/internal/utc"
	"almanac/internal/words"
)

const (
	// fixesOfEach is how much of a repository's own list is kept, and fixesKept how much of the organisation's.
	fixesOfEach = 20
	fixesKept   = 300
)

// Fix is one thing to fix: an entry of a repository's own list, or a shared cause.
type Fix struct {
	fixes.Fix
	// Repos names the repository, or all that the shared cause struck.
	Repos []string `json:"repos"`
	// Shared is the id of the shared cause, or "".
	Shared string `json:"shared,omitzero"`
	// CauseKind is the kind of its Group, if it has one.
	CauseKind joblog.Kind `json:"cause_kind,omitzero"`
	// HasDetail is set for a test or a job that has a page of its own.
	HasDetail bool `json:"-"`
}

// ownFix is an entry of a repository's list.
type ownFix struct {
	Fix
	// groupJobs counts the failed jobs of its Group.
	groupJobs int
}

func ownFixesOf(record *analyze.Record) []ownFix {
	return collect.Map(collect.First(record.FixFirst, fixesOfEach), func(f fixes.Fix) ownFix {
		own := ownFix{Fix: Fix{Fix: detached(f), Repos: []string{record.Repo}}}
		groups := record.Failures.Groups
		if i := slices.IndexFunc(groups, func(g *failures.Group) bool { return g.ID == f.Group }); i >= 0 {
			own.CauseKind = groups[i].Kind
			own.groupJobs = groups[i].Jobs
		} else {
			own.Group = ""
		}
		own.HasDetail = hasDetail(record, f)
		return own
	})
}

func hasDetail(record *analyze.Record, f fixes.Fix) bool {
	if f.Kind == fixes.Test {
		return slices.ContainsFunc(record.Flakes.Tests, func(t *flakes.Test) bool {
			return string(t.ID) == f.Name && t.Evidence != nil
		})
	}
	return record.Detail != nil && slices.ContainsFunc(record.Detail.Profiles.Jobs, func(p *profile.Profile) bool {
		return p.Workflow == f.Workflow && p.Job == f.Name
	})
}

// detached copies a fix without the runs behind its harm, or the logs that its texts are parts of.
func detached(f fixes.Fix) fixes.Fix {
	f.Name = strings.Clone(f.Name)
	f.Workflow = strings.Clone(f.Workflow)
	f.Cause = strings.Clone(f.Cause)
	f.Harm = f.Harm.Figures()
	return f
}

// rankFixes lists what is broken now, and then the rest by harm.
// A shared cause stands for the entries that it explains.
func rankFixes(repos []Repo, shared []*Shared, present utc.Time) []Fix {
	type explanation struct {
		shared *Shared
		hits   []hit
	}
	byRepo := map[*Repo][]explanation{}
	for _, s := range shared {
		for repo, hits := range groupBy(s.hits, func(h hit) *Repo { return h.repo }) {
			byRepo[repo] = append(byRepo[repo], explanation{shared: s, hits: hits})
		}
	}
	var all []Fix
	folded := map[*Shared][]ownFix{}
	for i := range repos {
		explanations := byRepo[&repos[i]]
		for _, own := range repos[i].fixes {
			found := slices.IndexFunc(explanations, func(e explanation) bool {
				return own.isExplainedBy(e.shared, e.hits)
			})
			if found < 0 {
				all = append(all, own.Fix)
				continue
			}
			s := explanations[found].shared
			folded[s] = append(folded[s], own)
		}
	}
	for _, s := range shared {
		if s.isCurrent(present) || len(folded[s]) > 0 {
			all = append(all, s.fix(folded[s]))
		}
	}
	return collect.First(fixes.InOrder(all, func(f *Fix) *fixes.Fix { return &f.Fix }), fixesKept)
}

// isExplainedBy reports whether most of the entry's failures are among a shared cause's hits in its repository.
// A cause that the repository also has at other times keeps its own entry.
func (f *ownFix) isExplainedBy(s *Shared, hits []hit) bool {
	switch {
	case f.Kind == fixes.Runner:
		return s.Type == SharedRunner && s.Name == f.Name
	case f.Group != "":
		ofGroup := collect.Count(hits, func(h hit) bool { return h.cause != nil && h.cause.group == f.Group })
		return 2*ofGroup > f.groupJobs
	case f.Kind == fixes.Job && f.Recurrence != nil:
		job := history.JobKey{Workflow: f.Workflow, Name: f.Name}
		return 2*collect.Count(hits, func(h hit) bool { return h.job == job }) > f.Recurrence.Runs
	}
	return false
}

// fix is the entry of a shared cause, given those that it stands for.
func (s *Shared) fix(folded []ownFix) Fix {
	f := Fix{
		Fix: fixes.Fix{
			Kind:        fixes.Cause,
			Name:        s.Name,
			Cause:       s.Headline,
			Explanation: s.Explain(),
			Broken:      slices.ContainsFunc(folded, func(own ownFix) bool { return own.Broken }),
			Harm:        s.Harm,
		},
		Repos:     collect.Map(s.Repos, func(struck Struck) string { return struck.Repo }),
		Shared:    s.ID,
		CauseKind: s.Kind,
	}
	if s.Type == SharedRunner {
		f.Kind = fixes.Runner
	}
	return f
}

// Explain says in a sentence what it has done.
func (s *Shared) Explain() string {
	repos := words.Count(len(s.Repos), "repository")
	if e := s.Runner; e != nil {
		return fmt.Sprintf("Since %s, %d of %s of %s have failed on it, where other runners would have failed %.1f.",
			s.Spells[0].Since.Date(), e.Failed, words.Count(e.Commits, "commit"), repos, e.Expected)
	}
	when := "on " + s.Latest().Until.Date()
	if first := s.Spells[0].Since.Date(); first != s.Latest().Until.Date() {
		when = "between " + first + " and " + s.Latest().Until.Date()
	}
	return fmt.Sprintf("It failed %s in %s %s, of which %s passed on a re-run.",
		words.Count(s.Jobs, "job"), repos, when, words.Int(s.Recovered))
}
