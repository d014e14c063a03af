package scaffold

import (
	"testing"
	"time"

	"almanac/cmd/almanac/internal/cmdtest"
)

func TestTheCadenceFollowsTheVolume(t *testing.T) {
	const (
		everyNight = `cron: "17 3 * * *"`
		everyHour  = `cron: "17 * * * *"`
	)
	for name, c := range map[string]struct {
		runs       int
		apart      time.Duration
		conclusion string
		want       string
	}{
		"1,440 runs a day":       {runs: 600, apart: time.Minute, conclusion: "success", want: everyHour},
		"288 runs a day":         {runs: 600, apart: 5 * time.Minute, conclusion: "success", want: everyNight},
		"one burst":              {runs: 200, apart: time.Second, conclusion: "success", want: everyNight},
		"many that were skipped": {runs: 600, apart: time.Minute, conclusion: "skipped", want: everyNight},
	} {
		t.Run(name, func(t *testing.T) {
			w := cmdtest.NewWorld()
			for i := range c.runs {
				cmdtest.AddPush(w, cmdtest.SHA(i+1), "ci.yml", c.conclusion)
			}
			first := w.Runs[0].Created
			for i, run := range w.Runs {
				run.Created = first.Add(-time.Duration(i) * c.apart)
				run.Attempts[0].Started = run.Created
				run.Attempts[0].Ended = run.Created
			}
			cmdtest.Contains(t, initialised(t, w, Options{Action: action}).Read(nightly), c.want)
		})
	}
}
