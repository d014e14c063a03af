package branch_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"almanac/analyze/branch"
	"almanac/analyze/history"
	"almanac/analyze/history/planted"
	"almanac/analyze/verdict"
	"almanac/data"
	"almanac/internal/utc"
)

func same[T any](t *testing.T, what string, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func withTest(conclusion, ofRun string) planted.Attempt {
	jobs := []planted.Job{{Name: "lint", Seconds: 10}, {Name: "test", Conclusion: conclusion, Seconds: 50}}
	return planted.Attempt{Conclusion: ofRun, Jobs: jobs}
}

var attempts = map[rune]planted.Attempt{
	'p': withTest(data.Success, data.Success),
	'f': withTest(data.Failure, data.Failure),
	's': withTest(data.Skipped, data.Success),
	'c': withTest(data.Cancelled, data.Cancelled),
	'-': {Jobs: []planted.Job{{Name: "lint", Seconds: 10}}},
	'?': {Conclusion: data.Cancelled, Unfetched: true},
	'F': {Conclusion: data.Failure, Unfetched: true},
}

// pushes plants a push for each word, with a letter for each attempt: the job test passed, failed, was skipped, was
// cancelled, or is gone (-); or the jobs are not fetched of a cancelled (?) or failed (F) run. The word docs is a push
// that runs only another workflow. The commits are named a, b, c and so on.
func pushes(t *testing.T, story string) *planted.History {
	h := planted.New(t)
	for i, word := range strings.Fields(story) {
		run := data.Run{SHA: string(rune('a' + i)), Title: fmt.Sprint("Change ", i)}
		if word == "docs" {
			run.Workflow = "docs.yml"
			word = "-"
		}
		var own []planted.Attempt
		for _, letter := range word {
			own = append(own, attempts[letter])
		}
		h.Add(run, own...)
	}
	return h
}

func follow(t *testing.T, v history.View) *branch.Branch {
	t.Helper()
	b, err := branch.Follow(v)
	if err != nil {
		t.Fatal(err)
	}
	return b
}

type period struct {
	FirstRed, LastGreen, Suspects string
	Lasts                         bool
}

func periodsOf(figures branch.DefaultBranch) []period {
	var periods []period
	for _, p := range figures.RedPeriods {
		own := period{FirstRed: p.SHA, Suspects: strings.Join(p.Suspects, ""), Lasts: p.To == 0}
		if p.LastGreenSHA != nil {
			own.LastGreen = *p.LastGreenSHA
		}
		periods = append(periods, own)
	}
	return periods
}

func TestRedPeriods(t *testing.T) {
	lasting := period{FirstRed: "b", LastGreen: "a", Suspects: "b", Lasts: true}
	ended := period{FirstRed: "b", LastGreen: "a", Suspects: "b"}
	for story, want := range map[string][]period{
		"p p":      nil,
		"p f f":    {lasting},
		"p f docs": {lasting},
		"p f s":    {lasting},
		"p f c":    {lasting},
		"p F":      {lasting},
		"p f p":    {ended},
		"p fp":     {ended},
		"p f -":    {ended},
		"p F p":    {ended},
		"f f":      {{FirstRed: "a", Lasts: true}},
		"p c s f":  {{FirstRed: "d", LastGreen: "a", Suspects: "bcd", Lasts: true}},
		"p f p f":  {ended, {FirstRed: "d", LastGreen: "c", Suspects: "d", Lasts: true}},
	} {
		b := follow(t, pushes(t, story).View(""))
		same(t, story, want, periodsOf(b.Figures()))
		red := len(want) > 0 && want[len(want)-1].Lasts
		same(t, story+": red", red, *b.Figures().Latest == verdict.Red)
		same(t, story+": an alert", red, len(b.Alerts()) == 1)
	}
}

func TestALateFailureOfAnOlderCommitIsNoRed(t *testing.T) {
	h := pushes(t, "p")
	slow := planted.Job{Name: "test", Conclusion: data.Failure, Wait: 90 * utc.Minute, Seconds: 50}
	h.Add(data.Run{}, planted.Attempt{Conclusion: data.Failure, Jobs: []planted.Job{slow}})
	h.Add(data.Run{}, attempts['p'])
	same(t, "periods", nil, periodsOf(follow(t, h.View("")).Figures()))
}

func TestAWorkflowThatStopsRunningStopsCounting(t *testing.T) {
	for idle, want := range map[utc.Time]verdict.Verdict{29 * utc.Day: verdict.Red, 31 * utc.Day: verdict.Green} {
		h := pushes(t, "p f")
		h.Wait(idle)
		h.Add(data.Run{Workflow: "new.yml"}, attempts['p'])
		same(t, fmt.Sprint("after ", idle/utc.Day, " days"), want, *follow(t, h.View("")).Figures().Latest)
	}
}

func TestWhatIsNotHarvestedIsUnknown(t *testing.T) {
	stale := pushes(t, "p f")
	stale.State.Harvested = stale.Now + utc.Hour
	stale.State.Listed = utc.Spans{{Since: planted.Start, Until: stale.State.Harvested}}
	stale.Wait(utc.Day)
	for name, h := range map[string]*planted.History{"a stale store": stale, "jobs not fetched": pushes(t, "p ?")} {
		b := follow(t, h.View(""))
		same(t, name, nil, b.Figures().Latest)
		same(t, name+": unknown", true, b.Unknown())
		same(t, name+": alerts", nil, b.Alerts())
	}
}

func TestAPeriodIsFollowedBackPastWhatWasRead(t *testing.T) {
	h := pushes(t, "p f")
	h.Pace = 10 * utc.Day
	for range 25 {
		h.Add(data.Run{}, attempts['f'])
	}
	repo := h.Store()
	week := history.Ending(h.Window().Until, history.Week)
	scope := history.Scope{Runs: history.Ending(week.Until, history.LookBack)}
	loaded, err := history.Load(repo, repo.State, h.Config(""), scope)
	if err != nil {
		t.Fatal(err)
	}
	figures := follow(t, loaded.At(week)).Figures()
	same(t, "periods", []period{{FirstRed: "b", LastGreen: "a", Suspects: "b", Lasts: true}}, periodsOf(figures))
	same(t, "red seconds", (history.Week - utc.Second).Seconds(), *figures.RedSeconds)
}

func TestTheAlertNamesTheSuspectAndItsPullRequest(t *testing.T) {
	h := pushes(t, "p f")
	h.AddPull(data.Pull{Number: 7, Title: "Use the new parser", MergeSHA: "b", Merged: h.Now})
	want := "Failing: “test”. It began on 2026-09-04, with b “Use the new parser” (pull request 7)."
	same(t, "message", want, follow(t, h.View("")).Alerts()[0].Message)
}
