package verdict

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"almanac/data"
)

// parse reads a run a word: a conclusion if it is completed, STATUS/CONCLUSION otherwise, or - if it is absent.
func parse(words string) (runs []State, deferred bool) {
	for word := range strings.FieldsSeq(words) {
		status, conclusion, unfinished := strings.Cut(word, "/")
		switch {
		case word == "deferred":
			deferred = true
		case word == "-":
			runs = append(runs, State{})
		case unfinished:
			runs = append(runs, State{Status: status, Conclusion: conclusion})
		default:
			runs = append(runs, State{Status: data.Completed, Conclusion: word})
		}
	}
	return runs, deferred
}

func TestClassify(t *testing.T) {
	for want, cases := range map[Verdict][]string{
		Green: {"success", "success success success"},
		Red: {
			"success failure",
			"success timed_out",
			"success startup_failure",
			"success action_required",
			"failure in_progress/",
			"- failure",
			"cancelled failure",
			"timed_out cancelled",
			"skipped failure",
			"deferred failure success",
			"deferred cancelled in_progress/ - startup_failure",
		},
		InfraError: {
			"cancelled",
			"success cancelled",
			"cancelled skipped",
			"cancelled completed/",
		},
		Running: {
			"deferred success success",
			"deferred cancelled",
			"deferred success -",
			"",
			"- -",
			"success -",
			"success in_progress/ -",
			"success in_progress/",
			"success queued/",
			"waiting/ requested/ pending/",
			"cancelled in_progress/",
			"cancelled queued/ success",
			"cancelled -",
			"skipped success",
			"skipped skipped",
			"success neutral",
			"success stale",
			"success completed/",
			"success something_new",
			"success in_progress/failure",
			"success in_progress/success",
		},
	} {
		for _, words := range cases {
			if got := Classify(parse(words)); got != want {
				t.Errorf("%q is %s, want %s", words, got, want)
			}
		}
	}
}

func TestInfraErrorIsNeverGreenNeverEarlyAndHidesNoRed(t *testing.T) {
	words := strings.Fields("success success success cancelled cancelled failure timed_out skipped neutral " +
		"- queued/ in_progress/failure deferred")
	rng := rand.New(rand.NewPCG(1, 1))
	seen := 0
	for range 20_000 {
		picked := make([]string, rng.IntN(5))
		for i := range picked {
			picked[i] = words[rng.IntN(len(words))]
		}
		has := func(some ...string) bool {
			return slices.ContainsFunc(picked, func(word string) bool { return slices.Contains(some, word) })
		}
		got := Classify(parse(strings.Join(picked, " ")))
		if got == InfraError {
			seen++
		}
		falselyGreen := got == Green && has("cancelled")
		early := got == InfraError && has("-", "queued/", "in_progress/failure", "deferred")
		if falselyGreen || early || (got == Red) != has("failure", "timed_out") {
			t.Fatalf("%v is %s", picked, got)
		}
	}
	if seen < 100 {
		t.Errorf("only %d cases were infra-error", seen)
	}
}
