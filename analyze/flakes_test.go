package analyze_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"almanac/analyze"
	"almanac/analyze/flakes"
	"almanac/data"
	"almanac/internal/utc"
)

func TestStateAndTarget(t *testing.T) {
	for history, want := range map[string]string{ // state, flaky, failed, rolling set, breach
		"p y p":                           "flaky 1 0 {3 1 undecided} false",
		"p fp p":                          "flaky 1 0 {3 1 undecided} false",
		"p ffy s pf":                      "flaky 1 0 {3 1 undecided} false",
		"p fs ff p":                       "failed 0 2 {4 2 undecided} false",
		"y p*99 y p*98 y":                 "flaky 3 0 {200 3 breach} true",
		"y p*99 y p*99 y":                 "flaky 3 0 {200 2 met} false",
		"p f f f":                         "broken 0 3 {4 3 undecided} false",
		"p f f f pr:p fork:p":             "broken 0 3 {5 3 undecided} false",
		"p*197 f f f p":                   "failed 0 3 {200 3 over} false",
		"p f p f f p f p":                 "flaky 0 4 {8 4 breach} true",
		"p queue:f p queue:f p queue:f p": "failed 0 3 {7 3 undecided} false",
		"p pr:f*5 p":                      "failed 0 5 {2 0 undecided} false",
		"p fork:y*5 p":                    "failed 5 0 {2 0 undecided} false",
		"y p y p y p y p y p*40":          "fixed 5 0 {49 5 breach} true",
		"y p*40":                          "flaky 1 0 {41 1 undecided} false",
	} {
		got := testNamed(newPlant(t).history(history).record(""), "t")
		equal(t, history, want, got.State, got.Flaky, got.Failed, got.Rolling, got.Breach)
	}
}

func TestOnlyTheOpeningAttemptCounts(t *testing.T) {
	p := newPlant(t).history("pf py")
	p.add(data.Run{}, attempt{conclusion: data.ActionRequired}, of('f', "junit"), of('p', "other-lane"))
	p.add(data.Run{}, attempt{conclusion: data.Failure}, of('p', "junit"))
	p.add(data.Run{}, of('f', "junit"), attempt{conclusion: "running", reports: of('p', "junit").reports})
	f := p.record("").Flakes
	equal(t, "executions, passed, flaky, failed, lost lanes", "4 2 0 2 2", f.Executions, f.Passed, f.Flaky, f.Failed, f.LanesWithoutFirstAttempt)
	equal(t, "upper bound", "the first attempt's report was lost in 1 run", *f.Tests[0].UpperBound)
}

func TestALaneBreachesOnItsOwn(t *testing.T) {
	p := newPlant(t)
	for i := range 200 {
		linux := []rune{'p', 'y'}[min(i%80, 1)^1]
		run := 500 + int64(i)
		p.add(data.Run{ID: run}, attempt{reports: map[string][]test{
			fmt.Sprintf("linux-%d-%040x-attempt-1-seed%d", run, i, i): {{"t", outcomes[linux], ""}}, "macos": {{"t", data.TestPassed, ""}}}})
	}
	got := testNamed(p.record("[flakes]\nlane_strip = ['-seed\\d+']"), "t")
	equal(t, "sets", "{200 1 met} [{ci.yml/linux {200 3 breach}}] true", got.Rolling, got.Lanes, got.Breach)
}

func TestAllowlist(t *testing.T) {
	for _, c := range []struct {
		history, more, want string
		age                 utc.Time
	}{
		{"y", "", "{14 false false false} []", 14},
		{"y", "", "{15 true false true} [allowlist-expired]", 15},
		{"y y y", "", "{0 false false true} [test-breach]", 0},
		{"y y y", "exception_until = " + start.Date(), "{30 true true false} []", 30},
		{"y", "exception_until = " + (start - utc.Day).Date(), "{30 true false true} [allowlist-expired]", 30},
	} {
		r := newPlant(t).history(c.history).record(fmt.Sprintf("[[flakes.allowlist]]\ntest='t'\nowner='@a'\nissue=1\nadded=%s\n%s", (start - c.age*utc.Day).Date(), c.more))
		var rules []string
		for _, a := range r.Alerts {
			rules = append(rules, a.Rule)
		}
		equal(t, c.history+" "+c.more, c.want, *testNamed(r, "t").Allowlist, rules)
	}
	r := newPlant(t).history("y p*330 y y").record("[[flakes.allowlist]]\ntest='t'\nadded=2026-09-04\n[[flakes.allowlist]]\ntest='gone'\nadded=2026-09-04")
	equal(t, "rising, unowned, unseen", "true true healthy", raised(r, "test-rising"), raised(r, "allowlist-unowned"), testNamed(r, "gone").State)
	for history, want := range map[string]bool{"y": true, "fp": false} {
		r = newPlant(t).history(history).record("[[flakes.allowlist]]\ntest='other'\nadded=2026-09-04")
		equal(t, "retried without being listed, in "+history, fmt.Sprint(want), raised(r, "retry-not-allowlisted"))
	}
}

