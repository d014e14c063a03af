package shards

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

type timings = map[string]float64

func TestSplit(t *testing.T) {
	cases := []struct {
		name      string
		items     string
		timings   timings
		wantParts [][]string
		wantLoads []float64
	}{
		{
			name:      "the heaviest go first",
			items:     "a b c d e",
			timings:   timings{"a": 5, "b": 4, "c": 3, "d": 3, "e": 3},
			wantParts: [][]string{{"a", "d"}, {"b", "c", "e"}},
			wantLoads: []float64{8, 10},
		},
		{
			name:      "with no timings, the shards take turns",
			items:     "a b c d e",
			wantParts: [][]string{{"a", "c", "e"}, {"b", "d"}},
			wantLoads: []float64{3, 2},
		},
		{
			name:      "equal loads take the lowest shard",
			items:     "a b c d",
			timings:   timings{"a": 2, "b": 0, "c": 0, "d": 0},
			wantParts: [][]string{{"a"}, {"b", "c", "d"}, nil},
			wantLoads: []float64{2, 0, 0},
		},
		{
			name:      "a new item weighs the median, which a stale timing does not move",
			items:     "a b c d",
			timings:   timings{"a": 9, "c": 1, "d": 2, "z": 100},
			wantParts: [][]string{{"a"}, {"b", "d", "c"}},
			wantLoads: []float64{9, 5},
		},
	}
	for _, c := range cases {
		items, _ := Weigh(strings.Fields(c.items), c.timings, nil)
		parts, loads := Split(items, len(c.wantParts))
		if !cmp.Equal(parts, c.wantParts) || !slices.Equal(loads, c.wantLoads) {
			t.Errorf("%s: got %v with the loads %v, want %v with %v", c.name, parts, loads, c.wantParts, c.wantLoads)
		}
	}
}

func TestSlowest(t *testing.T) {
	if got := Slowest([]float64{5, 4, 3, 3, 3}, 2); got != 10 {
		t.Errorf("got %g, want 10", got)
	}
}

func TestMismatch(t *testing.T) {
	cases := []struct {
		name      string
		timings   timings
		wantAny   bool
		wantDrift float64
		wantText  string
	}{
		{
			name:     "the roster's timing is not stale",
			timings:  timings{"a": 1, "b": 4, "c": 2, "d": 3, "roster": 50},
			wantText: "0 of 4 items have no timing and weigh 2.5s each; 0 of 5 timings name no item",
		},
		{
			name:      "no timings",
			wantAny:   true,
			wantDrift: 1,
			wantText:  "4 of 4 items have no timing and weigh 1s each (a, b, c, d); 0 of 0 timings name no item",
		},
		{
			name:      "more are stale than missing",
			timings:   timings{"a": 1, "b": 4, "c": 2, "y": 9, "z": 9},
			wantAny:   true,
			wantDrift: 0.4,
			wantText:  "1 of 4 items have no timing and weigh 2s each (d); 2 of 5 timings name no item (y, z)",
		},
	}
	for _, c := range cases {
		_, got := Weigh([]string{"a", "b", "c", "d"}, c.timings, []string{"roster"})
		if got.Any() != c.wantAny || got.Drift() != c.wantDrift || got.String() != c.wantText {
			t.Errorf("%s: got any %v, drift %g and %q", c.name, got.Any(), got.Drift(), got.String())
		}
	}
}

func TestEverySplitIsAPartition(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for range 200 {
		names := make([]string, 1+rng.IntN(30))
		known := timings{}
		for i := range names {
			names[i] = strconv.Itoa(i)
			known[strconv.Itoa(rng.IntN(40))] = float64(rng.IntN(4))
		}
		n := 1 + rng.IntN(9)
		items, _ := Weigh(names, known, nil)
		split, _ := Split(items, n)
		var parts []Part
		for i, selected := range split {
			parts = append(parts, Part{Name: fmt.Sprintf("%d/%d", i+1, n), Items: selected})
		}
		if faults := Prove(parts, n, names, nil); faults != nil {
			t.Fatal(faults)
		}
	}
}

// parseParts reads parts that are written as "name=item,item name=item".
func parseParts(text string) []Part {
	var parts []Part
	for word := range strings.FieldsSeq(text) {
		name, items, _ := strings.Cut(word, "=")
		parts = append(parts, Part{Name: name, Items: strings.Fields(strings.ReplaceAll(items, ",", " "))})
	}
	return parts
}

func TestProveCatchesEachFault(t *testing.T) {
	cases := []struct {
		parts string
		base  string
		want  []string
	}{
		{parts: "fast=r 1/2=a 2/2=b", base: "a b r"},
		{parts: "fast=r 1/2=a,b", base: "a b r", want: []string{"parts that are missing (1): 2/2"}},
		{parts: "fast=r 1/2=a 1/2= 2/2=b", base: "a b r", want: []string{"parts that are given twice (1): 1/2"}},
		{parts: "fast=r 1/2=a 2/2= 2/3=b", base: "a b r", want: []string{"parts that are unknown (1): 2/3"}},
		{parts: "fast=r 1/2=a 2/2=", base: "a b r", want: []string{"in no part (1): b"}},
		{parts: "fast=r 1/2=a,b 2/2=b", base: "a b r", want: []string{"in several parts (1): b"}},
		{parts: "fast=r 1/2=a,x 2/2=b", base: "a b r", want: []string{"in a part, but not in the base (1): x"}},
		{parts: "fast= 1/2=a,r 2/2=b", base: "a b r", want: []string{"in the roster, but not in the fast part (1): r"}},
		{parts: "fast=r,a 1/2= 2/2=b", base: "a b r", want: []string{"in the fast part, but not in the roster (1): a"}},
		{
			parts: "fast=r 1/2= 2/2=",
			want: []string{
				"the base list is empty, so there is nothing to prove",
				"in the roster, but not in the base (1): r",
				"in a part, but not in the base (1): r",
			},
		},
	}
	for _, c := range cases {
		got := Prove(parseParts(c.parts), 2, strings.Fields(c.base), []string{"r"})
		if diff := cmp.Diff(c.want, got); diff != "" {
			t.Errorf("%s (-want +got):\n%s", c.parts, diff)
		}
	}
}

func TestTimingsFromReportsFindTheirItems(t *testing.T) {
	reported := timings{
		"tests.test_a.TestX::one[a::b]": 1,
		"tests.test_a::two":             2,
		"com.acme.CartTest$Inner::adds": 4,
		"tests.test_ab::x":              8,
	}
	byFile := ByFile(reported, []string{"tests/test_a.py", "src/test/java/com/acme/CartTest.java"})
	want := timings{"src/test/java/com/acme/CartTest.java": 4, "tests.test_ab": 8, "tests/test_a.py": 3}
	if diff := cmp.Diff(want, byFile); diff != "" {
		t.Errorf("by file (-want +got):\n%s", diff)
	}

	byTest := ByTest(reported, []string{"tests/test_a.py::TestX::one[a::b]", "tests/test_a.py::two"})
	want = timings{
		"tests/test_a.py::TestX::one[a::b]": 1,
		"tests/test_a.py::two":              2,
		"com.acme.CartTest$Inner::adds":     4,
		"tests.test_ab::x":                  8,
	}
	if diff := cmp.Diff(want, byTest); diff != "" {
		t.Errorf("by test (-want +got):\n%s", diff)
	}
}
