package runners_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"almanac/analyze/history"
	"almanac/analyze/history/planted"
	"almanac/analyze/runners"
	"almanac/data"
	"almanac/internal/utc"
)

func check[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func addTurn(h *planted.History, runner string, failed bool) {
	conclusion := data.Success
	if failed {
		conclusion = data.Failure
	}
	job := planted.Job{Name: "test", Conclusion: conclusion, Runner: runner, Seconds: 60}
	h.Add(data.Run{}, planted.Attempt{Conclusion: conclusion, Jobs: []planted.Job{job}})
}

// addRounds runs the job on four runners in turn, with a letter for each round: p if all pass, f if the first fails,
// F if all fail, - if the first takes no part, and ? for a run that is not fetched.
func addRounds(h *planted.History, prefix, rounds string) {
	for _, round := range rounds {
		if round == '?' {
			h.Add(data.Run{}, planted.Attempt{Unfetched: true})
			continue
		}
		if round != '-' {
			addTurn(h, prefix+"1", round != 'p')
		}
		for number := 2; number <= 4; number++ {
			addTurn(h, fmt.Sprint(prefix, number), round == 'F')
		}
	}
}

func TestARunnerThatFailsEveryTime(t *testing.T) {
	h := planted.New(t)
	addRounds(h, "metal-", strings.Repeat("f", 36))
	rows, alerts := runners.Judge(h.View(""))
	if len(rows) != 1 || len(alerts) != 1 {
		t.Fatalf("got %+v and %+v, want one runner and one alert", rows, alerts)
	}
	check(t, "runs", rows[0].Runs, 36)
	check(t, "failed", rows[0].Failed, 36)
	check(t, "subject", alerts[0].Subject, "metal-1")
	check(t, "since", alerts[0].Since, planted.Start+utc.Hour+70*utc.Second)
	check(t, "message", alerts[0].Message,
		"Since 2026-09-04, test has failed 36 of 36 times on it, and 0 of 105 times on other runners.")

	narrow := h.Load("", history.Filter{Branches: []string{"other"}}).At(history.Ending(h.Now-utc.Day, utc.Hour))
	_, earlier := runners.Judge(narrow)
	check(t, "id a day earlier, in a short window with a filter", earlier[0].ID, alerts[0].ID)
}

func TestStatesOfARunner(t *testing.T) {
	broken := strings.Repeat("f", 10)
	for _, c := range []struct {
		name   string
		prefix string
		rounds string
		want   runners.State // empty if it is not named
	}{
		{name: "broken after a long good time", rounds: strings.Repeat("p", 200) + broken, want: runners.Failing},
		{name: "fails half of the time", rounds: strings.Repeat("fp", 20), want: runners.Failing},
		{name: "one pass is no mending", rounds: broken + "p", want: runners.Failing},
		{name: "mended", rounds: broken + "pppp", want: runners.Mended},
		{
			name:   "mended, and one failure much later",
			rounds: broken + strings.Repeat("p", 30) + "f",
			want:   runners.Mended,
		},
		{name: "broken again", rounds: broken + strings.Repeat("p", 40) + broken, want: runners.Failing},
		{name: "taken out", rounds: broken + strings.Repeat("-", 30), want: runners.Retired},
		{name: "perhaps mended", rounds: broken + "????", want: runners.Unknown},
		{name: "a broken commit fails on all", rounds: "ppppFFFFFFFFFFpppp"},
		{name: "two failures", rounds: "ppppff"},
		{name: "hosted", prefix: "GitHub Actions ", rounds: broken},
	} {
		t.Run(c.name, func(t *testing.T) {
			h := planted.New(t)
			addRounds(h, c.prefix+"0", c.rounds)
			rows, alerts := runners.Judge(h.View(""))
			var got runners.State
			if len(rows) > 0 {
				got = rows[0].State
			}
			check(t, "state", got, c.want)
			check(t, "has an alert", len(alerts) == 1, c.want == runners.Failing)
		})
	}
}

func TestChanceBlamesNoRunner(t *testing.T) {
	for seed := range uint64(10) {
		rng := rand.New(rand.NewPCG(seed, 1))
		h := planted.New(t)
		h.Pace = utc.Minute
		for range 1200 {
			addTurn(h, fmt.Sprint("metal-", rng.IntN(40)), rng.IntN(6) == 0)
		}
		rows, _ := runners.Judge(h.View(""))
		check(t, fmt.Sprint("runners with seed ", seed), rows, nil)
	}
}
