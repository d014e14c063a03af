package data

import "almanac/internal/utc"

// GitHub's statuses and conclusions that have a meaning here. They are plain strings, because GitHub adds new ones,
// and those are stored as they come.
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

// Step is one step of a job. A job that is carried over has no steps of its own.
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
