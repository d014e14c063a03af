package data

import (
	"cmp"
	"slices"
)

// Log is what is kept of the log of a job that failed or timed out. A job with no row was never asked about.
type Log struct {
	RunID int64    `parquet:"run_id,dict"`
	JobID int64    `parquet:"job_id"`
	State LogState `parquet:"state,dict"`
	// Parser is the version of the rules that chose the excerpt. It is 0 until the log is read,
	// or is known to be gone for good.
	Parser int32 `parquet:"parser"`
	// Excerpt is the lines that may say why the job failed, with credentials masked. It holds no verdict.
	Excerpt string `parquet:"excerpt"`
}

// LogState says how far the fetching of a log got.
type LogState string

// The states of a log, from the least known to the most.
const (
	LogPending LogState = "pending" // the harvest is still to fetch it
	LogGone    LogState = "gone"    // GitHub had none, or refused it
	LogRead    LogState = "read"
)

// merged takes the one that got further, and then the one that a newer parser read. The excerpt settles a tie, so that
// the order of merges does not matter.
func (l Log) merged(latest Log) Log {
	order := []LogState{LogPending, LogGone, LogRead}
	better := cmp.Or(
		cmp.Compare(slices.Index(order, latest.State), slices.Index(order, l.State)),
		cmp.Compare(latest.Parser, l.Parser),
		cmp.Compare(latest.Excerpt, l.Excerpt),
	)
	if better > 0 {
		return latest
	}
	return l
}
