package terminal

import (
	"fmt"

	"almanac/analyze"
	"almanac/analyze/alert"
	"almanac/analyze/flakes"
	"almanac/internal/testid"
	"almanac/internal/words"
)

const linesShown = 5

// Test tells one test's story. If several tests fit what was typed, it lists them.
func Test(story *analyze.TestStory) string {
	const matchesShown = 20
	var t text
	test := story.Test
	if test == nil {
		t.line("%s fit:", words.Count(len(story.Matches), "test"))
		list(&t, story.Matches, matchesShown, func(id testid.ID) string { return string(id) })
		return t.String()
	}
	t.line("%s is %s.", test.ID, test.State)
	t.line("%s", test.Explanation)
	list(&t, story.Alerts, linesShown, func(a alert.Alert) string { return fmt.Sprint(a.Severity, " ", a.Rule) })
	t.owner(test)

	t.heading("From %s to %s it ran %s: %d passed only on a retry, and %d failed.", story.Window.Since.Date(),
		story.Window.Until.Date(), words.Count(test.Executions, "time"), test.Flaky, test.Failed)
	t.doubts(story)
	t.line("Of its last %s that count for the target, %d missed (%s).",
		words.Count(test.Rolling.Executions, "execution"), test.Rolling.Misses, test.Rolling.Status)
	list(&t, test.Lanes, linesShown, func(l flakes.LaneRolling) string {
		return fmt.Sprintf("%d of %d in %s (%s)", l.Rolling.Misses, l.Rolling.Executions, l.Lane, l.Rolling.Status)
	})
	if test.Onset != nil {
		t.line("It began to miss more often between %s and %s.", test.Onset.From.Date(), test.Onset.To.Date())
	}
	if len(test.Causes) > 0 {
		t.heading("Messages:")
		list(
			&t,
			test.Causes,
			linesShown,
			func(c flakes.TestCause) string { return fmt.Sprint(c.Misses, " × ", c.Pattern) },
		)
	}
	t.evidence(test.Evidence)
	return t.String()
}

func (t *text) owner(test *flakes.Test) {
	if test.Owner != nil {
		t.line("Its owner is %s.", *test.Owner)
	}
	if test.Issue != nil {
		t.line("Its issue is number %d.", *test.Issue)
	}
}

func (t *text) doubts(story *analyze.TestStory) {
	if story.Test.Source == flakes.FromLog {
		t.line("Only logs name it, so it is taken to have run whenever its job did.")
	}
	if bound := story.Test.UpperBound; bound != nil {
		t.line("It may have missed more often: %s.", *bound)
	}
	if len(story.Missing) > 0 {
		t.line("The window is not whole: %s.", words.List(story.Missing, 2))
	}
}

func (t *text) evidence(evidence *flakes.Evidence) {
	if evidence == nil || len(evidence.Grid) == 0 {
		return
	}
	t.heading("Its newest runs, oldest first (p passed, y passed on a retry, f failed):")
	list(t, evidence.Grid, linesShown, func(row flakes.GridRow) string { return row.Outcomes + "  " + row.Lane })
	if len(evidence.RecentMisses) == 0 {
		return
	}
	t.heading("Its newest misses:")
	list(
		t,
		evidence.RecentMisses[:min(len(evidence.RecentMisses), linesShown)],
		linesShown,
		func(m flakes.Miss) string {
			where := m.Branch
			if m.Fork {
				where = "a fork"
			}
			return fmt.Sprintf("%s  run %d  %s on %s", m.At.Date(), m.RunID, m.Outcome, where)
		},
	)
}
