package doc

import "almanac/internal/utc"

// Grid is a test's outcomes, with a row for each lane and a column for each run.
type Grid struct {
	RunIDs []int64    // oldest first
	Times  []utc.Time // when each run was created
	Rows   []GridRow
}

// GridRow is one lane.
type GridRow struct {
	Lane     string
	Outcomes []Outcome // one for each of the grid's runs
}

// Outcome is what a test did in one run of one lane.
type Outcome rune

// The outcomes. Their letters are the record's, and are classes in the site's style sheet.
const (
	NotRun        Outcome = ' '
	Passed        Outcome = 'p'
	PassedOnRetry Outcome = 'y'
	Failed        Outcome = 'f'
)

// Sign is the character that shows the outcome.
func (o Outcome) Sign() string {
	switch o {
	case Passed:
		return "·"
	case PassedOnRetry:
		return "~"
	case Failed:
		return "×"
	default:
		return "_"
	}
}

// Meaning is the outcome in words.
func (o Outcome) Meaning() string {
	switch o {
	case Passed:
		return "passed"
	case PassedOnRetry:
		return "passed on a retry"
	case Failed:
		return "failed"
	default:
		return "did not run"
	}
}
