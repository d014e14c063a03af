package org_test

import (
	"bytes"
	"runtime"
	"slices"
	"strings"
	"testing"
	"weak"

	"almanac/analyze"
	"almanac/analyze/alert"
	"almanac/analyze/history"
	"almanac/analyze/history/planted"
	"almanac/analyze/org"
	"almanac/data"
	"almanac/internal/collect"
	"almanac/internal/utc"
)

func redRepo(t *testing.T, name string) *repo {
	r := newRepo(t, name)
	r.Add(data.Run{Created: at(29, 23) + 10*utc.Minute}, planted.Printing(planted.CompileError))
	return r
}

func partlyHarvested(t *testing.T, name string) *repo {
	r := newRepo(t, name)
	r.Add(data.Run{Created: at(29, 20)}, planted.Attempt{Unfetched: true})
	return r
}

func actionsOff(t *testing.T, name string) *repo {
	r := emptyRepo(t, name)
	r.State = data.State{Turn: data.Turn{At: now, ActionsOff: true}}
	return r
}

func everyKind(t *testing.T) []org.Repo {
	refused := newRepo(t, "refused")
	refused.State.Turn.Failure = "GitHub answered 500."
	repos := []*repo{
		actionsOff(t, "off"),
		emptyRepo(t, "idle"),
		newRepo(t, "fine"),
		refused,
		partlyHarvested(t, "behind"),
		redRepo(t, "red"),
	}
	return append(collect.Map(repos, (*repo).summary), org.Unjudged(data.State{Name: "acme/damaged"}, "It is damaged."))
}

func TestRepositoriesAreListedWorstFirst(t *testing.T) {
	type row struct {
		Name    string
		State   org.State
		Site    string
		Trouble string
	}
	record := buildOf(everyKind(t)...)

	same(t, "the rows", []row{
		{Name: "acme/red", State: org.Attention, Site: "repos/red/"},
		{Name: "acme/behind", State: org.Unknown, Site: "repos/behind/"},
		{Name: "acme/refused", State: org.Unknown, Site: "repos/refused/", Trouble: "GitHub answered 500."},
		{Name: "acme/damaged", State: org.Unknown},
		{Name: "acme/fine", State: org.Healthy, Site: "repos/fine/"},
		{Name: "acme/idle", State: org.Quiet, Site: "repos/idle/"},
		{Name: "acme/off", State: org.ActionsOff, Site: "repos/off/", Trouble: "Actions is turned off."},
	}, collect.Map(record.Repos, func(r org.Repo) row {
		return row{Name: r.Name, State: r.State, Site: r.Site, Trouble: r.Trouble}
	}))
	same(t, "the red branches", 1, record.Headline.RedBranches)
	same(t, "the repositories that are partly harvested", []string{"acme/behind"}, record.Coverage.Partial)
	same(t, "those with no figures", []string{"acme/damaged"}, record.Coverage.Unjudged)
}

func TestTheWholeIsKnownOnlyIfEveryPartIs(t *testing.T) {
	tests := map[string]struct {
		other    org.Repo
		health   analyze.Health
		complete bool
	}{
		"quiet":            {other: emptyRepo(t, "b").summary(), health: analyze.Healthy, complete: true},
		"Actions off":      {other: actionsOff(t, "b").summary(), health: analyze.Healthy, complete: true},
		"red":              {other: redRepo(t, "b").summary(), health: analyze.Attention, complete: true},
		"partly harvested": {other: partlyHarvested(t, "b").summary(), health: analyze.Unknown},
		"not judged":       {other: org.Unjudged(data.State{Name: "acme/b"}, "Why."), health: analyze.Unknown},
	}
	fine := newRepo(t, "a").summary()
	for name, test := range tests {
		record := buildOf(fine, test.other)
		same(t, name+": the health", test.health, record.Headline.Health)
		same(t, name+": whether the runs are complete", test.complete, record.Coverage.Complete)
		same(t, name+": whether the cost is", test.complete, record.Cost.Complete)
	}
}

