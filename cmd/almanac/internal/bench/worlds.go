package main

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"almanac/cmd/almanac/internal/demo/fakehub"
	"almanac/cmd/almanac/internal/demo/sample"
	"almanac/data"
	"almanac/internal/parallel"
	"almanac/internal/testid"
	"almanac/internal/utc"
)

const (
	repo       = "synthetic/large"
	day        = 24 * time.Hour
	suiteTests = 17_000
	suiteLegs  = 20
)

var start = time.Date(2026, 1, 5, 0, 0, 0, 0, time.UTC)

func after(days int) time.Time { return start.Add(time.Duration(days)*day - time.Second) }

// shape is a history of green pushes, each leg of which uploads one artifact.
type shape struct {
	days, runsADay, legs int
	artifact             string
	content              func(run, leg int) []byte // nil: no artifacts
}

func (s shape) world() *fakehub.World {
	w := &fakehub.World{Repo: repo, URL: "https://github.example/" + repo}
	steps := make([]fakehub.Step, 8)
	for i := range steps {
		steps[i] = fakehub.Step{Name: fmt.Sprint("step ", i), Conclusion: "success", Took: time.Duration(i*i) * time.Second}
	}
	for i := range s.days * s.runsADay {
		at := start.Add(time.Duration(i/s.runsADay)*day + time.Duration(i%s.runsADay)*(22*time.Hour/time.Duration(s.runsADay))).Truncate(time.Second)
		r := &fakehub.Run{ID: 36_000_000_000 + int64(i), Workflow: "ci.yml", Event: "push", Branch: fakehub.DefaultBranch, SHA: fmt.Sprintf("%040x", i), Created: at,
			Attempts: []*fakehub.Attempt{{Started: at, Ended: at.Add(10 * time.Minute), Conclusion: "success"}}}
		for leg := range s.legs {
			end := at.Add(time.Duration(300+(i*7+leg*13)%200) * time.Second)
			r.Attempts[0].Jobs = append(r.Attempts[0].Jobs, &fakehub.Job{Name: fmt.Sprintf("test (%d)", leg), Conclusion: "success", Started: at, Completed: end, Labels: []string{"ubuntu-latest"}, Steps: steps})
			if s.content != nil {
				r.Artifacts = append(r.Artifacts, &fakehub.Artifact{Name: fmt.Sprint(s.artifact, "-", leg), Created: end, Size: 500_000, Content: func() []byte { return s.content(i, leg) }})
			}
		}
		w.Runs = append(w.Runs, r)
	}
	return w
}

// prepared makes the content of so many runs in advance, so that serving it costs nothing. Later runs repeat it.
func prepared(runs, legs int, content func(run, leg int) []byte) func(run, leg int) []byte {
	all, indexes := make([][]byte, runs*legs), make([]int, runs*legs)
	for i := range indexes {
		indexes[i] = i
	}
	check(parallel.Each(indexes, func(i int) error {
		all[i] = content(i/legs, i%legs)
		return nil
	}))
	return func(run, leg int) []byte { return all[run%runs*legs+leg] }
}

func junitZip(tests []sample.Test) []byte {
	return fakehub.Zip(map[string][]byte{"junit.xml": sample.JUnit(tests)}, true)
}

// names makes a suite whose ids are as long and as varied as those of a large Python project.
func names(n int) []sample.Test {
	words := strings.Fields("account audit batch branch cache charge client config cursor event export filter index invoice ledger lock merge order parser policy queue record refund report request retry review route schema socket status sync")
	rng, tests, class := rand.New(rand.NewPCG(1, 1)), make([]sample.Test, n), ""
	word := func() string { return words[rng.IntN(len(words))] }
	for i := range tests {
		if i%12 == 0 {
			class = fmt.Sprintf("tests.%s.%s.test_%s_%s", word(), word(), word(), word())
		}
		tests[i] = sample.Test{ID: fmt.Sprintf("%s::test_%s_keeps_%s_%s_%s_%d", class, word(), word(), word(), word(), i%12), Outcome: data.TestPassed, Seconds: math.Exp(rng.NormFloat64()*1.8 - 4.5)}
	}
	return tests
}

