package report_test

import (
	"html"
	"os"
	"testing"
	"time"

	"almanac/analyze"
	"almanac/cmd/almanac/internal/clock"
	"almanac/cmd/almanac/internal/cmdtest"
	"almanac/cmd/almanac/internal/demo/fakehub"
	"almanac/cmd/almanac/internal/fault"
	"almanac/cmd/almanac/internal/night"
	"almanac/cmd/almanac/internal/report"
	"almanac/cmd/almanac/internal/workspace"
	"almanac/internal/utc"
)

var now = utc.At(cmdtest.Now)

const site = workspace.DefaultOut + "/"

func harvested(t *testing.T, w *fakehub.World) *cmdtest.Sandbox {
	t.Helper()
	s := cmdtest.NewSandbox(t, cmdtest.Serve(t, w))
	cmdtest.Must(t, night.Harvest(t.Context(), s.WS, night.Limits{}, 0))
	s.Stderr()
	return s
}

// withAnOldRun has the first run 50 days ago, and two more today.
func withAnOldRun() *fakehub.World {
	w := cmdtest.GreenPushes(3)
	cmdtest.Move(w.Runs[0], cmdtest.Now.Add(-50*cmdtest.Day))
	return w
}

func read(t *testing.T, s *cmdtest.Sandbox, q report.Question) *analyze.Record {
	t.Helper()
	record, err := report.Read(t.Context(), s.WS, q)
	cmdtest.Must(t, err)
	return record
}

func write(t *testing.T, s *cmdtest.Sandbox, q report.Question) error {
	_, err := report.Write(t.Context(), s.WS, q)
	return err
}

func TestWhichRunsAQuestionReaches(t *testing.T) {
	s := harvested(t, withAnOldRun())
	oldRun := report.Question{Now: now}
	oldRun.Filter.Runs = []int64{cmdtest.FirstRun}
	byName := report.Question{Now: now}
	byName.Filter.Workflows = []string{"CI"}

	for _, c := range []struct {
		name     string
		question report.Question
		runs     int
		note     string
	}{
		{name: "the usual 30 days", question: report.Question{Now: now}, runs: 2},
		{name: "a wider window", question: report.Question{Now: now, Window: clock.Window{Since: "60d"}}, runs: 3},
		{name: "a run by its id, however old", question: oldRun, runs: 1},
		{name: "a filter that nothing passes", question: byName, runs: 0, note: "A workflow is named by its file"},
	} {
		t.Run(c.name, func(t *testing.T) {
			cmdtest.Must(t, write(t, s, c.question))
			cmdtest.Equal(t, "the runs", s.SiteFigures().Runs.Total, c.runs)
			cmdtest.Contains(t, s.Stderr(), c.note)
		})
	}
}

func TestMistakesWriteNoSite(t *testing.T) {
	s := harvested(t, cmdtest.GreenPushes(1))
	for want, question := range map[string]report.Question{
		"--since":     {Now: now, Window: clock.Window{Since: "soon"}},
		"--baseline":  {Now: now, Baseline: "14d"},
		"flakes.trgt": {Now: now, Settings: []string{"flakes.trgt=0.9"}},
		"../up":       {Now: now, Pin: "../up"},
	} {
		cmdtest.FailsAs(t, write(t, s, question), fault.ErrUsage, want)
	}
	cmdtest.Equal(t, "whether there is a site", s.Has(site+"index.html"), false)
}

func TestNoStoreIsMadeByAsking(t *testing.T) {
	s := cmdtest.NewSandbox(t, nil)
	_, err := report.Read(t.Context(), s.WS, report.Question{Now: now})
	cmdtest.Fails(t, err, "there is no store")
	cmdtest.Fails(t, write(t, s, report.Question{Now: now}), "there is no store")
	cmdtest.Fails(t, write(t, s, report.Question{Now: now, Pin: "first"}), "there is no store")
	cmdtest.Equal(t, "whether there is a store", s.Has(workspace.DefaultStore), false)
}

func TestSomeoneElsesFolderIsLeftAlone(t *testing.T) {
	s := harvested(t, cmdtest.GreenPushes(1))
	s.Write(site+"index.html", "mine")
	cmdtest.FailsAs(t, write(t, s, report.Question{Now: now}), fault.ErrUsage, "which almanac did not write")
	cmdtest.Equal(t, "the page", s.Read(site+"index.html"), "mine")
}

func TestCheckFailsOnlyForAnError(t *testing.T) {
	s := harvested(t, cmdtest.GreenPushes(10)) // each takes a minute
	s.Configure("[[budget]]\njob = 'test'\np90 = '30s'")
	err := report.Check(s.WS.Console, read(t, s, report.Question{Now: now}))
	cmdtest.FailsAs(t, err, fault.ErrViolated, "1 limit broken")
	cmdtest.Contains(t, s.Stderr(), "error budget")

	s.Configure("[[budget]]\njob = 'test'\np90 = '2m'")
	cmdtest.Must(t, report.Check(s.WS.Console, read(t, s, report.Question{Now: now})))
	cmdtest.Equal(t, "what is said", s.Stderr(), "")

	cmdtest.Must(t, report.Check(s.WS.Console, read(t, s, report.Question{Now: now + 3*utc.Day})))
	cmdtest.Contains(t, s.Stderr(), "no limit is broken in what is harvested, but")
}

