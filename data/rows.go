package data

import (
	"almanac/internal/testid"
	"almanac/internal/utc"
)

// GitHub's statuses and conclusions that have a meaning here. Others are stored as they come.
const (
	Completed      = "completed"
	Success        = "success"
	Failure        = "failure"
	TimedOut       = "timed_out"
	StartupFailure = "startup_failure"
	Cancelled      = "cancelled"
	Skipped        = "skipped"
	ActionRequired = "action_required"
)

// Run is what stays the same over all attempts of a workflow run.
type Run struct {
	ID       int64    `parquet:"run_id"`
	Workflow string   `parquet:"workflow,dict"` // file name
	Event    string   `parquet:"event,dict"`
	Branch   string   `parquet:"branch,dict"`
	SHA      string   `parquet:"sha,dict"`
	Title    string   `parquet:"title,dict"` // the first line of the commit's message; empty if not known
	HeadRepo string   `parquet:"head_repo,dict"`
	Fork     bool     `parquet:"fork"`
	Pull     int32    `parquet:"pull,optional"` // only if GitHub named exactly one when the run was listed
	Created  utc.Time `parquet:"created_at,timestamp(millisecond)"`
	// ArtifactsListed is when the run's artifacts were last listed.
	ArtifactsListed utc.Time `parquet:"artifacts_listed_at,timestamp(millisecond),optional"`
	// Gone is set if GitHub deleted the run before all of it was fetched.
	Gone bool `parquet:"gone"`
}

// Attempt is one try of a run.
type Attempt struct {
	RunID      int64    `parquet:"run_id"`
	Number     int32    `parquet:"attempt"`
	Status     string   `parquet:"status,dict"`
	Conclusion string   `parquet:"conclusion,dict"`
	Started    utc.Time `parquet:"started_at,timestamp(millisecond),optional"`
	Updated    utc.Time `parquet:"updated_at,timestamp(millisecond),optional"` // as first seen completed
	JobsListed bool     `parquet:"jobs_listed"`
}

// Done reports whether the attempt is completed.
func (a *Attempt) Done() bool { return a.Status == Completed }

// Job is one entry of an attempt's job listing.
type Job struct {
	RunID      int64    `parquet:"run_id,dict"`
	Attempt    int32    `parquet:"attempt"`
	ID         int64    `parquet:"job_id"`
	Name       string   `parquet:"name,dict"`
	Status     string   `parquet:"status,dict"`
	Conclusion string   `parquet:"conclusion,dict"`
	Created    utc.Time `parquet:"created_at,timestamp(millisecond),optional"`
	Started    utc.Time `parquet:"started_at,timestamp(millisecond),optional"`
	Completed  utc.Time `parquet:"completed_at,timestamp(millisecond),optional"`
	Labels     string   `parquet:"labels,dict"` // runs-on, joined by commas
	Runner     string   `parquet:"runner,dict"`
	// CarriedOver marks the copy that a partial re-run makes of a job it did not run again.
	CarriedOver bool `parquet:"carried_over"`
	// CheckRun marks a check run that GitHub lists as if it were a job.
	CheckRun bool `parquet:"check_run"`
	// Annotations says whether the annotations table has all that GitHub noted on this job.
	Annotations AnnotationState `parquet:"annotations,dict"`
}

// AnnotationState says how far the fetching of a job's annotations got.
type AnnotationState string

// The states of a job's annotations, from the least known to the most.
const (
	AnnotationsNotAsked    AnnotationState = ""            // the harvest has no use for them
	AnnotationsPending     AnnotationState = "pending"     // the harvest is still to fetch them
	AnnotationsUnavailable AnnotationState = "unavailable" // GitHub refused them, or has deleted them
	AnnotationsRead        AnnotationState = "read"        // there may be none
)

// Annotation is a message that GitHub or a step attached to a job.
type Annotation struct {
	RunID   int64  `parquet:"run_id,dict"`
	JobID   int64  `parquet:"job_id,dict"`
	Number  int32  `parquet:"number"`     // its place among the job's annotations
	Level   string `parquet:"level,dict"` // failure, warning or notice
	Message string `parquet:"message,dict"`
}

// Step is one step of a job that is not a copy.
type Step struct {
	RunID      int64    `parquet:"run_id,dict"`
	JobID      int64    `parquet:"job_id,dict"`
	Number     int32    `parquet:"number,dict"`
	Name       string   `parquet:"name,dict"`
	Conclusion string   `parquet:"conclusion,dict"`
	Started    utc.Time `parquet:"started_at,timestamp(millisecond),optional"`
	Completed  utc.Time `parquet:"completed_at,timestamp(millisecond),optional"`
}

// Pull is a pull request, filed under the day it was opened.
type Pull struct {
	Number   int32    `parquet:"pull"`
	Title    string   `parquet:"title,dict"`
	HeadRepo string   `parquet:"head_repo,dict"`
	Branch   string   `parquet:"branch,dict"`
	MergeSHA string   `parquet:"merge_sha,dict"` // the commit that merged it; empty until then, or if not known
	Base     string   `parquet:"base,dict"`
	Created  utc.Time `parquet:"created_at,timestamp(millisecond)"`
	Updated  utc.Time `parquet:"updated_at,timestamp(millisecond),optional"`
	Closed   utc.Time `parquet:"closed_at,timestamp(millisecond),optional"`
	Merged   utc.Time `parquet:"merged_at,timestamp(millisecond),optional"`
}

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
	// Parser is the version of the parsers that read it, or found it unreadable. The rows of a higher version
	// replace all those of a lower one. It is 0 if it was not downloaded, or was read into a store of format 1.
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

// Miss is the text of a flaky or failed execution or, with no Test, of a failure outside any test.
type Miss struct {
	RunID      int64     `parquet:"run_id,dict"`
	ArtifactID int64     `parquet:"artifact_id,dict"`
	Test       testid.ID `parquet:"test,dict"`
	File       string    `parquet:"file,dict"` // or the suite or package, if there is no Test
	Outcome    Outcome   `parquet:"outcome,dict"`
	Message    string    `parquet:"message,dict"`
}

// Measurement is what `almanac ci memory` measured in one job.
type Measurement struct {
	RunID      int64  `parquet:"run_id" json:"-"`
	ArtifactID int64  `parquet:"artifact_id" json:"-"`
	Version    int32  `parquet:"-" json:"almanac_measurements"`
	Job        string `parquet:"job,dict" json:"job"`
	Runner     string `parquet:"runner,dict" json:"runner"`
	PeakBytes  int64  `parquet:"peak_bytes,optional" json:"peak_bytes,omitzero"`
	Workers    int32  `parquet:"workers,optional" json:"workers,omitzero"`
}

// Imported is a summary record that came without its samples.
type Imported struct {
	RunID         int64    `parquet:"run_id"`
	ArtifactID    int64    `parquet:"artifact_id"`
	ArtifactName  string   `parquet:"artifact_name,dict"`
	RunCreated    utc.Time `parquet:"run_created_at,timestamp(millisecond)"`
	Job           string   `parquet:"job,dict"`
	JobConclusion string   `parquet:"job_conclusion,dict"`
	Topology      string   `parquet:"topology,dict"`
	SeriesPresent bool     `parquet:"series_present"`
	AbsentReason  string   `parquet:"absent_reason,dict"`
	Version       int32    `parquet:"record_version,optional"`
	Summary       string   `parquet:"summary"` // JSON; empty if there was none
}
