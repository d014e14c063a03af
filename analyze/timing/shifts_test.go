package timing_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"almanac/analyze/history"
	"almanac/analyze/history/planted"
	"almanac/analyze/timing"
	"almanac/data"
	"almanac/internal/utc"
)

// addLevel adds runs whose job takes the same time, and returns the last.
func addLevel(h *planted.History, times int, run data.Run, seconds int) data.Run {
	var last data.Run
	for range times {
		last = h.Add(run, taking(seconds))
	}
	return last
}

func TestAShiftNamesEveryCommitThatCouldBeItsCause(t *testing.T) {
	h := planted.New(t)
	from := addLevel(h, 20, data.Run{}, 240)
	addLevel(h, 8, data.Run{Event: history.PullRequest, Branch: "topic"}, 1200)
	h.Add(data.Run{SHA: "untimed", Title: "Test more"}, ending(data.Cancelled, 30))
	to := h.Add(data.Run{SHA: "timed", Title: "Mend a typo"}, taking(1200))
	addLevel(h, 4, data.Run{}, 1200)

	runtime, alerts := judge(t, h.View(""))
	want := timing.Shift{
		FromRun:   from.ID,
		ToRun:     to.ID,
		From:      from.Created,
		To:        to.Created,
		Before:    240,
		After:     1200,
		OnDefault: true,
		Commits:   2,
		Suspects:  []history.Commit{{SHA: "untimed", Title: "Test more"}, {SHA: "timed", Title: "Mend a typo"}},
		At:        to.Created,
		RunID:     to.ID,
		SHA:       "timed",
	}
	check(t, "the job's shifts", runtime.Jobs[0].Shifts, []timing.Shift{want})
	check(t, "the workflow's shift", runtime.Workflows[0].Shift, &want)
	check(t, "the step's shift", runtime.Steps[0].Shift, &want)
	check(t, "alerts", len(alerts), 1)
	check(t, "since", alerts[0].Since, to.Created)
	check(t, "message", alerts[0].Message, "Its median in ci.yml went from 4m 00s to 20m 00s "+
		"between 2026-09-04 and 2026-09-05, at one of untimed “Test more”, timed “Mend a typo”.")
}

func TestWhenASlowdownStands(t *testing.T) {
	levels := func(seconds ...int) func(h *planted.History) {
		return func(h *planted.History) {
			for _, level := range seconds {
				addLevel(h, 15, data.Run{}, level)
			}
		}
	}
	onBranches := func(h *planted.History, seconds int) {
		for range 10 {
			h.Add(data.Run{Event: history.PullRequest, Branch: fmt.Sprint("topic-", h.NewID())}, taking(seconds))
		}
	}
	for _, c := range []struct {
		name       string
		plant      func(h *planted.History)
		wantShifts int
		wantAlerts int
	}{
		{name: "slower twice", plant: levels(600, 900, 1440), wantShifts: 2, wantAlerts: 1},
		{name: "mended", plant: levels(600, 1200, 600), wantShifts: 2},
		{name: "half mended", plant: levels(600, 1200, 900), wantShifts: 2, wantAlerts: 1},
		{name: "quicker", plant: levels(1200, 600), wantShifts: 1},
		{name: "slower by under 30 seconds", plant: levels(20, 45), wantShifts: 1},
		{name: "no longer run", wantShifts: 1, plant: func(h *planted.History) {
			levels(600, 1200)(h)
			h.Wait(10 * utc.Day)
		}},
		{name: "perhaps mended in unfetched runs", wantShifts: 1, plant: func(h *planted.History) {
			levels(600, 1200)(h)
			for range 5 {
				h.Add(data.Run{}, planted.Attempt{Unfetched: true})
			}
		}},
		{name: "waiting for a runner", plant: func(h *planted.History) {
			levels(600)(h)
			for range 15 {
				job := planted.Job{Name: "test", Seconds: 600, Wait: 20 * utc.Minute}
				h.Add(data.Run{}, planted.Attempt{Jobs: []planted.Job{job}})
			}
		}},
		{name: "slower on all pull requests", wantShifts: 1, wantAlerts: 1, plant: func(h *planted.History) {
			onBranches(h, 600)
			onBranches(h, 1200)
		}},
		{name: "slower on one pull request", wantShifts: 1, plant: func(h *planted.History) {
			onBranches(h, 600)
			addLevel(h, 10, data.Run{Event: history.PullRequest, Branch: "slow"}, 1200)
		}},
		{name: "slower on a fork", plant: func(h *planted.History) {
			onBranches(h, 600)
			addLevel(h, 10, data.Run{Fork: true}, 1200)
		}},
	} {
		t.Run(c.name, func(t *testing.T) {
			h := planted.New(t)
			c.plant(h)
			runtime, alerts := judge(t, h.View(""))
			check(t, "the job's shifts", len(runtime.Jobs[0].Shifts), c.wantShifts)
			check(t, "the workflow's shifts", len(runtime.Workflows[0].Shifts), c.wantShifts)
			check(t, "alerts", len(alerts), c.wantAlerts)
			for _, shift := range runtime.Jobs[0].Shifts {
				check(t, "names a commit", shift.SHA != "" || len(shift.Suspects) > 0, shift.OnDefault)
			}
		})
	}
}

