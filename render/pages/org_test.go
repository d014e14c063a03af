package pages

import (
	"strings"
	"testing"

	"almanac/analyze"
	"almanac/analyze/alert"
	"almanac/analyze/cost"
	"almanac/analyze/fixes"
	"almanac/analyze/org"
	"almanac/data"
	"almanac/render/doc"
	"almanac/render/internal/filled"
	"almanac/render/internal/golden"
)

func TestAnOrganisationsPageSaysWhatItShows(t *testing.T) {
	page := Org(filled.Org("x", true))
	for _, tile := range page.Tiles {
		if tile.Definition == "" {
			t.Errorf("the tile %q is not defined", tile.Label)
		}
	}
	addresses := ""
	for _, section := range page.Sections {
		addresses += page.Path + "#" + section.ID + "\n"
		if section.Note == "" {
			t.Errorf("%s has no note", section.ID)
		}
		for _, header := range orZero(section.Table).Headers {
			if !strings.HasSuffix(header.Definition, ".") {
				t.Errorf("%s defines %q as %q", section.ID, header.Heading, header.Definition)
			}
		}
	}
	// Links to these are published. The golden file may gain a line, and must never lose one.
	golden.Compare(t, "org-addresses.txt", addresses)
}

func TestARowSaysWhatIsNotKnownOfItsRepository(t *testing.T) {
	partial := &analyze.Headline{Health: analyze.Attention, Warnings: 2}
	someCost := &org.RepoCost{Amount: cost.Amount{BilledMinutes: 100, Dollars: new(0.6)}}
	l := newOrgLayout(&org.Record{Repos: []org.Repo{
		{
			State:    org.Attention,
			Headline: partial,
			Rules:    []alert.Rule{alert.RuntimeShift, alert.PullCostRise},
			Cost:     someCost,
		},
		{State: org.Unknown, Headline: &analyze.Headline{Complete: true}, Trouble: "GitHub answered 500."},
		{State: org.Unknown, Headline: &analyze.Headline{Unknowns: []string{"Nothing is harvested."}}},
		org.Unjudged(data.State{}, "It is damaged."),
		org.Unjudged(data.State{Turn: data.Turn{ActionsOff: true}}, "It has no history."),
	}})
	wantRows(t, l.reposSection(),
		row{
			"State": "[warn] attention (2 warnings: job became slower, PRs cost more; partly harvested)",
			"Cost":  "≥ $0.60 (100 min)",
		},
		row{"State": "[muted] unknown (the last harvest failed: GitHub answered 500.)", "Cost": "–"},
		row{"State": "[muted] unknown (Nothing is harvested.)", "Cost": "–"},
		row{"State": "[muted] unknown (It is damaged.)", "Cost": "–", "Default branch": "–", "Trend": "–"},
		row{"State": "Actions off", "Cost": "", "Default branch": "", "Trend": ""},
	)
}

func TestHowAnOrganisationStandsInASentence(t *testing.T) {
	tests := []struct {
		health analyze.Health
		states map[org.State]int
		want   string
	}{
		{health: analyze.Unknown, want: "There is no repository to report on."},
		{
			health: analyze.Unknown,
			states: map[org.State]int{org.Quiet: 2},
			want:   "No repository has a run in this window.",
		},
		{
			health: analyze.Unknown,
			states: map[org.State]int{org.Healthy: 2, org.Unknown: 1},
			want:   "No repository has an alert. It is not known how CI stands in 1 of 3 repositories.",
		},
		{
			health: analyze.Unknown,
			states: map[org.State]int{org.Unknown: 3},
			want:   "It is not known how CI stands in 3 of 3 repositories.",
		},
		{
			health: analyze.Healthy,
			states: map[org.State]int{org.Healthy: 2, org.ActionsOff: 1},
			want:   "CI is healthy wherever it runs: no limit is broken, and nothing warns.",
		},
	}
	for _, test := range tests {
		record := &org.Record{Headline: org.Headline{Health: test.health, States: test.states}}
		for _, count := range test.states {
			record.Repos = append(record.Repos, make([]org.Repo, count)...)
		}
		if got := DescribeOrg(record).Sentence; got != test.want {
			t.Errorf("got %q, want %q", got, test.want)
		}
	}
}

func TestATrendOfSomeRepositoriesDoesNotPassForThatOfAll(t *testing.T) {
	record := &org.Record{}
	record.Cost.Amount = cost.Amount{BilledMinutes: 1000, Dollars: new(6.0)}
	record.Cost.Complete = true
	record.Cost.TrendRepos = 2
	record.Cost.Trend = &cost.Trend{
		Previous:      cost.Amount{BilledMinutes: 50, Dollars: new(0.3)},
		Current:       cost.Amount{BilledMinutes: 100, Dollars: new(0.6)},
		MinutesChange: new(1.0),
		DollarsChange: new(1.0),
	}
	for _, tile := range filledTiles(newOrgLayout(record).costTiles()...) {
		if want := "up 100% in the 2 repositories with a known period before"; tile.Detail != want {
			t.Errorf("%s has %q, want %q", tile.Label, tile.Detail, want)
		}
	}
}

func TestACostThatIsUnknownSaysWhy(t *testing.T) {
	record := &org.Record{}
	record.Cost.Amount = cost.Amount{BilledMinutes: 1732, UnpricedMinutes: 28, Dollars: new(0.0)}
	record.Cost.Complete = true
	record.Cost.IfPrivate = new(10.22)
	l := newOrgLayout(record)
	if tile := l.costTiles()[0]; tile.Value != "unknown" || tile.Detail != "no price for 28 of 1,732 minutes" {
		t.Errorf("the tile has %q over %q", tile.Value, tile.Detail)
	}
	const want = "If every repository were private, the same minutes would cost at least $10.22."
	if note := l.costByRepoSection().Note; !strings.HasSuffix(note, want) {
		t.Errorf("the note is %q, want it to end in %q", note, want)
	}
}

func TestAFixLeadsIntoItsRepository(t *testing.T) {
	l := newOrgLayout(&org.Record{Repos: []org.Repo{{Name: "acme/api", Site: "repos/api/"}}})
	tests := []struct {
		fix       fixes.Fix
		hasDetail bool
		want      string
	}{
		{fix: fixes.Fix{Kind: fixes.Test, Name: "t"}, hasDetail: true, want: TestPath("t")},
		{fix: fixes.Fix{Kind: fixes.Test, Name: "t"}, want: "flakes.html#test-" + doc.Slug("t")},
		{fix: fixes.Fix{Kind: fixes.Job, Broken: true}, want: "verdicts.html#failing-jobs"},
		{fix: fixes.Fix{Kind: fixes.Cause, Group: "g"}, want: FailurePath("g")},
		{fix: fixes.Fix{Kind: fixes.Runner, Name: "r"}, want: "runtime.html#runner-" + doc.Slug("r")},
		{fix: fixes.Fix{Kind: fixes.Slowdown, Name: "j"}, want: "failures.html#to-fix"},
	}
	for _, test := range tests {
		got := l.fixLink(org.Fix{Fix: test.fix, Repos: []string{"acme/api"}, HasDetail: test.hasDetail})
		if want := "repos/api/" + test.want; got != want {
			t.Errorf("a %s leads to %q, want %q", test.fix.Kind, got, want)
		}
	}
}
