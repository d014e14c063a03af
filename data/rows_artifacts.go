package data

import (
	"almanac/internal/testid"
	"almanac/internal/utc"
)

// ArtifactState says how far an artifact got.
type ArtifactState string

// The states of an artifact, from the least known to the most.
const (
	Listed     ArtifactState = "listed"     // not downloaded: not selected, or not reached yet
	Expired    ArtifactState = "expired"    // gone before it was read
	Unreadable ArtifactState = "unreadable" // corrupt, or past a limit
	Read       ArtifactState = "read"
)

// Artifact is an upload of a run. Its counts are those of its rows in the results table.
type Artifact struct {
	RunID   int64         `parquet:"run_id,dict"`
	ID      int64         `parquet:"artifact_id"`
	Name    string        `parquet:"name,dict"`
	Created utc.Time      `parquet:"created_at,timestamp(millisecond),optional"`
	Expires utc.Time      `parquet:"expires_at,timestamp(millisecond),optional"`
	Size    int64         `parquet:"size_bytes"`
	Digest  string        `parquet:"digest,dict"` // kept only until it has been checked
	State   ArtifactState `parquet:"state,dict"`
	Reason  string        `parquet:"reason,dict"` // why all or part of it gave no rows
	Passed  int32         `parquet:"passed"`
	Flaky   int32         `parquet:"flaky"`
	Failed  int32         `parquet:"failed"`
	Skipped int32         `parquet:"skipped"`
	// HidesRetries names the producer of its reports, if that one writes a retried pass as a plain pass.
	HidesRetries string `parquet:"hides_retries,dict"`
	// ReportSums has a checksum of the bytes of each of its test reports, so that a report that is uploaded
	// again can be known. Each is ReportSumLength hexadecimal digits. They are sorted, and have no separator.
	ReportSums string `parquet:"report_sums"`
	// Parser is the version of the parsers that read it, or found it unreadable.
	// It is 0 if it was not downloaded, or was read into a store of format 1.
	Parser int32 `parquet:"parser"`
}

// ReportSumLength is the length of one checksum in Artifact.ReportSums.
const ReportSumLength = 10

// Executions is the number of its tests that were not skipped.
func (a *Artifact) Executions() int { return int(a.Passed + a.Flaky + a.Failed) }

// HasTests reports whether the artifact gave any test result.
func (a *Artifact) HasTests() bool { return a.Executions() > 0 || a.Skipped > 0 }

// Outcome is how one execution of a test ended, with its in-run retries folded in.
type Outcome string

// The outcomes.
const (
	TestPassed  Outcome = "passed"
	TestFlaky   Outcome = "flaky"
	TestFailed  Outcome = "failed"
	TestSkipped Outcome = "skipped"
)

// NoDuration stands for a duration that the report did not give. A null would slow every scan.
const NoDuration = -1

// Result is one execution of a test.
type Result struct {
	RunID      int64     `parquet:"run_id,dict"`
	ArtifactID int64     `parquet:"artifact_id,dict"`
	Test       testid.ID `parquet:"test,dict"`
	File       string    `parquet:"file,dict"`
	Outcome    Outcome   `parquet:"outcome,dict"`
	Retries    int32     `parquet:"retries,dict"`
	DurationMS int32     `parquet:"duration_ms"`
}

// Miss is the message of a flaky or failed execution. If Test is empty, it is that of a failure outside any test.
type Miss struct {
	RunID      int64     `parquet:"run_id,dict"`
	ArtifactID int64     `parquet:"artifact_id,dict"`
	Test       testid.ID `parquet:"test,dict"`
	File       string    `parquet:"file,dict"` // or the suite or package, if there is no Test
	Outcome    Outcome   `parquet:"outcome,dict"`
	Message    string    `parquet:"message,dict"`
}

// Measurement is what `almanac ci memory` measured in one job. Its JSON form is the file that the job uploads.
type Measurement struct {
	RunID      int64  `parquet:"run_id" json:"-"`
	ArtifactID int64  `parquet:"artifact_id" json:"-"`
	Version    int32  `parquet:"-" json:"almanac_measurements"`
	Job        string `parquet:"job,dict" json:"job"`
	Runner     string `parquet:"runner,dict" json:"runner"`
	PeakBytes  int64  `parquet:"peak_bytes,optional" json:"peak_bytes,omitzero"`
	Workers    int32  `parquet:"workers,optional" json:"workers,omitzero"`
}
