package pages

import (
	"testing"

	"almanac/analyze"
	"almanac/analyze/alert"
	"almanac/analyze/stats"
	"almanac/analyze/verdict"
	"almanac/render/doc"
)

func TestHealthIsTheHeadlines(t *testing.T) {
	tests := []struct {
		name     string
		headline analyze.Headline
		want     HealthText
	}{
		{
			name:     "healthy",
			headline: analyze.Headline{Health: analyze.Healthy},
			want: HealthText{
				Word:     "healthy",
				Sentence: "CI is healthy: no limit is broken, and nothing warns.",
				Tone:     doc.Good,
			},
		},
		{
			name:     "unknown, although the window is complete and has no alert",
			headline: analyze.Headline{Health: analyze.Unknown, Complete: true, Unknowns: []string{"Nothing passed."}},
			want: HealthText{
				Word:     "unknown",
				Sentence: "It is not known how CI stands. Nothing passed.",
				Tone:     doc.Muted,
			},
		},
		{
			name:     "a warning",
			headline: analyze.Headline{Health: analyze.Attention, Warnings: 1},
			want: HealthText{
				Word:     "attention",
				Sentence: "CI needs attention: there is 1 warning.",
				Tone:     doc.Warn,
			},
		},
		{
			name:     "everything",
			headline: analyze.Headline{Health: analyze.Attention, Errors: 1, Warnings: 2, DefaultBranch: verdict.Red},
			want: HealthText{
				Word:     "attention",
				Sentence: "CI needs attention: the default branch is red, 1 limit is broken and there are 2 warnings.",
				Tone:     doc.Bad,
			},
		},
		{
			name:     "a night that kept no health, and had only red runs",
			headline: analyze.Headline{Complete: true, Runs: verdict.Colours{Total: 31, Red: 31}},
			want:     HealthText{Word: "unknown", Sentence: "It is not known how CI stands.", Tone: doc.Muted},
		},
	}
	for _, test := range tests {
		if got := DescribeHealth(&test.headline); got != test.want {
			t.Errorf("%s: got %+v, want %+v", test.name, got, test.want)
		}
	}
}

func TestWhatIsUnknownIsSaidBesideAnAlert(t *testing.T) {
	headline := &analyze.Headline{Health: analyze.Attention, Unknowns: []string{"9 runs are still to fetch."}}
	wantRows(t, unknownsSection(headline), row{"Not known": "[muted] 9 runs are still to fetch."})
}

func TestBadges(t *testing.T) {
	half := stats.Rate(5, 10)
	tests := []struct {
		name      string
		badge     string
		headline  analyze.Headline
		rule      alert.Rule
		wantValue string
		wantTone  doc.Tone
	}{
		{name: "a branch that was never pushed to", badge: "default-branch", wantValue: "no data"},
		{
			name:      "a branch whose present is not known",
			badge:     "default-branch",
			headline:  analyze.Headline{RedSeconds: new(0.0)},
			wantValue: "unknown",
			wantTone:  doc.Muted,
		},
		{
			name:      "a red branch",
			badge:     "default-branch",
			headline:  analyze.Headline{DefaultBranch: verdict.Red, RedSeconds: new(0.0)},
			wantValue: "red",
			wantTone:  doc.Bad,
		},
		{
			name:      "a rate with an alert",
			badge:     "pr-green",
			headline:  analyze.Headline{PullRate: half, Warnings: 1},
			rule:      alert.PullsNotGreenAtOnce,
			wantValue: "50.0%",
			wantTone:  doc.Warn,
		},
		{
			name:      "a rate with none",
			badge:     "pr-green",
			headline:  analyze.Headline{PullRate: half, Complete: true},
			wantValue: "50.0%",
			wantTone:  doc.Good,
		},
		{
			name:      "a rate of part of the window",
			badge:     "pr-green",
			headline:  analyze.Headline{PullRate: half},
			wantValue: "50.0%",
		},
		{
			name:      "no flaky test in part of the window",
			badge:     "flaky-tests",
			headline:  analyze.Headline{TestRate: half},
			wantValue: "0",
		},
		{
			name:      "job-runs that would have gated before a resize",
			badge:     "headroom",
			headline:  analyze.Headline{Banded: 3, WithinBand: 1, WouldGate: 2},
			wantValue: "1 of 3",
		},
		{
			name:      "job-runs that still would",
			badge:     "headroom",
			headline:  analyze.Headline{Banded: 3, WithinBand: 1, WouldGate: 2, Errors: 1},
			rule:      alert.HeadroomOversubscribed,
			wantValue: "1 of 3",
			wantTone:  doc.Bad,
		},
	}
	for _, test := range tests {
		record := &analyze.Record{Headline: test.headline}
		if test.rule != "" {
			record.Alerts.Raise(alert.Alert{Rule: test.rule})
		}
		badges := map[string]doc.Badge{}
		for _, badge := range Badges(record) {
			badges[badge.Name] = badge
		}
		if got := badges[test.badge]; got.Value != test.wantValue || got.Tone != test.wantTone {
			t.Errorf("%s: got %+v, want %q with the tone %q", test.name, got, test.wantValue, test.wantTone)
		}
	}
}
