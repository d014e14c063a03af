package terminal

import (
	"fmt"

	"almanac/analyze"
	"almanac/analyze/alert"
	"almanac/analyze/flakes"
	"almanac/internal/testid"
	"almanac/internal/words"
	"almanac/render/pages"
)

const linesShown = 5

var stateWords = map[flakes.State]string{
	flakes.Broken:   "is broken",
	flakes.Flaky:    "is flaky",
	flakes.Failed:   "has failed",
	flakes.OnBranch: "has failed only on one pull request",
	flakes.Fixed:    "is fixed",
	flakes.Removed:  "has been removed",
	flakes.Healthy:  "is healthy",
}

var statusWords = map[flakes.SetStatus]string{
	flakes.Breach:    "a breach of the target",
	flakes.Met:       "within the target",
	flakes.Over:      "more than the target allows, but not counted as a breach",
	flakes.Undecided: "too little is known to judge it",
}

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
	t.line("%s %s.", test.ID, stateWords[test.State])
	t.line("%s", test.Explanation)
	list(&t, story.Alerts, linesShown, func(a alert.Alert) string {
		return fmt.Sprintf("%s: %s", a.Severity, pages.RuleTitle(a.Rule))
	})
	t.owner(test)

	t.heading("From %s to %s it ran %s: %d passed only on a retry, and %d failed.", story.Window.Since.Date(),
		story.Window.Until.Date(), words.Count(test.Executions, "time"), test.Flaky, test.Failed)
	t.doubts(story)
	t.target(test)
	if test.Onset != nil {
		t.line("It began to fail more often between %s and %s.", test.Onset.From.Date(), test.Onset.To.Date())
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

// target says how the test stands against the target, and in each matrix leg if it has several.
func (t *text) target(test *flakes.Test) {
	if test.Rolling.Executions == 0 {
		return
	}
	t.line("It is judged by its last %s, of which %d failed or needed a retry: %s.",
		words.Count(test.Rolling.Executions, "execution"), test.Rolling.Misses, statusWords[test.Rolling.Status])
	if len(test.Lanes) < 2 {
		return
	}
	list(t, test.Lanes, linesShown, func(l flakes.LaneRolling) string {
		set := l.Rolling
		return fmt.Sprintf("%d of %d in %s: %s", set.Misses, set.Executions, l.Lane, statusWords[set.Status])
	})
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
		t.line("It may have failed more often: %s.", *bound)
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
	t.heading("Its newest failures and retries:")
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
