package timing

import (
	"almanac/analyze/budget"
	"almanac/analyze/pulls"
	"almanac/analyze/runners"
	"almanac/analyze/suites"
)

// The parts of Runtime that other packages compute. A comparison also needs pulls.MergedCost and budget.Gather.
type (
	Budget     = budget.Budget
	Evidence   = budget.Evidence
	LeftOut    = budget.LeftOut
	Pulls      = pulls.Pulls
	Pull       = pulls.Pull
	MergeQueue = pulls.MergeQueue
	Queue      = runners.Queue
	Duplicates = suites.Duplicates
	Suite      = suites.Suite
	Split      = suites.Split
)

// The statuses and units of a budget.
const (
	Met        = budget.Met
	Missed     = budget.Missed
	TooFewRuns = budget.TooFewRuns
	Seconds    = budget.Seconds
	Fraction   = budget.Fraction
)
