package pages

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"almanac/analyze/cost"
	"almanac/data"
)

func costLayout(c cost.Cost) layout {
	record := quietRecord()
	record.Cost = c
	record.Cost.PricesAsOf = "2026-01-01"
	return newLayout(record)
}

func TestTheCostPageSaysWhatIsKnownOfTheBill(t *testing.T) {
	const listPrices = " Dollars are at GitHub's list prices of 2026-01-01, " +
		"and a plan's included minutes are not taken off."
	free := cost.Amount{BilledMinutes: 1000, Dollars: new(0.0)}
	tests := []struct {
		name         string
		cost         cost.Cost
		lead         string
		tile         string
		overviewTile string
	}{
		{
			name:         "private",
			cost:         cost.Cost{Amount: cost.Amount{BilledMinutes: 1000, Dollars: new(6.0)}, Complete: true},
			lead:         "Jobs took 1,000 billed minutes, and cost $6.00." + listPrices,
			tile:         "$6.00",
			overviewTile: "$6.00",
		},
		{
			name:         "partly harvested",
			cost:         cost.Cost{Amount: cost.Amount{BilledMinutes: 1000, Dollars: new(6.0)}},
			lead:         "Jobs took at least 1,000 billed minutes, and cost at least $6.00." + listPrices,
			tile:         "≥ $6.00",
			overviewTile: "≥ $6.00",
		},
		{
			name: "partly priced",
			cost: cost.Cost{
				Amount:   cost.Amount{BilledMinutes: 1000, Dollars: new(6.0), UnpricedMinutes: 40},
				Complete: true,
				Unpriced: []string{"big-iron"},
			},
			lead: "Jobs took 1,000 billed minutes, and cost at least $6.00. " +
				"No price is known for 40 of them (big-iron): set one under [cost.prices]." + listPrices,
			tile:         "≥ $6.00",
			overviewTile: "≥ $6.00",
		},
		{
			name: "public",
			cost: cost.Cost{Amount: free, Complete: true, Visibility: data.VisibilityPublic, IfPrivate: new(6.0)},
			lead: "Jobs took 1,000 billed minutes, and cost nothing: " +
				"standard runners are free in a public repository." + listPrices,
			tile: "$0",
		},
		{
			name: "self-hosted",
			cost: cost.Cost{Amount: free, Complete: true},
			lead: "Jobs took 1,000 billed minutes, all on runners that cost nothing.",
			tile: "$0",
		},
		{
			name: "free where it is priced",
			cost: cost.Cost{
				Amount:   cost.Amount{BilledMinutes: 1000, Dollars: new(0.0), UnpricedMinutes: 900},
				Complete: true,
				Unpriced: []string{""},
			},
			lead: "Jobs took 1,000 billed minutes. " +
				"No price is known for 900 of them (no labels): set one under [cost.prices].",
			tile: "unknown",
		},
		{
			name: "of unknown visibility",
			cost: cost.Cost{
				Amount:    cost.Amount{BilledMinutes: 1000, UnpricedMinutes: 1000},
				Complete:  true,
				IfPrivate: new(6.0),
				Unpriced:  []string{"ubuntu-latest"},
				ByLabels:  []cost.Labels{{Rates: []cost.Rate{{Basis: cost.UnknownVisibility}}}},
			},
			lead: "Jobs took 1,000 billed minutes. No price is known for them (ubuntu-latest): " +
				"the next harvest finds out whether the repository is public." + listPrices,
			tile: "unknown",
		},
	}
	for _, test := range tests {
		l := costLayout(test.cost)
		page := l.costPage()
		got := []string{page.Lead, page.Tiles[0].Value, l.overviewCostTile().Value}
		if diff := cmp.Diff([]string{test.lead, test.tile, test.overviewTile}, got); diff != "" {
			t.Errorf("%s: the lead, the tile and the overview's tile:\n%s", test.name, diff)
		}
	}
}

func TestARunnersRowGivesEachOfItsPrices(t *testing.T) {
	l := costLayout(cost.Cost{
		Amount: cost.Amount{BilledMinutes: 200, Dollars: new(0.6), UnpricedMinutes: 50},
		ByLabels: []cost.Labels{
			{
				Labels: "ubuntu-latest",
				Amount: cost.Amount{BilledMinutes: 150, Dollars: new(0.6)},
				Rates: []cost.Rate{
					{Basis: cost.ListPrice, PerMinute: new(0.006), BilledMinutes: 100},
					{Basis: cost.Waived, PerMinute: new(0.0), BilledMinutes: 50},
				},
			},
			{
				Labels: "big,linux",
				Amount: cost.Amount{BilledMinutes: 50, UnpricedMinutes: 50},
				Rates:  []cost.Rate{{Basis: cost.UnknownLabel, BilledMinutes: 50}},
			},
		},
	})
	wantRows(
		t,
		l.costByLabelsSection(),
		row{"Price": "$0.006 a minute, list price (100 min); free: Dependabot or Pages (50 min)", "Cost": "$0.60"},
		row{
			"Runner":         "big, linux",
			"Price":          "unknown: not a label of GitHub's",
			"Cost":           "–",
			"Of all minutes": "25.0%",
		},
	)
}

func TestOverlappingSavingsSayWhatTheyAreWorthTogether(t *testing.T) {
	minutes := func(n int) cost.Amount { return cost.Amount{BilledMinutes: n, Dollars: new(0.0)} }
	l := costLayout(cost.Cost{
		Savings: []cost.Saving{
			{Title: "Build once", Workflow: "ci.yml", Amount: minutes(400), Overlaps: true, Remedy: "Narrow it."},
			{Title: "Stop", Workflow: "ci.yml", Job: "test", Amount: minutes(300), Overlaps: true, YAML: "a:\n  b: 1"},
		},
		Saveable: minutes(410),
	})
	section := l.savingsSection()
	wantRows(t, section,
		row{"Saving": "Build once (ci.yml)", "Minutes": "400 (overlaps)", "Evidence": " (Narrow it.)"},
		row{"Saving": "Stop (ci.yml, job test)"},
	)
	if !strings.HasSuffix(section.Note, "together they save 410 min.") {
		t.Errorf("the note is %q", section.Note)
	}
	remedies := l.remedySections()
	if link := section.Table.Rows[1].Cells[0].Link; len(remedies) != 1 || link != CostPath+"#"+remedies[0].ID {
		t.Errorf("the saving links to %q, and the remedies are %v", link, remedies)
	}
}
