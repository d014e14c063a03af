package terminal_test

import (
	"strings"
	"testing"

	"almanac/analyze"
	"almanac/analyze/cost"
	"almanac/render/terminal"
)

func TestStatusGivesTheBillAndTheLargestSaving(t *testing.T) {
	trend := &cost.Trend{MinutesChange: new(-0.1), DollarsChange: new(0.25)}
	slim := cost.Saving{Workflow: "ci.yml", Title: "Use less", Amount: cost.Amount{Dollars: new(2.0)}}
	tests := []struct {
		brief cost.Brief
		want  string
	}{
		{
			brief: cost.Brief{
				Amount:     cost.Amount{BilledMinutes: 900, Dollars: new(5.0), UnpricedMinutes: 7},
				Complete:   true,
				PricesAsOf: "2026-01-01",
				Trend:      trend,
				Savings:    []cost.Saving{slim},
			},
			want: "Cost: $5.00 for 900 billed minutes, up 25%; 7 minutes with no known price " +
				"(list prices of 2026-01-01, before included minutes).\nLargest saving, in ci.yml: Use less ($2.00).\n",
		},
		{
			brief: cost.Brief{Amount: cost.Amount{BilledMinutes: 900, Dollars: new(0.0)}, Complete: true, Trend: trend},
			want:  "Cost: 900 billed minutes, down 10%; GitHub charges for none.\n",
		},
		{
			brief: cost.Brief{Amount: cost.Amount{BilledMinutes: 900, UnpricedMinutes: 900}},
			want:  "Cost: at least 900 billed minutes; no price is known.\n",
		},
	}
	for _, test := range tests {
		if got := terminal.Status(analyze.Status{Cost: test.brief}); !strings.Contains(got, test.want) {
			t.Errorf("the status lacks %q:\n%s", test.want, got)
		}
	}
}
