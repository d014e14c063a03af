package history

import (
	"slices"

	"almanac/data"
	"almanac/internal/collect"
	"almanac/internal/utc"
)

// readDay reads the runs of one day that keep accepts.
func readDay(source Source, day utc.Time, withSteps bool, keep func(*data.Run) bool) (Runs, error) {
	rows, err := source.Load(
		day,
		data.RunTable,
		data.AttemptTable,
		data.JobTable,
		data.AnnotationTable, data.LogTable,
		data.ArtifactTable,
	)
	if err != nil {
		return nil, err
	}
	defer rows.Release()
	runs := join(rows, keep)
	if !withSteps && len(rows.Logs) == 0 && !hasJobWithNoRunner(runs) {
		return runs, nil
	}
	steps, err := source.Load(day, data.StepTable)
	if err != nil {
		return nil, err
	}
	defer steps.Release()
	addSteps(runs, steps.Steps, withSteps)
	return runs, nil
}

// hasJobWithNoRunner reports whether only their steps can tell if some of the jobs ran.
func hasJobWithNoRunner(runs Runs) bool {
	for _, j := range runs.Jobs() {
		if j.tookTime() && j.Runner == "" {
			return true
		}
	}
	return false
}

// join builds the runs that keep accepts from one day's rows. They have no steps yet.
func join(rows *data.Rows, keep func(*data.Run) bool) Runs {
	attempts := data.GroupBy(rows.Attempts, func(a *data.Attempt) int64 { return a.RunID })
	jobs := data.GroupBy(rows.Jobs, func(j *data.Job) int64 { return j.RunID })
	annotations := data.GroupBy(rows.Annotations, func(a *data.Annotation) int64 { return a.JobID })
	artifacts := data.GroupBy(rows.Artifacts, func(a *data.Artifact) int64 { return a.RunID })
	logs := make(map[int64]*data.Log, len(rows.Logs))
	for i := range rows.Logs {
		logs[rows.Logs[i].JobID] = &rows.Logs[i]
	}
	// A day's jobs lie side by side in memory, as every rule walks over them. So do its artifacts.
	jobRoom := make([]Job, len(rows.Jobs))
	artifactRoom := make([]Artifact, len(rows.Artifacts))
	var runs Runs
	for i := range rows.Runs {
		row := &rows.Runs[i]
		if !keep(row) || len(attempts[row.ID]) == 0 {
			continue
		}
		r := &Run{Run: *row}
		for _, a := range attempts[row.ID] {
			r.Attempts = append(r.Attempts, &Attempt{Attempt: a})
		}
		r.addJobs(take(&jobRoom, len(jobs[row.ID])), jobs[row.ID], annotations, logs)
		r.addArtifacts(take(&artifactRoom, len(artifacts[row.ID])), artifacts[row.ID])
		runs = append(runs, r)
	}
	return runs
}

// take uses up some of the room.
func take[T any](room *[]T, count int) []T {
	if count > len(*room) {
		return make([]T, count)
	}
	taken := (*room)[:count]
	*room = (*room)[count:]
	return taken
}

// addJobs fills in a job for each row, and gives it to its attempt.
func (r *Run) addJobs(jobs []Job, rows []data.Job, annotations map[int64][]data.Annotation, logs map[int64]*data.Log) {
	for i := range jobs {
		job := &jobs[i]
		job.Job = rows[i]
		at := slices.IndexFunc(r.Attempts, func(a *Attempt) bool { return a.Number == job.Attempt })
		if at < 0 || job.CheckRun {
			continue
		}
		if job.Conclusion != data.Success && job.Conclusion != data.Skipped {
			job.evidence = &evidence{}
			if log := logs[job.ID]; log != nil {
				job.evidence.log = *log
			}
		}
		for _, annotation := range annotations[job.ID] {
			job.Notes = append(job.Notes, annotation.Message)
		}
		attempt := r.Attempts[at]
		if attempt.Jobs == nil {
			attempt.Jobs = make([]*Job, 0, len(rows)/len(r.Attempts))
		}
		attempt.Jobs = append(attempt.Jobs, job)
		if job.Annotations == data.AnnotationsPending {
			attempt.awaitsAnnotations = true
		}
	}
}

// addArtifacts fills in an artifact for each row, and gives it to the last attempt that started before it was made.
func (r *Run) addArtifacts(artifacts []Artifact, rows []data.Artifact) {
	r.Artifacts = slices.Grow(r.Artifacts, len(rows))
	for i := range artifacts {
		artifact := &artifacts[i]
		*artifact = Artifact{Artifact: rows[i], Run: r, Attempt: r.Attempts[0]}
		for _, attempt := range r.Attempts[1:] {
			if attempt.Started != 0 && attempt.Started < artifact.Created {
				artifact.Attempt = attempt
			}
		}
		r.Artifacts = append(r.Artifacts, artifact)
	}
	for _, attempt := range r.Attempts {
		attempt.Artifacts = collect.Filter(r.Artifacts, func(a *Artifact) bool { return a.Attempt == attempt })
	}
}

// addSteps notes which jobs had a step, and which step failed. It keeps the steps themselves only if asked, as they
// outnumber all else.
func addSteps(runs Runs, rows []data.Step, keepSteps bool) {
	byJob := data.GroupBy(rows, func(s *data.Step) int64 { return s.JobID })
	for _, j := range runs.Jobs() {
		steps := byJob[j.ID]
		j.hadStep = len(steps) > 0
		if j.evidence != nil {
			j.evidence.noteFailedStep(steps)
		}
		if keepSteps {
			j.Steps = decidedSteps(steps)
		}
	}
}

func (e *evidence) noteFailedStep(steps []data.Step) {
	if i := slices.IndexFunc(steps, stepFailed); i >= 0 {
		e.failedStep = steps[i].Name
		e.failedAt = steps[i].Completed
	}
}

func stepFailed(s data.Step) bool {
	return s.Conclusion == data.Failure || s.Conclusion == data.TimedOut
}

func decidedSteps(rows []data.Step) []Step {
	steps := make([]Step, 0, len(rows))
	for _, row := range rows {
		failed := stepFailed(row)
		if !failed && row.Conclusion != data.Success {
			continue
		}
		step := Step{Name: row.Name, Seconds: -1, Failed: failed}
		if row.Started != 0 && row.Started <= row.Completed {
			step.Seconds = float32((row.Completed - row.Started).Seconds())
		}
		steps = append(steps, step)
	}
	return steps
}
