package gate

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"almanac/internal/config"
)

// listing reads jobs that are written as "name=conclusion,name=conclusion".
func listing(text string) []Job {
	var rows []Job
	for row := range strings.SplitSeq(text, ",") {
		name, conclusion, _ := strings.Cut(row, "=")
		rows = append(rows, Job{Name: name, Conclusion: conclusion})
	}
	return rows
}

func TestJudgeNeeds(t *testing.T) {
	routed := Selection{Routed: map[string]bool{"lint": true, "unit": true, "docs": false}, AlwaysOn: []string{"lint"}}
	covered := routed
	covered.Covered = true
	cases := []struct {
		name      string
		jobs      string
		selection Selection
		want      Needs
	}{
		{
			name:      "a matrix leg passes, an unselected job skips and an advisory job fails",
			jobs:      "lint=success,unit (1)=success,docs=skipped,bench=failure",
			selection: routed,
		},
		{name: "a green run covers a skipped job", jobs: "lint=success,unit=skipped,docs=skipped", selection: covered},
		{
			name:      "a green run does not cover a job that is always on",
			jobs:      "lint=skipped,unit=skipped",
			selection: covered,
			want:      Needs{Blockers: []string{"lint=skipped"}},
		},
		{
			name:      "a called workflow of a selected job skips",
			jobs:      "lint=success,unit / call=skipped",
			selection: routed,
			want:      Needs{Blockers: []string{"unit / call=skipped"}},
		},
		{
			name:      "a job that the route does not know skips",
			jobs:      "lint=success,unit=success,unknown=skipped",
			selection: routed,
			want:      Needs{Blockers: []string{"unknown=skipped"}},
		},
		{
			name:      "an unselected job runs and fails",
			jobs:      "lint=success,unit=success,docs=failure",
			selection: routed,
			want:      Needs{Blockers: []string{"docs=failure"}},
		},
		{
			name:      "every other conclusion blocks",
			jobs:      "unit=,lint=timed_out,x=cancelled,y=novel",
			selection: routed,
			want: Needs{
				Blockers: []string{"lint=timed_out", "unit=incomplete", "x=cancelled", "y=novel"},
				TimedOut: []string{"lint"},
			},
		},
		{
			name:      "a selected job is not listed",
			jobs:      "lint=success",
			selection: routed,
			want:      Needs{Blockers: []string{"unit=absent"}, MayLag: true},
		},
		{
			name: "there are only advisory jobs",
			jobs: "bench=success",
			want: Needs{Blockers: []string{"jobs=none"}, MayLag: true},
		},
		{
			name:      "the route is missing",
			jobs:      "lint=success",
			selection: Selection{Missing: true},
			want:      Needs{Blockers: []string{"route=missing"}},
		},
	}
	for _, c := range cases {
		c.selection.Advisory = config.Globs{"bench"}
		got := JudgeNeeds(listing(c.jobs), nil, c.selection)
		if diff := cmp.Diff(c.want, got); diff != "" {
			t.Errorf("%s (-want +got):\n%s", c.name, diff)
		}
	}
}

func TestJudgeNeedsByKey(t *testing.T) {
	row := func(name, key, conclusion string) Job {
		return Job{Name: name, Keys: []string{key}, Conclusion: conclusion}
	}
	plan := row("Plan", "plan", "success")
	unit := row("Unit", "unit", "success")
	selection := Selection{
		Routed:   map[string]bool{"unit": true, "docs": false},
		Keys:     []string{"plan", "unit", "docs", "deploy", "bench"},
		Advisory: config.Globs{"bench"},
	}
	for name, c := range map[string]struct {
		rows []Job
		want []string
	}{
		"neither needed nor selected": {rows: []Job{plan, unit, row("Deploy", "deploy", "failure")}},
		"advisory by its key":         {rows: []Job{plan, unit, row("Speed", "bench", "failure")}},
		"selected, though not needed": {
			rows: []Job{plan, row("Unit", "unit", "failure")},
			want: []string{"Unit=failure"},
		},
		"needed, and not listed": {rows: []Job{unit}, want: []string{"plan=absent"}},
		"named as another job's key": {
			rows: []Job{plan, row("unit", "deploy", "success")},
			want: []string{"unit=absent"},
		},
	} {
		got := JudgeNeeds(c.rows, []string{"plan", "docs", "bench"}, selection)
		if diff := cmp.Diff(c.want, got.Blockers); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}
