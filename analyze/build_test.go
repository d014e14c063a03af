package analyze_test

import (
	"bytes"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"almanac/analyze"
	"almanac/analyze/alert"
	"almanac/analyze/history"
	"almanac/analyze/history/planted"
	"almanac/data"
	"almanac/internal/utc"
)

func same[T any](t *testing.T, what string, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func ask(t *testing.T, h *planted.History, configuration string, q analyze.Query) *analyze.Record {
	t.Helper()
	repo := h.Store()
	record, err := analyze.Build(repo, repo.State, h.Config(configuration), q)
	if err != nil {
		t.Fatal(err)
	}
	return record
}

func report(t *testing.T, h *planted.History, configuration string) *analyze.Record {
	t.Helper()
	return ask(t, h, configuration, analyze.Query{Window: h.Window(), Now: h.Window().Until})
}

func rulesOf(alerts alert.List) []alert.Rule {
	var rules []alert.Rule
	for _, a := range alerts {
		rules = append(rules, a.Rule)
	}
	return rules
}

func TestAHarvestThatFallsBehindSaysSo(t *testing.T) {
	for shortFor, want := range map[utc.Time]bool{utc.Hour: false, 2 * utc.Day: true} {
		h := planted.New(t).Tell("p p")
		h.Add(data.Run{}, planted.Attempt{Unfetched: true})
		h.State.ShortSince = h.Window().Until - shortFor

		unknowns := strings.Join(report(t, h, "").Headline.Unknowns, " ")

		same(t, unknowns, want, strings.Contains(unknowns, "falling behind"))
	}
}

func TestHealth(t *testing.T) {
	cancelled := planted.New(t)
	cancelled.Add(data.Run{Event: history.PullRequest}, planted.Attempt{Conclusion: data.Cancelled})
	behind := planted.New(t).Tell("p p")
	behind.Add(data.Run{}, planted.Attempt{Unfetched: true})
	stale := planted.New(t).Tell("p p")
	stale.State.Harvested = stale.Now + utc.Hour
	stale.State.Listed = utc.Spans{{Since: planted.Start - history.Week, Until: stale.State.Harvested}}
	stale.Wait(2 * utc.Day)
	for name, c := range map[string]struct {
		history *planted.History
		want    analyze.Health
	}{
		"green":              {history: planted.New(t).Tell("p p"), want: analyze.Healthy},
		"mended":             {history: planted.New(t).Tell("p f f f p"), want: analyze.Healthy},
		"red":                {history: planted.New(t).Tell("p f"), want: analyze.Attention},
		"never green":        {history: planted.New(t).Tell("night:f*31"), want: analyze.Attention},
		"no runs":            {history: planted.New(t), want: analyze.Unknown},
		"only cancellations": {history: cancelled, want: analyze.Unknown},
		"a harvest behind":   {history: behind, want: analyze.Unknown},
		"a stale store":      {history: stale, want: analyze.Unknown},
	} {
		headline := report(t, c.history, "").Headline
		same(t, name, c.want, headline.Health)
		if c.want == analyze.Unknown && len(headline.Unknowns) == 0 {
			t.Errorf("%s: it does not say what is unknown", name)
		}
	}
}

func TestAnOldNightGetsAHealth(t *testing.T) {
	neverGreen := analyze.Headline{Complete: true}
	green := neverGreen
	green.Runs.Green = 1
	warned := green
	warned.Warnings = 1
	for want, headline := range map[analyze.Health]analyze.Headline{
		analyze.Unknown:   neverGreen,
		analyze.Healthy:   green,
		analyze.Attention: warned,
	} {
		headline.FillHealth()
		same(t, "health", want, headline.Health)
	}
}

func TestChangesAreOfTheLastDay(t *testing.T) {
	r := report(t, planted.New(t).Tell("p night:f*2 pr:p*30 night:p f"), "")
	same(t, "new", []alert.Rule{alert.DefaultBranchRed}, rulesOf(r.Changes.New))
	same(t, "resolved", []alert.Rule{alert.ScheduledFailing}, rulesOf(r.Changes.Resolved))
}

func TestAlertsDependOnNeitherTheWindowNorAFilter(t *testing.T) {
	h := planted.New(t)
	h.Pace = utc.Day
	h.Tell("p y p y p y f f f")
	now := h.Window().Until
	want := report(t, h, "").Alerts
	same(t, "rules", []alert.Rule{alert.TestBreach, alert.DefaultBranchRed, alert.TestBroken}, rulesOf(want))
	for name, q := range map[string]analyze.Query{
		"one day":       {Window: history.Ending(now, utc.Day)},
		"a future end":  {Window: utc.Span{Since: planted.Start, Until: now + 20*utc.Day}},
		"another event": {Window: h.Window(), Filter: history.Filter{Events: []string{history.Schedule}}},
	} {
		q.Now = now
		same(t, name, want, ask(t, h, "", q).Alerts)
	}
}

func TestANightAnnouncesEachProblemOnce(t *testing.T) {
	h := planted.New(t)
	var nights []analyze.Night
	for _, step := range []struct {
		story string
		blind bool // the night could not tell, and had no alert
		want  int
	}{
		{story: "p f", want: 1},
		{story: "f"},
		{story: "pr:p", blind: true},
		{story: "pr:p"},
		{story: "p f", want: 1},
		{story: "p"},
		{story: "pr:p*9 -"},
	} {
		record := report(t, h.Tell(step.story), "[flakes]\nstreaks = 9\nbroken_after = 9")
		if step.blind {
			record.Alerts = nil
		}
		nights = append(nights, record.Night(nights))
		same(t, "new alerts after "+step.story, step.want, len(nights[len(nights)-1].New))
	}
}

func TestANightAnnouncesMoreThanItLists(t *testing.T) {
	record := &analyze.Record{}
	for i := range 100 {
		record.Alerts.Raise(alert.Alert{Rule: alert.TestBroken, Subject: string(rune('a' + i))})
	}
	same(t, "new alerts", 100, len(record.Night(nil).New))
}

func TestComparisonGoesCohortByCohort(t *testing.T) {
	h := planted.New(t)
	for i := range 40 {
		battery := planted.Job{Name: "battery", Seconds: 100 + 50*(i/20) + i%3}
		routedAround := []planted.Job{{Name: "battery", Conclusion: data.Skipped}, {Name: "lint", Seconds: 10}}
		h.Add(data.Run{Event: history.PullRequest, Pull: int32(i + 1)}, planted.Attempt{Jobs: []planted.Job{battery}})
		h.Add(data.Run{Event: history.PullRequest}, planted.Attempt{Jobs: routedAround})
		h.Merge(int32(i + 1))
	}
	const configuration = "[flakes]\nfull_jobs = ['battery']\n[[budget]]\njob = 'battery'\np90 = '1h'"
	firstHalf := utc.Span{Since: planted.Start, Until: planted.Start + 60*utc.Hour}
	secondHalf := utc.Span{Since: firstHalf.Until + utc.Second, Until: h.Now}
	for _, baseline := range []*utc.Span{nil, &firstHalf} {
		got := map[string]analyze.Direction{}
		q := analyze.Query{Window: secondHalf, Baseline: baseline, Now: h.Now}
		for _, row := range ask(t, h, configuration, q).Comparison.Rows {
			if row.Unit == analyze.Seconds {
				got[row.Figure+", "+row.Cohort] = row.Verdict
			}
		}
		same(t, "changes", map[string]analyze.Direction{
			"Median time of ci.yml, pull_request (fast)":               analyze.Unclear,
			"Median time of ci.yml, pull_request (full)":               analyze.Worse,
			"Median slowest of battery in ci.yml, pull_request (full)": analyze.Worse,
			"Mean runner time, merged pull requests":                   analyze.Worse,
		}, got)
	}
}

func TestATrialListsWhatDiffers(t *testing.T) {
	h := planted.New(t).Tell("y y p p")
	tried := report(t, h, "[flakes]\ntarget = 0.995")
	tried.NoteTrial([]string{"flakes.target=0.995"}, report(t, h, ""))
	same(t, "differences", []analyze.Difference{
		{Kind: "alert test-breach", Subject: "t", Configured: "none", Tried: "error"},
		{Kind: "test target", Subject: "t", Configured: "undecided", Tried: "breach"},
	}, tried.Trial.Differences)
}

func TestTheSameInputGivesTheSameBytes(t *testing.T) {
	h := planted.New(t).Tell("p y pr:fp queue:f fork:y night:f f f f")
	var first, second bytes.Buffer
	for _, into := range []*bytes.Buffer{&first, &second} {
		if err := analyze.WriteJSON(into, report(t, h, ""), true); err != nil {
			t.Fatal(err)
		}
	}
	same(t, "the record", first.String(), second.String())
}
