package report_test

import (
	"testing"

	"almanac/cmd/almanac/internal/clock"
	"almanac/cmd/almanac/internal/cmdtest"
	"almanac/cmd/almanac/internal/fault"
	"almanac/cmd/almanac/internal/report"
	"almanac/data"
	"almanac/internal/utc"
)

func TestAPinCoversItsWindowOrIsRefused(t *testing.T) {
	const unharvested = "not fully harvested"
	lastWeek := clock.Window{Since: "7d"}
	for _, c := range []struct {
		name    string
		later   utc.Time // than the harvest
		window  clock.Window
		refusal string
	}{
		{name: "a week, just after the harvest", later: 10 * utc.Minute, window: lastWeek},
		{name: "a week, hours later", later: 3 * utc.Hour, window: lastWeek, refusal: unharvested},
		{name: "the usual window, the next day", later: utc.Day},
		{name: "the usual window, days later", later: 3 * utc.Day, refusal: unharvested},
		{name: "an end before the harvest", later: 3 * utc.Day, window: clock.Window{Until: "4d"}},
		{name: "an end just after it", later: utc.Hour, window: clock.Window{Until: "0h"}, refusal: unharvested},
		{name: "a day that is not over", window: clock.Window{Until: "2026-11-15"}, refusal: "ends in the future"},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := harvested(t, cmdtest.GreenPushes(1))
			err := write(t, s, report.Question{Now: now + c.later, Window: c.window, Pin: "a"})
			if c.refusal == "" {
				cmdtest.Must(t, err)
			} else {
				cmdtest.Fails(t, err, c.refusal)
			}
			cmdtest.Equal(t, "whether there is a pin", s.Has(site+"reports/a"), c.refusal == "")
		})
	}
}

func TestAnImportedWindowCanBePinnedIfItIsTooOldToHarvest(t *testing.T) {
	s := cmdtest.NewSandbox(t, nil)
	batch := data.Batch{}
	for i, age := range []utc.Time{500 * utc.Day, 10 * utc.Day} {
		record := data.Imported{RunID: int64(i + 1), ArtifactID: int64(i + 1), RunCreated: now - age, Job: "A"}
		batch.On(record.RunCreated).Imported = []data.Imported{record}
	}
	store, err := s.WS.OpenWriter(t.Context(), "test")
	cmdtest.Must(t, err)
	cmdtest.Must(t, store.Commit(cmdtest.Repo, batch, nil))
	store.Close()

	pin := func(since, until string) error {
		return write(t, s, report.Question{Now: now, Pin: "a", Window: clock.Window{Since: since, Until: until}})
	}
	cmdtest.Fails(t, pin("11d", "9d"), "not fully harvested")
	cmdtest.Fails(t, pin("401d", "399d"), "not fully harvested")
	cmdtest.Must(t, pin("501d", "499d"))
}

func TestAPinLeavesTheUsualReportAtTheRoot(t *testing.T) {
	s := harvested(t, cmdtest.GreenPushes(2))
	cmdtest.Must(t, write(t, s, report.Question{Now: now}))
	usual := s.Read(site + "report.json")
	trial := report.Question{
		Now:      now,
		Pin:      "a",
		Window:   clock.Window{Since: "1h"},
		Settings: []string{"flakes.target=0.5"},
	}
	cmdtest.Must(t, write(t, s, trial))
	cmdtest.Equal(t, "the report", s.Read(site+"report.json"), usual)
	cmdtest.Contains(t, s.Read(site+"reports/a/report.json"), "flakes.target=0.5")
}

func TestARunThatTheStoreLacksIsAMistake(t *testing.T) {
	s := harvested(t, cmdtest.GreenPushes(1))
	question := report.Question{Now: now}
	question.Filter.Runs = []int64{cmdtest.FirstRun, 987654}
	_, err := report.Read(t.Context(), s.WS, question)
	cmdtest.FailsAs(t, err, fault.ErrUsage, "no run 987654")
}

func TestAnEndInTheFutureDoesNotMoveThePresent(t *testing.T) {
	s := harvested(t, cmdtest.GreenPushes(1))
	record := read(t, s, report.Question{Now: now, Window: clock.Window{Since: "30d", Until: "2027-06-01"}})
	cmdtest.Equal(t, "the present", record.Present, now)
}
