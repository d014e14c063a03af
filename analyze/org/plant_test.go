package org_test

import (
	"path"
	"testing"

	"github.com/google/go-cmp/cmp"

	"almanac/analyze"
	"almanac/analyze/history"
	"almanac/analyze/history/planted"
	"almanac/analyze/org"
	"almanac/data"
	"almanac/internal/collect"
	"almanac/internal/utc"
)

// now ends the window of every test, which is the 30 days from planted.Start.
const now = planted.Start + 30*utc.Day

var window = utc.Span{Since: planted.Start, Until: now}

func same[T any](t *testing.T, what string, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

// repo is the history of one of the organisation's repositories.
type repo struct {
	*planted.History
	t      *testing.T
	name   string
	filter history.Filter
}

// at is an hour of one of the window's days, which are counted from 0.
func at(day, hour utc.Time) utc.Time { return planted.Start + day*utc.Day + hour*utc.Hour }

func emptyRepo(t *testing.T, name string) *repo {
	return &repo{History: planted.New(t), t: t, name: name}
}

// newRepo has a green run on the window's first day, and another on its last.
func newRepo(t *testing.T, name string) *repo {
	r := emptyRepo(t, name)
	r.Add(data.Run{Created: at(0, 1)}, planted.Printing(""))
	r.Add(data.Run{Created: at(29, 23)}, planted.Printing(""))
	return r
}

// stumbles adds a run that fails with some output, and passes on a re-run.
func (r *repo) stumbles(output string, times ...utc.Time) *repo {
	for _, created := range times {
		r.Add(data.Run{Created: created}, planted.Printing(output), planted.Printing(""))
	}
	return r
}

func (r *repo) record() (*analyze.Record, data.State) {
	r.t.Helper()
	stored := r.Store()
	state := stored.State
	state.Name = "acme/" + r.name
	query := analyze.Query{Window: window, Now: now, Filter: r.filter}
	record, err := analyze.Build(stored, state, r.Config(""), query)
	if err != nil {
		r.t.Fatal(err)
	}
	return record, state
}

func (r *repo) summary() org.Repo { return org.Summarise(r.record()) }

func build(repos ...*repo) *org.Record { return buildOf(collect.Map(repos, (*repo).summary)...) }

func buildOf(summaries ...org.Repo) *org.Record {
	return org.Build(org.Query{Name: "acme", Version: "test", Now: now, Window: window}, summaries)
}

// found is the chief facts of a shared cause.
type found struct {
	Name    string
	Repos   []string
	Jobs    int
	Spells  int
	Ongoing bool
}

func sharedOf(record *org.Record) []found {
	var all []found
	for _, s := range record.Shared {
		repos := collect.Map(s.Repos, func(struck org.Struck) string { return path.Base(struck.Repo) })
		all = append(all, found{Name: s.Name, Repos: repos, Jobs: s.Jobs, Spells: len(s.Spells), Ongoing: s.Ongoing})
	}
	return all
}

// toFix is the chief facts of an entry of the list of what to fix.
type toFix struct {
	Name   string
	Repos  []string
	Broken bool
}

func fixesOf(record *org.Record) []toFix {
	return collect.Map(record.FixFirst, func(f org.Fix) toFix {
		return toFix{Name: f.Name, Repos: collect.Map(f.Repos, path.Base), Broken: f.Broken}
	})
}
