package history

import (
	"almanac/data"
	"almanac/internal/config"
)

// JudgeAlone applies the rules about runs to some that are known by themselves, as to a workflow step. Each of fetched
// holds one run with its attempts, jobs and artifacts, and they come oldest first.
func JudgeAlone(cfg *config.Config, fetched ...*data.Rows) Runs {
	// The step has asked for these runs, whichever the harvest selects.
	everyRun := *cfg
	everyRun.Harvest.Workflows = nil
	everyRun.Harvest.Events = nil

	h := &History{Config: &everyRun}
	for _, rows := range fetched {
		runs := join(rows, func(*data.Run) bool { return true })
		addSteps(runs, rows.Steps, false)
		h.Runs = append(h.Runs, runs...)
	}
	judgeAttempts(h.Runs, cfg.Verdicts.SummaryJobs)
	h.placeArtifacts()
	return h.Runs
}