func TestCostsAndRatesAreAddedUp(t *testing.T) {
	plant := func(name string, visibility data.Visibility, conclusions ...string) *repo {
		r := emptyRepo(t, name)
		r.State.Visibility = visibility
		for i, conclusion := range conclusions {
			job := planted.Job{Name: "test", Labels: "ubuntu-latest", Seconds: 61, Conclusion: conclusion}
			run := data.Run{Created: at(20, utc.Time(i)), Event: history.PullRequest, Branch: "change"}
			r.Add(run, planted.Attempt{Conclusion: conclusion, Jobs: []planted.Job{job}})
		}
		return r
	}
	record := build(
		plant("open", data.VisibilityPublic, data.Success, data.Success, data.Failure),
		plant("closed", data.VisibilityPrivate, data.Success),
	)

	same(t, "the billed minutes", 8, record.Cost.BilledMinutes)
	same(t, "the dollars", 0.012, *record.Cost.Dollars)
	dearestFirst := collect.Map(record.Cost.ByRepo, func(c org.RepoCost) string { return c.Repo })
	same(t, "the repositories", []string{"acme/closed", "acme/open"}, dearestFirst)
	same(t, "the commits", 4, record.Headline.PullRate.N)
	same(t, "the share that was green", 0.75, *record.Headline.PullRate.Value)
}

func TestARepositoryWithoutPullRequestsHasTheRateOfItsPushes(t *testing.T) {
	first := newRepo(t, "a").stumbles(planted.DiskFull, at(3, 0), at(4, 0)).summary().FirstAttempt

	same(t, "the event", history.Push, first.Event)
	same(t, "the rate", 0.5, *first.Rate.Value)
}

func TestWhatBeganAndEndedSinceYesterday(t *testing.T) {
	mended := newRepo(t, "mended")
	mended.Add(data.Run{Created: at(27, 0)}, planted.Printing(planted.CompileError))
	changes := build(mended, redRepo(t, "red")).Changes

	describe := func(news org.News) string { return news.Repo + " " + string(news.Rule) }
	red := " " + string(alert.DefaultBranchRed)
	same(t, "what began", []string{"acme/red" + red}, collect.Map(changes.New, describe))
	same(t, "what ended", []string{"acme/mended" + red}, collect.Map(changes.Resolved, describe))
	same(t, "the alerts that began", 1, org.CountAlerts(changes.New))
}

func asJSON(t *testing.T, value any) string {
	t.Helper()
	var out bytes.Buffer
	if err := analyze.WriteJSON(&out, value, true); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestTheRecordDependsOnlyOnTheRepositoriesThatItIsGiven(t *testing.T) {
	summaries := everyKind(t)
	for _, name := range []string{"a", "b", "sealed"} {
		r := rackedRepo(t, name).failsOn(25, 27, 28).stumbles(planted.Unreachable, at(26, 1))
		summaries = append(summaries, r.summary())
	}
	public := summaries[:len(summaries)-1]
	before := asJSON(t, buildOf(public...))
	same(t, "whether all names the last", true, strings.Contains(asJSON(t, buildOf(summaries...)), "sealed"))

	slices.Reverse(public)
	same(t, "the record without it, in another order", before, asJSON(t, buildOf(public...)))
	same(t, "whether that names it", false, strings.Contains(before, "sealed"))
}

func TestASummaryLetsItsRecordGo(t *testing.T) {
	record, state := rackedRepo(t, "a").failsOn(24, 25, 26, 27, 28, 29).record()
	summary := org.Summarise(record, state)
	same(t, "its headline", asJSON(t, record.Headline), asJSON(t, summary.Headline))
	toRecord := weak.Make(record)
	toRun := weak.Make(record.Failures.Groups[0].Failures()[0].Run)

	runtime.GC()
	same(t, "whether the record is kept", false, toRecord.Value() != nil)
	same(t, "whether its runs are", false, toRun.Value() != nil)
	runtime.KeepAlive(summary)
}

func TestAFilterIsToldAndMakesNoRepositoryQuiet(t *testing.T) {
	r := newRepo(t, "a")
	r.filter = history.Filter{Events: []string{history.Schedule}}
	record := build(r)

	same(t, "the filter", r.filter, record.Filter)
	same(t, "the runs that it leaves out", 2, record.Coverage.RunsFiltered)
	same(t, "the state", org.Healthy, record.Repos[0].State)
}
