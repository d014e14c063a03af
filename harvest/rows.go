package harvest

import (
	"cmp"
	"strings"

	"almanac/data"
	"almanac/internal/clean"
	"almanac/internal/gh"
	"almanac/internal/utc"
)

// maxTitle is the most bytes of a title that are kept.
const maxTitle = 300

func runRow(r *gh.Run) data.Run {
	return data.Run{
		ID:       r.ID,
		Workflow: clean.Name(r.Workflow()),
		Event:    clean.Name(r.Event),
		Branch:   clean.Name(r.Branch),
		SHA:      clean.Name(r.SHA),
		Title:    title(r),
		HeadRepo: clean.Name(r.HeadRepository.FullName),
		Fork:     r.Fork(),
		Pull:     pullNumber(r),
		Created:  r.Created,
	}
}

// title is the first line of the commit's message or, if GitHub gives no commit, the title that it displays.
func title(r *gh.Run) string {
	firstLine, _, _ := strings.Cut(strings.TrimSpace(r.HeadCommit.Message), "\n")
	return clean.Cut(clean.Line(cmp.Or(strings.TrimSpace(firstLine), r.Title)), maxTitle)
}

// pullNumber is the number of the pull request that started a run, or 0 if that is not certain.
// GitHub names every pull request that is open now with the run's head, even those of other repositories.
func pullNumber(r *gh.Run) int32 {
	if r.Event != "pull_request" || len(r.Pulls) != 1 || r.Pulls[0].Base.Repo.ID != r.Repository.ID {
		return 0
	}
	return int32(r.Pulls[0].Number)
}

func attemptRow(r *gh.Run) data.Attempt {
	row := data.Attempt{
		RunID:   r.ID,
		Number:  max(r.Attempt, 1),
		Status:  clean.Name(r.Status),
		Started: cmp.Or(r.Started, r.Created),
		Updated: r.Updated,
	}
	if row.Done() {
		row.Conclusion = clean.Name(r.Conclusion)
	}
	return row
}

func pullRow(p *gh.Pull) data.Pull {
	row := data.Pull{
		Number:   int32(p.Number),
		Title:    clean.Cut(clean.Line(p.Title), clean.MaxName),
		HeadRepo: clean.Name(p.Head.Repo.FullName),
		Branch:   clean.Name(p.Head.Ref),
		Base:     clean.Name(p.Base.Ref),
		Created:  p.Created,
		Updated:  p.Updated,
		Closed:   p.Closed,
		Merged:   p.Merged,
	}
	if p.Merged != 0 {
		row.MergeSHA = clean.Name(p.MergeSHA)
	}
	return row
}

// artifactRow is an artifact as it is listed, before any download.
func artifactRow(runID int64, a *gh.Artifact) data.Artifact {
	row := data.Artifact{
		RunID:   runID,
		ID:      a.ID,
		Name:    clean.Name(a.Name),
		Created: a.Created,
		Expires: a.Expires,
		Size:    a.Size,
	}
	if a.Expired {
		row.State = data.Expired
		row.Reason = gh.ErrExpired.Error()
	} else {
		row.State = data.Listed
		row.Digest = a.Digest
	}
	return row
}

// addJobs adds to rows the jobs of a run's completed attempts, with their steps, and notes in the run those that
// are troubled.
func addJobs(rows *data.Rows, r *run, jobs []gh.Job) {
	first := firstAttempts(jobs)
	for i := range jobs {
		job := &jobs[i]
		attempt := r.attempt(attemptOf(job))
		if attempt == nil || !attempt.Done() {
			continue
		}
		row := jobRow(r.ID, job)
		row.CarriedOver = isCarriedOver(job, attempt, first[executionOf(job)])
		rows.Jobs = append(rows.Jobs, row)
		if row.CarriedOver {
			continue
		}
		for _, step := range job.Steps {
			rows.Steps = append(rows.Steps, stepRow(&row, step))
		}
		r.noteIfTroubled(row, job.HadRunner())
	}
}

// execution is what a job has in common with the copies that partial re-runs make of it.
type execution struct {
	name      string
	started   utc.Time
	completed utc.Time
}

func executionOf(job *gh.Job) execution {
	return execution{name: job.Name, started: job.Started, completed: job.Completed}
}

// attemptOf is the number of a job's attempt. A job that names none is of the first.
func attemptOf(job *gh.Job) int32 { return max(job.Attempt, 1) }

// firstAttempts gives the earliest attempt that lists each execution.
func firstAttempts(jobs []gh.Job) map[execution]int32 {
	first := map[execution]int32{}
	for i := range jobs {
		key := executionOf(&jobs[i])
		if earliest, known := first[key]; !known || attemptOf(&jobs[i]) < earliest {
			first[key] = attemptOf(&jobs[i])
		}
	}
	return first
}

// isCarriedOver reports whether a job is the copy that a partial re-run makes of one which it did not run again.
// firstListed is the earliest attempt that has a job with this name and these times.
func isCarriedOver(job *gh.Job, attempt *data.Attempt, firstListed int32) bool {
	if attempt.Number == 1 || job.Started == 0 || job.Started >= attempt.Started {
		return false
	}
	// An ordinary job can seem to start a little before its attempt, but it cannot end before it.
	endedBefore := job.Completed != 0 && job.Completed < attempt.Started
	return endedBefore || firstListed < attempt.Number
}

func jobRow(runID int64, job *gh.Job) data.Job {
	return data.Job{
		RunID:      runID,
		Attempt:    attemptOf(job),
		ID:         job.ID,
		Name:       clean.Name(job.Name),
		Status:     clean.Name(job.Status),
		Conclusion: clean.Name(job.Conclusion),
		Created:    job.Created,
		Started:    job.Started,
		Completed:  job.Completed,
		Labels:     clean.Name(strings.Join(job.Labels, ",")),
		Runner:     clean.Name(job.Runner),
		CheckRun:   job.IsCheckRun(),
	}
}

func stepRow(job *data.Job, step gh.Step) data.Step {
	return data.Step{
		RunID:      job.RunID,
		JobID:      job.ID,
		Number:     step.Number,
		Name:       clean.Name(step.Name),
		Conclusion: clean.Name(step.Conclusion),
		Started:    step.Started,
		Completed:  step.Completed,
	}
}

func annotationRows(job *data.Job, annotations []gh.Annotation) []data.Annotation {
	rows := make([]data.Annotation, len(annotations))
	for i, a := range annotations {
		rows[i] = data.Annotation{
			RunID:   job.RunID,
			JobID:   job.ID,
			Number:  int32(i),
			Level:   clean.Name(a.Level),
			Message: clean.Message(a.Message),
		}
	}
	return rows
}