func TestATrialChangesOneReportAlone(t *testing.T) {
	s := harvested(t, cmdtest.GreenPushes(1))
	configured := s.WS.Config.Flakes.Target
	cmdtest.Must(t, write(t, s, report.Question{Now: now, Settings: []string{"flakes.target=0.5"}}))
	cmdtest.Contains(t, s.Stderr(), "--set changes")
	cmdtest.Contains(t, s.Read(site+"report.json"), "flakes.target=0.5")
	cmdtest.Equal(t, "the configured target", s.WS.Config.Flakes.Target, configured)
}

func TestCodeownersCountOnlyInTheirOwnRepository(t *testing.T) {
	for origin, named := range map[string]bool{
		"git@github.example:acme/widgets.git": true,
		"git@github.example:acme/other.git":   false,
	} {
		t.Run(origin, func(t *testing.T) {
			w := cmdtest.NewWorld()
			cmdtest.AddPush(w, cmdtest.SHA(1), "ci.yml", "success", cmdtest.Flaky("tests/test_a.py::test_x", "late"))
			s := harvested(t, w)
			s.Run("git", "init", "--quiet")
			s.Run("git", "remote", "add", "origin", origin)
			s.Write("CODEOWNERS", "tests/ @acme/testers\n")
			s.Write("tests/test_a.py", "")
			s.Commit()
			cmdtest.Must(t, write(t, s, report.Question{Now: now}))
			if named {
				cmdtest.Contains(t, s.Read(site+"report.json"), "@acme/testers")
			} else {
				cmdtest.Lacks(t, s.Read(site+"report.json"), "@acme/testers")
			}
		})
	}
}

func TestAPinIsWrittenOnceAndOutlivesItsSite(t *testing.T) {
	const page = site + "reports/adr-1/index.html"
	s := harvested(t, cmdtest.GreenPushes(2))
	cmdtest.Must(t, write(t, s, report.Question{Now: now, Pin: "adr-1"}))
	cmdtest.Contains(t, s.Stdout(), "Pinned: [CI report adr-1](")
	cmdtest.Contains(t, s.Stderr(), "That link works only here")
	pinned := s.Read(page)

	cmdtest.Fails(t, write(t, s, report.Question{Now: now + utc.Hour, Pin: "adr-1"}), "already pinned")
	cmdtest.Must(t, os.RemoveAll(s.Path(site)))
	cmdtest.Must(t, write(t, s, report.Question{Now: now + 90*utc.Day}))
	cmdtest.Equal(t, "the pinned page", s.Read(page), pinned)
}

func TestAPinSaysHowToMakeItAgain(t *testing.T) {
	s := harvested(t, withAnOldRun())
	s.Configure("[publish]\nurl = 'https://ci.example'")
	question := report.Question{
		Now:      now + utc.Day,
		Pin:      "adr-1",
		Baseline: "2026-10-01..2026-10-02",
		Settings: []string{"flakes.target=0.9"},
	}
	question.Filter.Branches = []string{"it's $(here)"}
	question.Filter.Events = []string{"push"}
	question.Filter.Workflows = []string{"ci.yml"}
	cmdtest.Must(t, write(t, s, question))

	cmdtest.Contains(t, s.Stdout(), "Pinned: [CI report adr-1](https://ci.example/reports/adr-1/)\n")
	cmdtest.Contains(t, html.UnescapeString(s.Read(site+"reports/adr-1/index.html")),
		// The window ends at the last harvest, a day before the report.
		"almanac report --repo acme/widgets --since 2026-10-16T03:17:01Z --until 2026-11-15T03:17:00Z"+
			" --now 2026-11-16T03:17:00Z --baseline 2026-10-01T00:00:00Z..2026-10-02T23:59:59Z"+
			` --branch 'it'\''s $(here)' --event push --set flakes.target=0.9 --workflow ci.yml`)
}

func TestOnlyWhatIsFullyHarvestedCanBePinned(t *testing.T) {
	s := cmdtest.NewSandbox(t, cmdtest.Serve(t, withAnOldRun()))
	lastWeek := clock.Window{Since: "7d"}
	s.WS.Flags.Window = lastWeek
	cmdtest.Must(t, night.Harvest(t.Context(), s.WS, night.Limits{}, 0))

	cmdtest.Fails(
		t,
		write(t, s, report.Question{Now: now, Pin: "a"}),
		"cannot pin a window that is not fully harvested",
	)
	cmdtest.Fails(t, write(t, s, report.Question{Now: now, Pin: "a", Window: lastWeek, Baseline: "14d..7d"}),
		"cannot pin a baseline")
	cmdtest.Must(t, write(t, s, report.Question{Now: now, Pin: "a", Window: lastWeek}))
}

func TestAKeptNightIsInEveryLaterArchive(t *testing.T) {
	s := harvested(t, cmdtest.GreenPushes(1))
	record := read(t, s, report.Question{Now: now})
	store, err := s.WS.OpenWriter(t.Context(), "test")
	cmdtest.Must(t, err)
	cmdtest.Must(t, report.KeepNight(s.WS, store, record))
	store.Close()

	cmdtest.Must(t, write(t, s, report.Question{Now: now + 100*utc.Day}))
	night := cmdtest.Now.Format(time.DateOnly) + ".html"
	cmdtest.Contains(t, s.Read(site+"archive/index.html"), night)
	cmdtest.Contains(t, s.Read(site+"archive/"+night), cmdtest.Repo)
}