func TestRegressions(t *testing.T) {
	for story, want := range map[string]int{
		"p pr:y | f f": 1, "p queue:y | p f": 1, "f pr:y | f": 0, "p pr:p | f": 0, "p pr:y | p*49 f": 0, "p pr:y | f p f": 1, "pr:y | f": 0,
	} {
		before, after, _ := strings.Cut(story, "|")
		equal(t, story, fmt.Sprint(want), testNamed(newPlant(t).history(before).merge(1).history(after).record(""), "t").Regressions)
	}
}

func TestOnset(t *testing.T) {
	onset := testNamed(newPlant(t).history("p*100"+strings.Repeat(" y p", 15)).record(""), "t").Onset
	if first := start + 101*utc.Hour; onset == nil || onset.From >= first || onset.From < first-8*utc.Hour || onset.To < first || onset.To > first+4*utc.Hour {
		t.Errorf("got %+v, want a few runs around %s", onset, first)
	}
	for _, steady := range []string{strings.Repeat(" y p*9", 20), strings.Repeat(" y p", 15) + " p*30"} {
		equal(t, "onset of a rate that did not rise", "<nil>", testNamed(newPlant(t).history(steady).record(""), "t").Onset)
	}
}

func TestCausesParentsAndHarm(t *testing.T) {
	p := newPlant(t)
	red := func(tests ...test) attempt {
		return attempt{data.Failure, []job{{name: "test", conclusion: data.Failure, seconds: 60}}, map[string][]test{"go": tests}}
	}
	green := attempt{"", []job{{name: "test", seconds: 120}}, map[string][]test{"go": {{"p::TestA", data.TestPassed, ""}, {"p::TestA/x", data.TestPassed, ""}, {"p::TestB", data.TestPassed, ""}}}}
	pull := data.Run{Event: "pull_request", Branch: "topic", Pull: 4}
	p.add(pull, red(test{"p::TestA", data.TestFailed, ""}, test{"p::TestA/x", data.TestFailed, "a_test.go:9: dial 127.0.0.1:4001 in /tmp/x1: refused"}), green)
	p.add(pull, red(test{"p::TestA", data.TestFailed, ""}, test{"p::TestA/x", data.TestFailed, "other"}, test{"p::TestB", data.TestFailed, "b_test.go:7: dial 127.0.0.1:52 in /tmp/y: refused"}), green)
	p.add(data.Run{}, attempt{conclusion: data.Failure, jobs: []job{{name: "build", conclusion: data.Failure}}}, attempt{jobs: []job{{name: "build", seconds: 30}}})
	f := p.record("").Flakes
	equal(t, "top cause", "dial N in TMP: refused 2 0.6666666666666666", f.Causes[0].Pattern, f.Causes[0].Tests, *f.Causes[0].Share)
	equal(t, "the parent", "p::TestA p::TestA/x", f.Tests[2].ID, f.Tests[2].FoldedUnder)
	var ranked []string
	for _, fix := range f.Ranked {
		ranked = append(ranked, fmt.Sprint(fix.Name, " ", fix.Harm.RerunSeconds, " ", fix.Harm.Pulls))
	}
	equal(t, "ranked", "[p::TestA/x 180 1 p::TestB 60 1 ci.yml / build 30 0]", ranked)
	equal(t, "jobs", "test 2 2 build map[work:1]", f.Jobs[0].Job, f.Jobs[0].Flaky, f.Jobs[0].Runs, f.Jobs[1].Job, f.Jobs[1].Steps)
}

func TestAMassFailureIsOneEvent(t *testing.T) {
	p, down, up := newPlant(t), []test{}, []test{}
	for i := range 40 {
		down, up = append(down, test{fmt.Sprint("t", i), data.TestFailed, fmt.Sprint("no database on port ", i)}), append(up, test{fmt.Sprint("t", i), data.TestPassed, ""})
	}
	p.add(data.Run{}, attempt{conclusion: data.Failure, reports: map[string][]test{"junit": down}}, attempt{reports: map[string][]test{"junit": up}})
	r := p.record("")
	equal(t, "flaky executions, flaky tests, causes, event", "40 0 0 no database on port N", r.Flakes.Flaky, r.Headline.FlakyTests, len(r.Flakes.Causes), r.Flakes.MassFailures[0].Pattern)
}

