package analyze_test

import (
	"testing"

	"almanac/analyze"
	"almanac/analyze/alert"
	"almanac/analyze/flakes"
	"almanac/internal/config"
	"almanac/internal/utc"
)

func TestAnAlertThatIsOnlyOutOfSightHasNotEnded(t *testing.T) {
	for name, c := range map[string]struct {
		rule    alert.Rule
		pending int
		present utc.Time
		ended   int
	}{
		"with a whole harvest":        {rule: alert.TestBreach, ended: 1},
		"while the harvest is behind": {rule: alert.TestBreach, pending: 1},
		"with no harvest for days":    {rule: alert.TestBreach, present: 2 * utc.Day},
		"while the branch is unknown": {rule: alert.DefaultBranchRed},
	} {
		var told alert.List
		told.Raise(alert.Alert{Rule: c.rule, Subject: "a"})
		record := analyze.Record{Present: c.present}
		record.Coverage.RunsPending = c.pending
		changes, standing := record.News(told, utc.Day)
		if len(changes.Resolved) != c.ended || len(standing) != 1-c.ended {
			t.Errorf("%s: %d ended and %d stand, want %d to end", name, len(changes.Resolved), len(standing), c.ended)
		}
	}
}

func TestWhenAFlakeIsOver(t *testing.T) {
	const present = 1000 * utc.Day
	for name, c := range map[string]struct {
		state      flakes.State
		executions int
		flaked     utc.Time
		pending    int
		want       bool
	}{
		"fixed":                   {state: flakes.Fixed, flaked: present - utc.Day, want: true},
		"fixed by a part":         {state: flakes.Fixed, flaked: present - utc.Day, pending: 1},
		"fixed by an older store": {state: flakes.Fixed, flaked: present + utc.Day},
		"healthy for 91 days":     {state: flakes.Healthy, executions: 9, flaked: present - 91*utc.Day, want: true},
		"with a flake unseen":     {state: flakes.Healthy, executions: 9, flaked: present - utc.Day},
		"in no report":            {state: flakes.Healthy, flaked: present - 91*utc.Day},
	} {
		record := analyze.Record{Present: present, Constants: config.Default().Constants}
		record.Coverage.Harvested = present
		record.Coverage.ArtifactsPending = c.pending
		test := flakes.Test{State: c.state, Rolling: flakes.Rolling{Executions: c.executions}}
		if got := record.FlakeIsOver(&test, c.flaked); got != c.want {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}
