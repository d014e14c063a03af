// Package org judges the repositories of an organisation together: how each stands, what to fix first among all,
// what fails several at once, and what it all costs. docs/organisation.md defines the figures.
//
// Summarise keeps the little that this needs of one repository's record, so that the record can be dropped at once.
// Build then makes the organisation's record from the summaries.
package org

import (
	"math"
	"slices"

	"almanac/analyze"
	"almanac/analyze/history"
	"almanac/analyze/stats"
	"almanac/internal/collect"
	"almanac/internal/utc"
)

// Query is what an organisation's report is asked for.
type Query struct {
	Name    string
	Version string
	Now     utc.Time
	Window  utc.Span
}

// Record holds every figure of an organisation's page. It has no configuration, as that can name a repository which
// the page must not.
type Record struct {
	RecordVersion int      `json:"record_version"`
	Version       string   `json:"almanac_version"`
	Org           string   `json:"org"`
	Synthetic     bool     `json:"synthetic"`
	Generated     utc.Time `json:"generated_at"`
	Window        utc.Span `json:"window"`
	// Present is the moment that states and alerts are about.
	Present utc.Time `json:"present"`
	// Filter is the one that the repositories were judged with, and Trial is set if their constants were changed.
	Filter history.Filter `json:"filter"`
	Trial  bool           `json:"trial"`

	Headline Headline `json:"headline"`
	Coverage Coverage `json:"coverage"`
	Repos    []Repo   `json:"repos"` // worst first
	// FixFirst is what is broken now, and then the rest by harm. A shared cause is in it once.
	FixFirst []Fix `json:"fix_first"`
	// Shared is what has failed several repositories at once, the latest first.
	Shared  []*Shared `json:"shared_causes"`
	Changes Changes   `json:"changes"`
	Cost    Cost      `json:"cost"`
}

// Headline counts the repositories by how they stand, and adds up their figures.
type Headline struct {
	Health analyze.Health `json:"health"`
	// States counts the repositories in each state that some are in.
	States      map[State]int `json:"states"`
	RedBranches int           `json:"red_default_branches"`
	// KnownBranches counts the default branches that are known to be red or green.
	KnownBranches int `json:"known_default_branches"`
	Errors        int `json:"errors"`
	Warnings      int `json:"warnings"`
	Runs          int `json:"runs"`
	// PullRate is the share of all pull requests' commits that were green at the first attempt.
	PullRate stats.Estimate `json:"pull_request_rate"`
}

// Coverage says which repositories the totals lack, wholly or in part.
type Coverage struct {
	Complete bool `json:"complete"`
	// Harvested is the newest harvest of any repository.
	Harvested utc.Time `json:"harvested_until"`
	Partial   []string `json:"partial"`  // part of their window is not harvested
	Unjudged  []string `json:"unjudged"` // they have no figures
	// LogsWithheld names those that were judged without the text of their logs, and so share no cause but a runner.
	LogsWithheld []string `json:"logs_withheld"`
	// RunsUnselected and RunsFiltered are in no other figure, as in a repository's coverage.
	RunsUnselected int `json:"runs_unselected"`
	RunsFiltered   int `json:"runs_filtered"`
}

// Build computes the record of some repositories, in any order. It does not change them, so the same summaries can
// also serve a record of fewer.
func Build(q Query, repos []Repo) *Record {
	repos = slices.Clone(repos)
	slices.SortFunc(repos, worstFirst)
	r := &Record{
		RecordVersion: analyze.RecordVersion,
		Version:       q.Version,
		Org:           q.Name,
		Synthetic:     slices.ContainsFunc(repos, func(repo Repo) bool { return repo.synthetic }),
		Generated:     q.Now,
		Window:        q.Window,
		Present:       min(q.Window.Until, q.Now),
		Headline:      headlineOf(repos),
		Coverage:      coverageOf(repos),
		Repos:         repos,
		Cost:          costOf(repos),
	}
	for _, repo := range repos {
		r.Trial = r.Trial || repo.terms.trial
		if repo.terms.filter.Any() {
			r.Filter = repo.terms.filter
		}
	}
	r.Shared = findShared(repos, r.Present)
	r.FixFirst = rankFixes(repos, r.Shared, r.Present)
	r.Changes = changesOf(repos, r.Shared, r.Present)
	return r
}

func headlineOf(repos []Repo) Headline {
	h := Headline{States: map[State]int{}}
	var pulls stats.Tally
	for _, repo := range repos {
		h.States[repo.State]++
		if repo.Headline == nil {
			continue
		}
		h.Errors += repo.Headline.Errors
		h.Warnings += repo.Headline.Warnings
		h.Runs += repo.Headline.Runs.Total
		pulls = pulls.Plus(tallyOf(repo.Headline.PullRate))
		if repo.Headline.DefaultBranch != "" {
			h.KnownBranches++
		}
		if repo.IsRed() {
			h.RedBranches++
		}
	}
	h.PullRate = stats.Rate(pulls.Events, pulls.Trials)
	switch {
	case h.States[Attention] > 0:
		h.Health = analyze.Attention
	case h.States[Unknown] > 0 || h.States[Healthy] == 0:
		h.Health = analyze.Unknown
	default:
		h.Health = analyze.Healthy
	}
	return h
}

// tallyOf gives back the counts that a rate was made from.
func tallyOf(rate stats.Estimate) stats.Tally {
	if rate.N == 0 {
		return stats.Tally{}
	}
	return stats.Tally{Events: int(math.Round(*rate.Value * float64(rate.N))), Trials: rate.N}
}

func coverageOf(repos []Repo) Coverage {
	namesOf := func(match func(Repo) bool) []string {
		return collect.Distinct(collect.Map(collect.Filter(repos, match), func(repo Repo) string { return repo.Name }))
	}
	c := Coverage{
		Partial:      namesOf(func(repo Repo) bool { return repo.Headline != nil && repo.IsLacking() }),
		Unjudged:     namesOf(func(repo Repo) bool { return repo.Headline == nil && repo.IsLacking() }),
		LogsWithheld: namesOf(func(repo Repo) bool { return repo.terms.logsWithheld }),
	}
	c.Complete = len(c.Partial)+len(c.Unjudged) == 0
	for _, repo := range repos {
		c.Harvested = max(c.Harvested, repo.Harvested)
		c.RunsUnselected += repo.terms.runsUnselected
		c.RunsFiltered += repo.terms.runsFiltered
	}
	return c
}