// TestClassifier measures the state flaky on seeded histories with known answers. With -v it prints the table of docs/figures.md.
func TestClassifier(t *testing.T) {
	rates := []float64{0.005, 0.02, 0.05, 0.2}
	var right, called int
	for _, shape := range [][2]int{{50, 1}, {200, 1}, {50, 4}, {400, 1}, {100, 8}} {
		record := plantKnownAnswers(t, shape[0], shape[1], rates)
		found, ownRight, ownCalled := map[string]int{}, 0, 0
		for _, test := range record.Flakes.Tests {
			if kind, _, _ := strings.Cut(string(test.ID), "#"); test.State == flakes.Flaky {
				found[kind]++
				if ownCalled++; strings.HasPrefix(kind, "flaky") {
					ownRight++
				}
			}
		}
		line := fmt.Sprintf("| %d | %d | %.3f |", shape[0], shape[1], float64(ownRight)/float64(ownCalled))
		for _, rate := range rates {
			recall := float64(found[fmt.Sprint("flaky", rate)]) / eachKind
			if line += fmt.Sprintf(" %.3f |", recall); rate >= 0.02 && shape[0]*shape[1] >= 200 && recall < 0.95 {
				t.Errorf("%v: recall at %g is %.3f", shape, rate, recall)
			}
		}
		t.Log(line, found)
		right, called = right+ownRight, called+ownCalled
	}
	precision := float64(right) / float64(called)
	if t.Logf("precision %.4f, of %d", precision, called); precision < 0.99 {
		t.Fail()
	}
}

const eachKind = 200

// plantKnownAnswers has flaky tests, retried twice in the run, and as many that only look so: broken on the
// default branch once or twice, broken by pull requests, forged by forks, caught in an outage, or mended half-way.
func plantKnownAnswers(t *testing.T, runs, lanes int, rates []float64) *analyze.Record {
	p, rng := newPlant(t), rand.New(rand.NewPCG(uint64(runs), uint64(lanes)))
	type subject struct {
		id      string
		outcome func(run int, r *data.Run) data.Outcome
	}
	flake := func(rate float64) data.Outcome {
		switch {
		case rng.Float64() >= rate:
			return data.TestPassed
		case rng.Float64() < rate*rate:
			return data.TestFailed
		}
		return data.TestFlaky
	}
	failIf := func(yes bool) data.Outcome {
		return map[bool]data.Outcome{true: data.TestFailed, false: data.TestPassed}[yes]
	}
	var subjects []subject
	for i := range eachKind {
		add := func(kind string, outcome func(int, *data.Run) data.Outcome) {
			subjects = append(subjects, subject{fmt.Sprint(kind, "#", i), outcome})
		}
		for _, rate := range rates {
			add(fmt.Sprint("flaky", rate), func(int, *data.Run) data.Outcome { return flake(rate) })
		}
		first, second, length := rng.IntN(runs), rng.IntN(2*runs), 1+rng.IntN(8)
		add("broken", func(run int, _ *data.Run) data.Outcome {
			return failIf(uint(run-first) < uint(length) || uint(run-second) < uint(length))
		})
		add("branch", func(run int, r *data.Run) data.Outcome { return failIf(r.Event == "pull_request" && (run+i)%9 == 0) })
		add("forged", func(_ int, r *data.Run) data.Outcome { return flake(map[bool]float64{true: 0.5}[r.Fork]) })
		if i < eachKind/4 {
			add("mended", func(run int, _ *data.Run) data.Outcome { return flake(map[bool]float64{true: 0.3}[run < runs/2]) })
		}
	}
	for run := range runs {
		r := data.Run{}
		if run%2 == 1 {
			r = data.Run{Event: "pull_request", Branch: fmt.Sprint("topic", run), Fork: run%50 == 1}
		}
		attempts := []attempt{{reports: map[string][]test{}}, {reports: map[string][]test{}}}
		for lane := range lanes {
			for _, s := range subjects {
				name := fmt.Sprint("lane", lane)
				attempts[0].reports[name] = append(attempts[0].reports[name], test{id: s.id, outcome: s.outcome(run, &r)})
				if run == runs/3 { // an outage, and its re-run
					attempts[1].reports[name] = append(attempts[1].reports[name], attempts[0].reports[name][len(attempts[1].reports[name])])
					attempts[0].reports[name][len(attempts[1].reports[name])-1].outcome = data.TestFailed
				}
			}
		}
		p.add(r, attempts[:1+min(len(attempts[1].reports), 1)]...)
	}
	return p.record("")
}
