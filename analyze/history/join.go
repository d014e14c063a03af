package history

import (
	"slices"

	"almanac/data"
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
	logs := make(map[int64]data.Log, len(rows.Logs))
	for _, log := range rows.Logs {
		logs[log.JobID] = log
	}
	var runs Runs
	for _, row := range rows.Runs {
		if !keep(&row) || len(attempts[row.ID]) == 0 {
			continue
		}
		r := &Run{Run: row}
		for _, a := range attempts[row.ID] {
			r.Attempts = append(r.Attempts, &Attempt{Attempt: a})
		}
		for _, j := range jobs[row.ID] {
			r.addJob(j, annotations[j.ID], logs[j.ID])
		}
		for _, a := range artifacts[row.ID] {
			r.addArtifact(a)
		}
		runs = append(runs, r)
	}
	return runs
}

func (r *Run) addJob(row data.Job, annotations []data.Annotation, log data.Log) {
	i := slices.IndexFunc(r.Attempts, func(a *Attempt) bool { return a.Number == row.Attempt })
	if i < 0 || row.CheckRun {
		return
	}
	job := &Job{Job: row}
	if row.Conclusion != data.Success && row.Conclusion != data.Skipped {
		job.evidence = &evidence{log: log}
	}
	for _, annotation := range annotations {
		job.Notes = append(job.Notes, annotation.Message)
	}
	r.Attempts[i].Jobs = append(r.Attempts[i].Jobs, job)
}

// addArtifact gives an artifact to the last attempt that started before it was made.
func (r *Run) addArtifact(row data.Artifact) {
	artifact := &Artifact{Artifact: row, Run: r, Attempt: r.Attempts[0]}
	for _, attempt := range r.Attempts[1:] {
		if attempt.Started != 0 && attempt.Started < row.Created {
			artifact.Attempt = attempt
		}
	}
	r.Artifacts = append(r.Artifacts, artifact)
	artifact.Attempt.Artifacts = append(artifact.Attempt.Artifacts, artifact)
}

// addSteps notes which jobs had a step, and which step failed. It keeps the steps themselves only if asked, as they
// outnumber all else.
func addSteps(runs Runs, rows []data.Step, keepSteps bool) {
	byJob := data.GroupBy(rows, func(s *data.Step) int64 { return s.JobID })
	for _, j := range runs.Jobs() {
		j.hadStep = len(byJob[j.ID]) > 0
		if i := slices.IndexFunc(byJob[j.ID], stepFailed); i >= 0 && j.evidence != nil {
			j.evidence.failedStep = byJob[j.ID][i].Name
			j.evidence.failedAt = byJob[j.ID][i].Completed
		}
		if keepSteps {
			j.Steps = decidedSteps(byJob[j.ID])
		}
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
