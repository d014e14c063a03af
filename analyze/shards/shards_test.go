package shards

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

func TestSplit(t *testing.T) {
	type timings = map[string]float64
	for _, c := range []struct {
		names   string
		timings timings
		n       int
		want    string
	}{
		{"a b c d e", timings{"a": 5, "b": 4, "c": 3, "d": 3, "e": 3}, 2, "[[a d] [b c e]] [8 10] false"},
		{"a b c d e", nil, 2, "[[a c e] [b d]] [3 2] true"},
		{"a b c d", timings{"a": 2, "b": 0, "c": 0, "d": 0}, 3, "[[a] [b c d] []] [2 0 0] false"},
		{"a b c d", timings{"a": 9, "c": 1, "d": 2, "z": 100}, 2, "[[a] [b d c]] [9 5] true"},
		{"a b c", timings{"a": 1, "b": 4, "roster": 50}, 1, "[[b c a]] [7.5] true"},
	} {
		items, mismatch := Weigh(strings.Fields(c.names), c.timings, []string{"roster"})
		parts, loads := Split(items, c.n)
		if got := fmt.Sprint(parts, loads, mismatch.Any()); got != c.want {
			t.Errorf("%v: got %s, want %s", c.timings, got, c.want)
		}
	}
}

func TestEverySplitIsAPartition(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for range 200 {
		names, timings, n := make([]string, 1+rng.IntN(30)), map[string]float64{}, 1+rng.IntN(9)
		for i := range names {
			names[i], timings[fmt.Sprint(rng.IntN(40))] = fmt.Sprint(i), float64(rng.IntN(4))
		}
		items, _ := Weigh(names, timings, nil)
		split, _ := Split(items, n)
		var parts []Part
		for i, items := range split {
			parts = append(parts, Part{fmt.Sprintf("%d/%d", i+1, n), items})
		}
		if faults := Prove(parts, n, names, nil); faults != nil {
			t.Fatal(faults)
		}
	}
}

func TestProveCatchesEachPlantedFault(t *testing.T) {
	for spec, want := range map[string]string{
		"fast=r 1/2=a 2/2=b":      "",
		"fast=r 1/2=a,b":          "parts that are missing (1): 2/2",
		"fast=r 1/2=a 1/2= 2/2=b": "parts that are given twice (1): 1/2",
		"fast=r 1/2=a 2/3=b":      "parts that are unknown (1): 2/3",
		"fast=r 1/2=a 2/2=":       "in no part (1): b",
		"fast=r 1/2=a,b 2/2=b":    "in several parts (1): b",
		"fast=r 1/2=a,x 2/2=b":    "in a part, but not in the base (1): x",
		"fast= 1/2=a,r 2/2=b":     "in the roster, but not in the fast part (1): r",
		"fast=r,a 1/2= 2/2=b":     "in the fast part, but not in the roster (1): a",
	} {
		var parts []Part
		for word := range strings.FieldsSeq(spec) {
			name, items, _ := strings.Cut(word, "=")
			parts = append(parts, Part{name, strings.Fields(strings.ReplaceAll(items, ",", " "))})
		}
		if got := strings.Join(Prove(parts, 2, []string{"a", "b", "r"}, []string{"r"}), "; "); !strings.Contains(got, want) || (got == "") != (want == "") {
			t.Errorf("%s: got %q, want %q", spec, got, want)
		}
	}
	if got := fmt.Sprint(Prove([]Part{{"fast", []string{"gone"}}, {"1/1", []string{"a"}}}, 1, []string{"a"}, []string{"gone"})); !strings.Contains(got, "in the roster, but not in the base") {
		t.Errorf("a deleted roster file gave %s", got)
	}
}

func TestTimingsFromReportsFindTheirItems(t *testing.T) {
	timings := map[string]float64{"tests.test_a.TestX::one[a::b]": 1, "tests.test_a::two": 2, "com.acme.CartTest$Inner::adds": 4, "tests.test_ab::x": 8}
	if got := fmt.Sprint(ByFile(timings, []string{"tests/test_a.py", "src/test/java/com/acme/CartTest.java"})); got != "map[src/test/java/com/acme/CartTest.java:4 tests.test_ab:8 tests/test_a.py:3]" {
		t.Error(got)
	}
	if got := ByTest(timings, []string{"tests/test_a.py::TestX::one[a::b]", "tests/test_a.py::two"}); got["tests/test_a.py::TestX::one[a::b]"] != 1 || got["tests/test_a.py::two"] != 2 {
		t.Error(got)
	}
}
