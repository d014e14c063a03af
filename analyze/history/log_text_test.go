package history_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"almanac/analyze/history"
	"almanac/data"
	"almanac/internal/collect"
	"almanac/internal/utc"
)

// oneDay is a source that has the same rows on every day.
type oneDay struct {
	history.Source
	rows data.Rows
}

func (d *oneDay) Load(utc.Time, ...data.Table) (*data.Rows, error) { return &d.rows, nil }

func TestTheGuardLeavesOnlyWhatDecidesATimeout(t *testing.T) {
	const timeout = "A time limit was reached."
	const superseded = "Canceling since a higher priority waiting request"
	for _, c := range []struct {
		name     string
		note     string
		excerpt  string
		withhold bool
		want     []string
		logText  history.LogText
	}{
		{name: "no text", withhold: true, want: []string{}, logText: history.LogTextNone},
		{name: "allowed", note: "a", excerpt: "b", want: []string{"a", "b"}, logText: history.LogTextQuoted},
		{name: "withheld", note: "a", excerpt: "b", withhold: true, want: []string{""}},
		{
			name:     "a job's limit",
			note:     "The job on runner-x has exceeded the maximum execution time of 5 minutes",
			withhold: true,
			want:     []string{timeout},
		},
		{name: "a step's", excerpt: "##[error]The action 'x' has timed out", withhold: true, want: []string{timeout}},
		{name: "superseded", note: superseded + " for 'x' exists", withhold: true, want: []string{superseded}},
	} {
		t.Run(c.name, func(t *testing.T) {
			source := &oneDay{}
			if c.note != "" {
				source.rows.Annotations = []data.Annotation{{Message: c.note}}
			}
			if c.excerpt != "" {
				source.rows.Logs = []data.Log{{State: data.LogRead, Excerpt: c.excerpt}}
			}
			guard := &history.LogGuard{Source: source, Withhold: c.withhold}
			rows, err := guard.Load(0)
			if err != nil {
				t.Fatal(err)
			}
			texts := collect.Map(rows.Annotations, func(a data.Annotation) string { return a.Message })
			for _, log := range rows.Logs {
				texts = append(texts, log.Excerpt)
			}
			if diff := cmp.Diff(c.want, texts); diff != "" {
				t.Errorf("the texts (-want +got):\n%s", diff)
			}
			want := c.logText
			if want == "" {
				want = history.LogTextWithheld
			}
			if got := guard.LogText(); got != want {
				t.Errorf("got %s, want %s", got, want)
			}
		})
	}
}
