package alert

import (
	"slices"
	"testing"

	"almanac/internal/collect"
	"almanac/internal/utc"
)

const yesterday = 20_700 * utc.Day

func list(alerts ...Alert) List {
	var l List
	for _, a := range alerts {
		l.Raise(a)
	}
	return l
}

func TestEveryRuleHasASeverityAndAPlace(t *testing.T) {
	for rule := range traits {
		if a := list(Alert{Rule: rule})[0]; a.Severity == "" || a.Place == "" {
			t.Errorf("%s raised %+v", rule, a)
		}
	}
}

func TestDifferentProblemsHaveDifferentIDs(t *testing.T) {
	alerts := list(
		Alert{Rule: Budget, Subject: "test"},
		Alert{Rule: Budget, Subject: "test", Detail: "p90"},
		Alert{Rule: Budget, Subject: "test", Episode: 1},
		Alert{Rule: Budget, Subject: "lint"},
		Alert{Rule: RuntimeShift, Subject: "test"},
	)
	if ids := collect.Distinct(collect.Map(alerts, func(a Alert) string { return a.ID })); len(ids) != len(alerts) {
		t.Errorf("%d alerts have the ids %v", len(alerts), ids)
	}
}

func TestUnitePutsErrorsFirstAndDropsRepeats(t *testing.T) {
	warning := Alert{Rule: QueueWait}
	united := Unite(list(warning), list(warning, Alert{Rule: Budget}))
	if got := collect.Map(united, func(a Alert) Rule { return a.Rule }); !slices.Equal(got, []Rule{Budget, QueueWait}) {
		t.Errorf("got %v", got)
	}
}

func TestCompare(t *testing.T) {
	red := Alert{Rule: DefaultBranchRed, Since: yesterday - utc.Hour, Episode: 1}
	for name, c := range map[string]struct {
		present         List
		added, resolved int
	}{
		"it lasts": {present: list(red)},
		"it ended": {resolved: 1},
		"it ended, and began again": {
			present:  list(Alert{Rule: DefaultBranchRed, Since: yesterday + utc.Hour, Episode: 2}),
			added:    1,
			resolved: 1,
		},
		"its beginning went out of sight": {present: list(Alert{Rule: DefaultBranchRed, Since: red.Since})},
	} {
		changes := Compare(list(red), yesterday, c.present)
		if len(changes.New) != c.added || len(changes.Resolved) != c.resolved {
			t.Errorf("%s: got %+v", name, changes)
		}
	}
}

func TestABeginningIsTheSameEveryNight(t *testing.T) {
	began := yesterday + 90*utc.Minute
	want := Beginning{Since: began, Episode: int64(yesterday)}
	for night := range utc.Time(5) {
		span := utc.Span{Since: yesterday - 9*utc.Day, Until: yesterday + night*utc.Day + 3*utc.Hour}
		if got := FindBeginning(span, func(at utc.Time) bool { return at >= began }); got != want {
			t.Errorf("night %d: got %+v, want %+v", night, got, want)
		}
	}
}
