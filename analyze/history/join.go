package history

import (
	"slices"
	"unique"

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
		if j.tookTime && !j.hadRunner {
			return true
		}
	}
	return false
}

// joiner builds one day's runs from its rows.
type joiner struct {
	attempts    map[int64][]data.Attempt
	jobs        map[int64][]data.Job
	artifacts   map[int64][]data.Artifact
	annotations map[int64][]data.Annotation
	logs        map[int64]*data.Log
	refs        map[JobKey]JobRef

	// A day's things of each kind lie side by side in memory, as every rule walks over them.
	runRoom         collect.Room[Run]
	attemptRoom     collect.Room[Attempt]
	jobRoom         collect.Room[Job]
	particularsRoom collect.Room[particulars]
	artifactRoom    collect.Room[Artifact]
	attemptLists    collect.Room[*Attempt]
	jobLists        collect.Room[*Job]
	artifactLists   collect.Room[*Artifact]
}

func newJoiner(rows *data.Rows) *joiner {
	logs := make(map[int64]*data.Log, len(rows.Logs))
	for i := range rows.Logs {
		logs[rows.Logs[i].JobID] = &rows.Logs[i]
	}
	return &joiner{
		attempts:    data.GroupBy(rows.Attempts, func(a *data.Attempt) int64 { return a.RunID }),
		jobs:        data.GroupBy(rows.Jobs, func(j *data.Job) int64 { return j.RunID }),
		artifacts:   data.GroupBy(rows.Artifacts, func(a *data.Artifact) int64 { return a.RunID }),
		annotations: data.GroupBy(rows.Annotations, func(a *data.Annotation) int64 { return a.JobID }),
		logs:        logs,
		refs:        map[JobKey]JobRef{},

		runRoom:         collect.NewRoom[Run](len(rows.Runs)),
		attemptRoom:     collect.NewRoom[Attempt](len(rows.Attempts)),
		jobRoom:         collect.NewRoom[Job](len(rows.Jobs)),
		particularsRoom: collect.NewRoom[particulars](len(rows.Jobs)),
		artifactRoom:    collect.NewRoom[Artifact](len(rows.Artifacts)),
		attemptLists:    collect.NewRoom[*Attempt](len(rows.Attempts)),
		jobLists:        collect.NewRoom[*Job](len(rows.Jobs)),
		artifactLists:   collect.NewRoom[*Artifact](len(rows.Artifacts)),
	}
}

// join builds the runs that keep accepts from one day's rows. They have no steps yet.
func join(rows *data.Rows, keep func(*data.Run) bool) Runs {
	day := newJoiner(rows)
	runs := make(Runs, 0, len(rows.Runs))
	for i := range rows.Runs {
		if row := &rows.Runs[i]; keep(row) && len(day.attempts[row.ID]) > 0 {
			runs = append(runs, day.run(row))
		}
	}
	return runs
}

func (day *joiner) run(row *data.Run) *Run {
	r := day.runRoom.New()
	r.Run = *row
	attempts := day.attempts[row.ID]
	r.Attempts = day.attemptLists.Take(len(attempts))
	for i := range attempts {
		r.Attempts[i] = day.attemptRoom.New()
		r.Attempts[i].Attempt = attempts[i]
		day.addJobs(r, r.Attempts[i])
	}
	day.addArtifacts(r)
	return r
}

func (day *joiner) addJobs(r *Run, a *Attempt) {
	rows := day.jobs[r.ID]
	jobs := day.jobLists.Spare()
	for i := range rows {
		row := &rows[i]
		if row.Attempt != a.Number || row.CheckRun {
			continue
		}
		jobs = append(jobs, day.job(r, row))
		if row.Annotations == data.AnnotationsPending {
			a.awaitsAnnotations = true
		}
	}
	a.Jobs = day.jobLists.Keep(jobs)
}

func (day *joiner) job(r *Run, row *data.Job) *Job {
	key := JobKey{Workflow: r.Workflow, Name: row.Name}
	ref, known := day.refs[key]
	if !known {
		ref = unique.Make(key)
		day.refs[key] = ref
	}
	job := day.jobRoom.New()
	*job = jobOf(row, ref, day.particularsRoom.New())
	if job.ending != endedInSuccess && !job.Skipped() {
		job.evidence = &evidence{}
		if log := day.logs[job.ID]; log != nil {
			job.evidence.log = *log
		}
	}
	for _, annotation := range day.annotations[job.ID] {
		job.Notes = append(job.Notes, annotation.Message)
	}
	return job
}

// addArtifacts gives each of a run's artifacts to the last attempt that started before it was made.
func (day *joiner) addArtifacts(r *Run) {
	rows := day.artifacts[r.ID]
	r.Artifacts = day.artifactLists.Take(len(rows))
	for i := range rows {
		artifact := day.artifactRoom.New()
		*artifact = Artifact{Artifact: rows[i], Run: r, Attempt: r.Attempts[0]}
		for _, attempt := range r.Attempts[1:] {
			if attempt.Started != 0 && attempt.Started < artifact.Created {
				artifact.Attempt = attempt
			}
		}
		r.Artifacts[i] = artifact
	}
	if len(r.Attempts) == 1 {
		r.Attempts[0].Artifacts = r.Artifacts
		return
	}
	for _, attempt := range r.Attempts {
		attempt.Artifacts = collect.Filter(r.Artifacts, func(a *Artifact) bool { return a.Attempt == attempt })
	}
}

// addSteps notes which jobs had a step, and which step failed. It keeps the steps themselves only if asked, as they
// outnumber all else.
func addSteps(runs Runs, rows []data.Step, keepSteps bool) {
	byJob := data.GroupBy(rows, func(s *data.Step) int64 { return s.JobID })
	var room collect.Room[Step]
	if keepSteps {
		room = collect.NewRoom[Step](len(rows))
	}
	for _, j := range runs.Jobs() {
		steps := byJob[j.ID]
		if len(steps) > 0 {
			j.hadRunner = true
		}
		if j.evidence != nil {
			j.evidence.noteFailedStep(steps)
		}
		if keepSteps {
			j.Steps = room.Keep(appendDecided(room.Spare(), steps))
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

// appendDecided adds the steps that succeeded or failed.
func appendDecided(steps []Step, rows []data.Step) []Step {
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