var suite = sync.OnceValue(func() []sample.Test { return names(suiteTests) })

// play runs one leg of the suite. Its first dozen tests are unreliable.
func play(run, leg int) []sample.Test {
	const each = suiteTests / suiteLegs
	rng, tests := rand.New(rand.NewPCG(uint64(run), uint64(leg))), append([]sample.Test(nil), suite()[leg*each:(leg+1)*each]...)
	for i := range tests {
		tests[i].Seconds *= 0.7 + 0.6*rng.Float64()
	}
	if t := &tests[rng.IntN(12)]; rng.Float64() < 0.2 {
		t.Outcome, t.Message = data.TestFlaky, fmt.Sprint("timed out after ", rng.IntN(999), " ms")
	}
	return tests
}

func suiteZip(run, leg int) []byte { return junitZip(play(run, leg)) }

func bundleZip(logs int) func(run, leg int) []byte {
	return func(run, leg int) []byte {
		c := sample.Cluster{Topology: "primary", Ledgers: []int{3, 6, 6, 6, 6}, Demand: float64(8 + (run+leg)%8), Samples: 130, Events: 1200, Logs: logs}
		return c.Bundle(rand.New(rand.NewPCG(uint64(run), uint64(leg))), start, true)
	}
}

// fill writes a world straight into a store, as a harvest would but much sooner.
func (b *bench) fill(store string, w *fakehub.World, tests func(run, leg int) []sample.Test) {
	writer := must(data.OpenWriter(context.Background(), filepath.Join(b.dir, store), "bench"))
	defer writer.Close()
	batch := data.Batch{}
	for i, r := range w.Runs {
		created := utc.At(r.Created)
		rows, a := batch.On(created), r.Attempts[0]
		rows.Runs = append(rows.Runs, data.Run{ID: r.ID, Workflow: r.Workflow, Event: r.Event, Branch: r.Branch, SHA: r.SHA, HeadRepo: repo, Created: created, ArtifactsListed: created + utc.Day})
		rows.Attempts = append(rows.Attempts, data.Attempt{RunID: r.ID, Number: 1, Status: data.Completed, Conclusion: a.Conclusion, Started: created, Updated: utc.At(a.Ended), JobsListed: true})
		for leg, j := range a.Jobs {
			id := r.ID*1000 + int64(leg)
			rows.Jobs = append(rows.Jobs, data.Job{RunID: r.ID, Attempt: 1, ID: id, Name: j.Name, Status: data.Completed, Conclusion: j.Conclusion, Started: created, Completed: utc.At(j.Completed), Labels: j.Labels[0]})
			addReport(rows, data.Artifact{RunID: r.ID, ID: id, Name: r.Artifacts[leg].Name, Created: utc.At(j.Completed), State: data.Read}, tests(i, leg))
		}
		if last := i+1 == len(w.Runs); last || rows.Len() > 1_500_000 || w.Runs[i+1].Created.Day() != r.Created.Day() && (rows.Len() > 100_000 || len(batch) > 30) {
			check(writer.Commit(repo, batch, func(s *data.State) {
				s.DefaultBranch, s.URL, s.Harvested = fakehub.DefaultBranch, w.URL, utc.WholeDay(created).Until
				s.Listed = utc.Spans{{Since: utc.Always.Since, Until: s.Harvested}}
			}))
			batch = data.Batch{}
		}
	}
}

func addReport(rows *data.Rows, a data.Artifact, tests []sample.Test) {
	results := make([]data.Result, len(tests))
	for i, t := range tests {
		results[i] = data.Result{RunID: a.RunID, ArtifactID: a.ID, Test: testid.ID(t.ID), Outcome: t.Outcome, DurationMS: int32(t.Seconds*1000 + 0.5)}
		if t.Outcome == data.TestFlaky {
			rows.Misses = append(rows.Misses, data.Miss{RunID: a.RunID, ArtifactID: a.ID, Test: testid.ID(t.ID), Outcome: t.Outcome, Message: t.Message})
			a.Flaky++
		}
	}
	a.Passed = int32(len(tests)) - a.Flaky
	rows.Results.Add(results)
	rows.Artifacts = append(rows.Artifacts, a)
}
