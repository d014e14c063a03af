package ci

import (
	"slices"

	"almanac/analyze/gate"
	"almanac/analyze/route"
	"almanac/cmd/almanac/internal/workflows"
	"almanac/data"
	"almanac/internal/collect"
	"almanac/internal/config"
	"almanac/internal/gh"
)

// gateJobs joins a listing with the jobs of the workflow's file. defined is nil if that is not known.
func gateJobs(listed []gh.Job, defined workflows.Jobs) []gate.Job {
	rows := collect.Map(listed, func(job gh.Job) gate.Job {
		row := gate.Job{Name: job.Name, Keys: defined.KeysOf(job.Name), Instant: job.IsCheckRun()}
		if job.Status == data.Completed {
			row.Conclusion = job.Conclusion
		}
		if len(row.Keys) == 1 {
			row.StaysSkipped = defined[row.Keys[0]].StaysSkipped(job.Name)
		}
		row.Partial = slices.ContainsFunc(row.Keys, func(key string) bool { return mayBePartial(&job, defined[key]) })
		return row
	})
	narrowSkipped(rows)
	return rows
}

// narrowSkipped tells apart skipped jobs whose names are the same expression. A job that was skipped has one row,
// so a row that fits several jobs is not of one that has another row.
func narrowSkipped(rows []gate.Job) {
	ran := map[string]bool{}
	for _, row := range rows {
		if len(row.Keys) == 1 && row.Conclusion != data.Skipped {
			ran[row.Keys[0]] = true
		}
	}
	for i, row := range rows {
		others := collect.Filter(row.Keys, func(key string) bool { return !ran[key] })
		if row.Conclusion == data.Skipped && len(others) > 0 {
			rows[i].Keys = others
		}
	}
}

// mayBePartial reports whether a job may have left out steps, or legs of its matrix, on a draft.
func mayBePartial(listed *gh.Job, defined *workflows.Job) bool {
	skippedAStep := slices.ContainsFunc(
		listed.Steps,
		func(step gh.Step) bool { return step.Conclusion == data.Skipped },
	)
	return defined.MatrixDependsOnDraft || defined.StepsDependOnDraft && skippedAStep
}

// selectionOf says which of the routed jobs had to run. Unless the route is scoped, all of them did.
func selectionOf(decision route.Route, cfg *config.Config, defined workflows.Jobs) gate.Selection {
	selection := gate.Selection{
		Routed:   map[string]bool{},
		Keys:     collect.SortedKeys(defined),
		Advisory: cfg.Verdicts.Advisory,
	}
	for job, groups := range cfg.Route.Jobs {
		alwaysOn := len(groups) == 0
		if alwaysOn {
			selection.AlwaysOn = append(selection.AlwaysOn, job)
		}
		selection.Routed[job] = alwaysOn || decision.Mode != route.Scoped || slices.Contains(decision.Jobs, job)
	}
	return selection
}
