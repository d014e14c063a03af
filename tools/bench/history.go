package main

import (
	"fmt"
	"time"

	"almanac/cmd/almanac/internal/demo/fakehub"
	"almanac/internal/parallel"
)

const (
	repo = "synthetic/large"
	day  = 24 * time.Hour
)

// start is when every history begins.
var start = time.Date(2026, 1, 5, 0, 0, 0, 0, time.UTC)

// after is the last second of so many days from start.
func after(days int) time.Time { return start.Add(time.Duration(days)*day - time.Second) }

// content makes the artifact of one leg of one run. Both count from 0.
type content func(run, leg int) []byte

// history is green pushes, each leg of which uploads one artifact.
type history struct {
	days     int
	runsADay int
	legs     int
	// artifact is the start of each artifact's name.
	artifact string
	// content may be nil if the history is never served.
	content content
}

func (h history) runs() int { return h.days * h.runsADay }

// serve serves the history, with the clock at its end. The caller closes the server.
func (h history) serve() *fakehub.Server { return fakehub.Start(h.world(), after(h.days)) }

func (h history) world() *fakehub.World {
	w := &fakehub.World{Repo: repo, URL: "https://github.example/" + repo}
	steps := make([]fakehub.Step, 8)
	for i := range steps {
		took := time.Duration(i*i) * time.Second
		steps[i] = fakehub.Step{Name: fmt.Sprint("step ", i), Conclusion: "success", Took: took}
	}
	for i := range h.runs() {
		w.Runs = append(w.Runs, h.run(i, steps))
	}
	return w
}

// createdAt spreads each day's runs over its first 22 hours.
func (h history) createdAt(run int) time.Time {
	midnight := start.Add(time.Duration(run/h.runsADay) * day)
	apart := 22 * time.Hour / time.Duration(h.runsADay)
	return midnight.Add(time.Duration(run%h.runsADay) * apart).Truncate(time.Second)
}

func (h history) run(index int, steps []fakehub.Step) *fakehub.Run {
	created := h.createdAt(index)
	attempt := &fakehub.Attempt{Started: created, Ended: created.Add(10 * time.Minute), Conclusion: "success"}
	run := &fakehub.Run{
		ID:       runID(index),
		Workflow: "ci.yml",
		Event:    "push",
		Branch:   fakehub.DefaultBranch,
		SHA:      fmt.Sprintf("%040x", index),
		Created:  created,
		Attempts: []*fakehub.Attempt{attempt},
	}
	for leg := range h.legs {
		seconds := 300 + (index*7+leg*13)%200
		ended := created.Add(time.Duration(seconds) * time.Second)
		attempt.Jobs = append(attempt.Jobs, &fakehub.Job{
			Name:       fmt.Sprintf("test (%d)", leg),
			Conclusion: "success",
			Started:    created,
			Completed:  ended,
			Labels:     []string{"ubuntu-latest"},
			Steps:      steps,
		})
		run.Artifacts = append(run.Artifacts, &fakehub.Artifact{
			Name:    fmt.Sprint(h.artifact, "-", leg),
			Created: ended,
			Size:    500_000,
			Content: func() []byte { return h.content(index, leg) },
		})
	}
	return run
}

// prepared makes the artifacts of so many runs in advance, so that serving them costs nothing. Later runs repeat them.
func prepared(runs, legs int, source content) content {
	made := make([][]byte, runs*legs)
	indexes := make([]int, len(made))
	for i := range indexes {
		indexes[i] = i
	}
	check(parallel.Each(indexes, func(i int) error {
		made[i] = source(i/legs, i%legs)
		return nil
	}))
	return func(run, leg int) []byte { return made[run%runs*legs+leg] }
}
