package testreport

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"almanac/data"
	"almanac/internal/testid"
)

func TestParseSeconds(t *testing.T) {
	for text, want := range map[string]int32{
		"1.5":         1500,
		"0.057":       57,
		"999999.999":  999_999_999,
		"2147484.000": data.NoDuration,
		"-1.000":      data.NoDuration,
		"1.000":       1000,
		".125":        125,
		"1,234.567":   1_234_567,
		"1,234.56":    1_234_560,
		"1.234,5":     1_234_500,
		"0,25":        250,
		"0.":          0,
		"-0.000000":   0,
		"12ms":        12,
		"2 s":         2000,
		"":            data.NoDuration,
		"-1":          data.NoDuration,
		"NaN":         data.NoDuration,
		"1e99":        data.NoDuration,
	} {
		if got := ParseSeconds([]byte(text)); got != want {
			t.Errorf("%q: got %d, want %d", text, got, want)
		}
	}
}

func TestRetryAddsUpTheTriesAndKeepsTheFirstMessage(t *testing.T) {
	got := Case{Outcome: data.TestFailed, DurationMS: data.NoDuration}
	got.Retry(&Case{Outcome: data.TestFailed, DurationMS: 5, Message: "first"})
	got.Retry(&Case{Outcome: data.TestFlaky, DurationMS: math.MaxInt32, Message: "second", Retries: 1})
	want := Case{Outcome: data.TestFlaky, DurationMS: math.MaxInt32, Message: "first", Retries: 3}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestCounts(t *testing.T) {
	var got Counts
	got.Add([]Case{
		{Outcome: data.TestPassed},
		{Outcome: data.TestFlaky, Retries: 2},
		{Outcome: data.TestFailed, Retries: 1},
		{Outcome: data.TestSkipped},
	})
	if want := (Counts{Tests: 4, Passed: 1, Flaky: 1, Failed: 1, Skipped: 1, Retries: 3}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestStandInsAreKnownByTheirNames(t *testing.T) {
	cases := []struct {
		group, name string
		want        bool
	}{
		{name: `Ledger "before all" hook in "Ledger"`, want: true},
		{name: `Ledger "after each" hook`, want: true},
		{name: `runs a "before each" hook first`},
		{group: "quay.CraneTest", want: true},
		{group: "quay.CraneTest", name: "initializationError", want: true},
		{group: "quay.CraneTest", name: "@BeforeMethod rig", want: true},
		{group: "quay.CraneTest", name: "@smoke lifts"},
		{name: "setUpClass (tests.test_tide.Gauge)", want: true},
		{group: "Gauge", name: "setUpClassifiesTides"},
		{group: "unittest.loader._FailedTest", name: "test_moon", want: true},
		{name: "An uncaught error was detected outside of a test", want: true},
		{name: "TestMain", want: true},
		{group: "example.org/harbour", name: "TestMain"},
	}
	for _, c := range cases {
		if got := NewCase(c.group, c.name, "").StandIn; got != c.want {
			t.Errorf("%s::%s: got %v, want %v", c.group, c.name, got, c.want)
		}
	}
}

func TestAStandInIsAProblemOnlyIfItFailed(t *testing.T) {
	c := NewCase("quay.CraneTest", "classMethod", "")
	c.Outcome = data.TestFlaky
	if c.IsProblem() {
		t.Error("one that passed on a retry is a problem")
	}
	c.Outcome = data.TestFailed
	c.Message = "no database"
	want := Case{File: "quay.CraneTest", Outcome: data.TestFailed, Message: "classMethod: no database"}
	if diff := cmp.Diff(want, c.AsProblem()); diff != "" || !c.IsProblem() {
		t.Errorf("one that failed is not that problem: %s", diff)
	}
}

// Where a runner never repeats a test, every case must end up with an id of its own, which is still plainly its name.
func TestDifferentTestsNeverShareAnID(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	scopes := []*Scope{
		{Declared: true, RunsEachOnce: true},
		{Name: "v1", Declared: true, RunsEachOnce: true},
		{Name: "v2", Declared: true, RunsEachOnce: true},
	}
	files := []string{"", "/src/a/t.js", "/src/b/t.js", "t.js"}
	for range 200 {
		var cases []Case
		for range 12 {
			c := NewCase("", fmt.Sprint("t", random.IntN(2)), files[random.IntN(len(files))])
			c.Scope = scopes[random.IntN(len(scopes))]
			cases = append(cases, c)
		}
		before := slices.Clone(cases)
		TellApart(cases)
		seen := map[testid.ID]bool{}
		for i, c := range cases {
			if seen[c.ID] || c.ID.Plain() != before[i].ID {
				t.Fatalf("%s became %s, among %+v", before[i].ID, c.ID, cases)
			}
			seen[c.ID] = true
		}
	}
}

func TestOnlyDeclaredScopesTellTestsApartAcrossReports(t *testing.T) {
	cases := []Case{
		{ID: "a [no. 2]", Scope: &Scope{Name: "chromium", Declared: true}},
		{ID: "a [in webkit]", Scope: &Scope{Name: "webkit", Declared: true}},
		{ID: "b", Scope: &Scope{Name: "chromium", Declared: true}},
		{ID: "b", Scope: &Scope{Name: "linux"}},
		{ID: "b"},
	}
	TellApartAcrossReports(cases)
	var got []testid.ID
	for _, c := range cases {
		got = append(got, c.ID)
	}
	if want := []testid.ID{"a [in chromium] [no. 2]", "a [in webkit]", "b", "b", "b"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestEachLineStopsAtTheFirstError(t *testing.T) {
	var got []string
	err := EachLine(strings.NewReader("one\r\n\ntwo\nthree"), func(line []byte) error {
		got = append(got, string(line))
		if string(line) == "two" {
			return ErrNotReport
		}
		return nil
	})
	if !errors.Is(err, ErrNotReport) || !slices.Equal(got, []string{"one", "", "two"}) {
		t.Errorf("got %q and %v", got, err)
	}
}

func TestNamesThatWereWrittenDifferentlyAreNumberedAndRepeatsAreNot(t *testing.T) {
	var cases []Case
	for _, name := range []string{`t[a\b.txt]`, `t[a\b.txt]`, "t[a/b.txt]", `t[a\\b.txt]`, "t[a/b.txt]"} {
		cases = append(cases, NewCase("", name, ""))
	}
	TellApart(cases)
	var got []testid.ID
	for _, c := range cases {
		got = append(got, c.ID)
	}
	want := []testid.ID{"t[a/b.txt] [no. 2]", "t[a/b.txt] [no. 2]", "t[a/b.txt]", "t[a/b.txt] [no. 3]", "t[a/b.txt]"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAProblemIsCleanedLikeATest(t *testing.T) {
	var report Report
	report.AddProblem("two\nlines", " password=hunter22 ")
	want := []Case{{File: "two lines", Outcome: data.TestFailed, Message: "password=***"}}
	if diff := cmp.Diff(want, report.Problems); diff != "" {
		t.Error(diff)
	}
}

func TestAReportKeepsItsCasesAsItsMemoryChanges(t *testing.T) {
	for _, count := range []int{manyCases + 1, 1000, 3, 0} {
		report := New(JUnit)
		var want []Case
		for i := range count {
			want = append(want, Case{DurationMS: int32(i)})
			if err := report.Add(want[i]); err != nil {
				t.Fatal(err)
			}
		}
		report.Trim()
		other := New(JUnit)
		if err := other.Add(Case{ID: "of another report"}); err != nil {
			t.Fatal(err)
		}
		if !slices.Equal(report.Cases, want) || cap(report.Cases) > 2*count {
			t.Errorf("of %d cases, got %d with room for %d, or other ones", count, len(report.Cases), cap(report.Cases))
		}
		report.Release()
	}
}
