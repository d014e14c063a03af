package flakes_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"almanac/analyze/flakes"
	"almanac/analyze/history"
	"almanac/analyze/history/planted"
	"almanac/data"
	"almanac/internal/testid"
)

const testsOfEachKind = 200

var flakeRates = []float64{0.005, 0.02, 0.05, 0.2}

// TestClassifier measures the state flaky on seeded histories with known answers.
// With -v it prints the table of docs/figures.md.
func TestClassifier(t *testing.T) {
	var right, called int
	for _, shape := range []struct{ runs, lanes int }{
		{runs: 50, lanes: 1},
		{runs: 200, lanes: 1},
		{runs: 50, lanes: 4},
		{runs: 400, lanes: 1},
		{runs: 100, lanes: 8},
	} {
		calledByKind := map[string]int{}
		var ownRight, ownCalled int
		for _, test := range judge(t, plantKnownAnswers(t, shape.runs, shape.lanes), "").Figures.Tests {
			if test.State != flakes.Flaky {
				continue
			}
			kind, _, _ := strings.Cut(string(test.ID), "#")
			calledByKind[kind]++
			ownCalled++
			if strings.HasPrefix(kind, "flaky") {
				ownRight++
			}
		}
		line := fmt.Sprintf("| %d | %d | %.3f |", shape.runs, shape.lanes, float64(ownRight)/float64(ownCalled))
		for _, rate := range flakeRates {
			recall := float64(calledByKind[fmt.Sprint("flaky", rate)]) / testsOfEachKind
			line += fmt.Sprintf(" %.3f |", recall)
			if rate >= 0.02 && shape.runs*shape.lanes >= 200 && recall < 0.95 {
				t.Errorf("%+v: recall at a rate of %g is %.3f", shape, rate, recall)
			}
		}
		t.Log(line, calledByKind)
		right += ownRight
		called += ownCalled
	}
	precision := float64(right) / float64(called)
	t.Logf("precision %.4f, of %d", precision, called)
	if precision < 0.99 {
		t.Error("the precision is under 0.99")
	}
}

// subject is a test whose behaviour is known. outcome is given the number of the run, and the run.
type subject struct {
	id      testid.ID
	outcome func(number int, run data.Run) data.Outcome
}

// flake is an execution of a test that is retried twice within its run.
func flake(rng *rand.Rand, rate float64) data.Outcome {
	switch {
	case rng.Float64() >= rate:
		return data.TestPassed
	case rng.Float64() < rate*rate:
		return data.TestFailed
	}
	return data.TestFlaky
}

// knownSubjects has flaky tests, and as many that only look so: broken on the default branch once or twice, broken by
// pull requests, forged by forks, or mended half-way.
func knownSubjects(rng *rand.Rand, runs int) []subject {
	var subjects []subject
	for i := range testsOfEachKind {
		add := func(kind string, outcome func(int, data.Run) data.Outcome) {
			subjects = append(subjects, subject{id: testid.ID(fmt.Sprint(kind, "#", i)), outcome: outcome})
		}
		for _, rate := range flakeRates {
			add(fmt.Sprint("flaky", rate), func(int, data.Run) data.Outcome { return flake(rng, rate) })
		}
		breaks := []int{rng.IntN(runs), rng.IntN(2 * runs)}
		length := 1 + rng.IntN(8)
		add("broken", func(number int, _ data.Run) data.Outcome {
			if slices.ContainsFunc(breaks, func(start int) bool { return start <= number && number < start+length }) {
				return data.TestFailed
			}
			return data.TestPassed
		})
		add("branch", func(number int, run data.Run) data.Outcome {
			if run.Event == history.PullRequest && (number+i)%9 == 0 {
				return data.TestFailed
			}
			return data.TestPassed
		})
		add("forged", func(_ int, run data.Run) data.Outcome {
			if run.Fork {
				return flake(rng, 0.5)
			}
			return data.TestPassed
		})
		if i >= testsOfEachKind/4 {
			continue
		}
		add("mended", func(number int, _ data.Run) data.Outcome {
			if number < runs/2 {
				return flake(rng, 0.3)
			}
			return data.TestPassed
		})
	}
	return subjects
}

// plantKnownAnswers runs the known subjects on pushes and pull requests by turns, with one outage that is re-run.
func plantKnownAnswers(t *testing.T, runs, lanes int) *planted.History {
	h := planted.New(t)
	subjects := knownSubjects(rand.New(rand.NewPCG(uint64(runs), uint64(lanes))), runs)
	for number := range runs {
		var run data.Run
		if number%2 == 1 {
			run = data.Run{Event: history.PullRequest, Branch: fmt.Sprint("topic", number), Fork: number%50 == 1}
		}
		usual := planted.Attempt{Reports: map[string][]planted.Test{}}
		outage := planted.Attempt{Reports: map[string][]planted.Test{}}
		for lane := range lanes {
			name := fmt.Sprint("lane-", string(rune('a'+lane)))
			for _, s := range subjects {
				usual.Reports[name] = append(
					usual.Reports[name],
					planted.Test{ID: s.id, Outcome: s.outcome(number, run)},
				)
				if number == runs/3 {
					outage.Reports[name] = append(
						outage.Reports[name],
						planted.Test{ID: s.id, Outcome: data.TestFailed},
					)
				}
			}
		}
		if number == runs/3 {
			h.Add(run, outage, usual)
		} else {
			h.Add(run, usual)
		}
	}
	return h
}
