package render

import (
	"bytes"
	"strconv"
	"strings"
	"testing"

	"almanac/analyze"
	"almanac/analyze/history"
	"almanac/analyze/history/planted"
	"almanac/data"
	"almanac/internal/utc"
	"almanac/render/pages"
)

// plantedSite is the site of the three days up to a time.
func plantedSite(t *testing.T, h *planted.History, now utc.Time) *Site {
	t.Helper()
	store := h.Store()
	query := analyze.Query{Window: history.Ending(now, 3*utc.Day), Now: now, Detail: analyze.WithEarlierRuns}
	record, err := analyze.Build(store, store.State, h.Config(""), query)
	if err != nil {
		t.Fatal(err)
	}
	record.RepoURL = "https://github.example/acme/widgets"
	return &Site{Record: record}
}

func TestADaysFilesKeepTheirBytesFromNightToNight(t *testing.T) {
	h := planted.New(t)
	for range 3 * 24 {
		h.Add(data.Run{}, planted.Printing(""))
		h.Add(data.Run{}, planted.Printing(planted.CompileError))
	}
	earlier := filesOf(t, plantedSite(t, h, planted.Start+4*utc.Day))
	later := filesOf(t, plantedSite(t, h, planted.Start+6*utc.Day))
	for _, ending := range []string{".1.js", ".1-jobs.js"} {
		name := "runs/" + (planted.Start + utc.Day).Date() + ending
		if len(earlier[name]) == 0 || !bytes.Equal(earlier[name], later[name]) {
			t.Errorf("%s was\n%s\nand is now\n%s", name, earlier[name], later[name])
		}
	}
}

func TestABusyDayIsSplitAndItsCommitsArePaged(t *testing.T) {
	h := planted.New(t)
	h.Pace = utc.Minute
	for range runsInPart + 1 {
		h.Add(data.Run{}, planted.Printing(""))
	}
	files := filesOf(t, plantedSite(t, h, h.Window().Until))
	if second := files["runs/"+planted.Start.Date()+".2.js"]; !bytes.Contains(second, []byte(`"id":[0]`)) {
		t.Errorf("want one run in the day's second part, got %s", second)
	}
	for name, want := range map[string]string{
		pages.CommitsPath: `href="commits/2.html">Older commits`,
		"commits/2.html":  `href="../commits.html">Newer commits`,
		"commits/3.html":  "Commits on main, page 3 of 5",
		"commits/5.html":  "leaves out 1 older commit.",
	} {
		if !bytes.Contains(files[name], []byte(want)) {
			t.Errorf("%s lacks %s", name, want)
		}
	}
}

func TestARunsLinkLeadsToItsViewExceptInMarkdown(t *testing.T) {
	h := planted.New(t)
	h.Add(data.Run{}, planted.Printing(""))
	red := h.Add(data.Run{}, planted.Printing(planted.CompileError))
	site := plantedSite(t, h, h.Window().Until)
	id := strconv.FormatInt(red.ID, 10)
	for name, content := range filesOf(t, site) {
		if strings.HasSuffix(name, ".html") && bytes.Contains(content, []byte(`/actions/runs/`+id+`"`)) {
			t.Errorf("%s leads to GitHub", name)
		}
	}
	if got := pages.RunLink(site.Record, red.ID); got != "run.html?id="+id {
		t.Errorf("the run's link is %s", got)
	}
	if got := pages.RunLink(site.Record, 7); got != site.Record.RepoURL+"/actions/runs/7" {
		t.Errorf("the link of a run with no view is %s", got)
	}
	if markdown := site.Markdown(); !strings.Contains(markdown, "/actions/runs/"+id+")") {
		t.Errorf("the markdown does not lead to GitHub:\n%s", markdown)
	}
}

func TestAPinMarksAShiftInItsOwnImage(t *testing.T) {
	h := planted.New(t)
	for _, seconds := range []int{300, 600} {
		for range 20 {
			h.Add(data.Run{}, planted.Attempt{Jobs: []planted.Job{{Name: "test", Seconds: seconds}}})
		}
	}
	site := plantedSite(t, h, h.Window().Until)
	site.Pin = "cited"
	page := filesOf(t, site)[pages.ProfilePath(history.JobKey{Workflow: "ci.yml", Name: "test"})]
	if bytes.Count(page, []byte(">5m 00s to 10m 00s</text>")) != 2 { // for a wide screen and a phone
		t.Errorf("the shift is not marked in %s", page)
	}
}

func TestDaysWithoutRoomKeepOnlyTheJobsOfRunsThatWereNotGreen(t *testing.T) {
	h := planted.New(t)
	h.Pace = 12 * utc.Hour
	for range 3 {
		h.Add(data.Run{}, planted.Printing(""))
		h.Add(data.Run{}, planted.Printing(planted.CompileError))
	}
	days := plantedSite(t, h, h.Window().Until).Record.Detail.Runs.Days
	for room, want := range map[int]int{6: 0, 5: 1, 0: len(days) - 1} {
		if got := daysWithoutRoom(days, room); got != want {
			t.Errorf("with room for %d jobs, %d days have none, want %d", room, got, want)
		}
	}
	part := jobsOf(days[1].Runs, 0, true)
	if len(part.Attempts.Run) != 2 || len(part.Jobs.State) != 1 || part.Words[part.Jobs.State[0]] != "failed" {
		t.Errorf("want both attempts and the failed job, got %+v", part)
	}
}
