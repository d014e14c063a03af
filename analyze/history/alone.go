package history

import (
	"almanac/data"
	"almanac/internal/config"
	"almanac/internal/utc"
)

// JudgeAlone applies the rules about runs to some that are known by themselves, as to a workflow step. Each of fetched
// holds one run with its attempts, jobs and artifacts, and they come oldest first.
func JudgeAlone(cfg *config.Config, fetched ...*data.Rows) Runs {
	return ViewAlone(cfg, "", fetched...).Runs
}

// ViewAlone views such runs as if they were all the history, from the moment when the last of them ended.
func ViewAlone(cfg *config.Config, defaultBranch string, fetched ...*data.Rows) View {
	// The step has asked for these runs, whichever the harvest selects.
	everyRun := *cfg
	everyRun.Harvest.Workflows = nil
	everyRun.Harvest.Events = nil

	h := &History{
		Source:   noRows{},
		State:    data.State{DefaultBranch: defaultBranch, Listed: utc.Spans{utc.Always}},
		Config:   &everyRun,
		Span:     utc.Always,
		mergedBy: map[string]int{},
	}
	window := utc.Span{Since: utc.Always.Until}
	for _, rows := range fetched {
		runs := join(rows, func(*data.Run) bool { return true })
		addSteps(runs, rows.Steps, false)
		h.Runs = append(h.Runs, runs...)
	}
	h.judge()
	for r, a := range h.Runs.Attempts() {
		window.Since = min(window.Since, r.Created)
		window.Until = max(window.Until, r.Created, a.End())
	}
	return h.At(window)
}

// noRows is the source of a history that has nothing beyond its runs.
type noRows struct{}

func (noRows) Days(utc.Spans) []utc.Time { return nil }

func (noRows) Load(utc.Time, ...data.Table) (*data.Rows, error) { return &data.Rows{}, nil }

func (noRows) ScanResults(data.ResultQuery, func([]data.Result)) error { return nil }