func TestAWorkflowThatGainsAJobHasItsOwnAlert(t *testing.T) {
	h := planted.New(t)
	same := data.Run{Event: history.Schedule, SHA: "same"}
	addLevel(h, 15, same, 600)
	longer := taking(600)
	longer.Jobs = append(longer.Jobs, planted.Job{Name: "deploy", After: 610 * utc.Second, Seconds: 300})
	for range 8 {
		h.Add(same, longer)
	}
	_, alerts := judge(t, h.View(""))
	check(t, "subject", alerts[0].Subject, "ci.yml")
	check(t, "message", alerts[0].Message,
		"Its median, waits for a runner aside, went from 10m 00s to 15m 00s on 2026-09-04, with no new commit.")
}

func TestJobsThatSlowDownTogetherAreAGroup(t *testing.T) {
	h := planted.New(t)
	for _, seconds := range []int{600, 900} {
		for range 15 {
			jobs := []planted.Job{{Name: "linux", Seconds: seconds}, {Name: "windows", Seconds: 2 * seconds}}
			h.Add(data.Run{}, planted.Attempt{Jobs: jobs})
		}
	}
	_, alerts := judge(t, h.View(""))
	if len(alerts) != 2 || alerts[0].Group == "" || alerts[0].Group != alerts[1].Group {
		t.Errorf("got %+v, want two alerts of one group", alerts)
	}
}

func TestANoisySlowdownIsFoundAndKeepsItsID(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	noisy := func(level int) int {
		if rng.IntN(12) == 0 {
			return level + 900 // a very slow runner
		}
		return level + rng.IntN(40)
	}
	h := planted.New(t)
	add := func(times, level int) {
		for range times {
			jobs := []planted.Job{{Name: "steady", Seconds: noisy(200)}, {Name: "slower", Seconds: noisy(level)}}
			h.Add(data.Run{}, planted.Attempt{Jobs: jobs})
		}
	}
	add(70, 300)
	lastQuick := h.Now
	add(150, 360)

	runtime, alerts := judge(t, h.View(""))
	if shifts := runtime.Jobs[0].Shifts; len(shifts) != 1 || shifts[0].From > lastQuick || shifts[0].To <= lastQuick {
		t.Fatalf("got %+v, want one range around %s", shifts, lastQuick)
	}
	check(t, "shifts of the steady job", runtime.Jobs[1].Shifts, nil)

	filtered := h.Load("", history.Filter{Branches: []string{"other"}})
	for days := range utc.Time(4) {
		_, earlier := judge(t, filtered.At(history.Ending(h.Now-days*utc.Day, utc.Hour)))
		check(t, fmt.Sprintf("id %d days earlier, in a short window with a filter", days), earlier[0].ID, alerts[0].ID)
	}
}
