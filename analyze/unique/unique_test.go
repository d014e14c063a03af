package unique

import (
	"strconv"
	"testing"

	"github.com/google/go-cmp/cmp"

	"almanac/internal/config"
	"almanac/internal/testid"
)

// linux is a job whose tests take a second each.
func linux(name string, tests ...testid.ID) Job {
	job := Job{Name: name, Tier: "linux", Tests: map[testid.ID]Test{}}
	for _, test := range tests {
		job.Tests[test] = Test{Seconds: 1}
	}
	return job
}

// sharing is the overlap of two such jobs in the test "x".
func sharing(first, second string) *Overlap {
	return &Overlap{Jobs: [2]string{first, second}, Tier: "linux", Tests: 1, Seconds: 1, Examples: []string{"x"}}
}

func TestCompare(t *testing.T) {
	windows := linux("windows", "x")
	windows.Tier = "windows"
	matrix := []Job{linux("c", "x"), linux("a", "x"), linux("b", "x")}
	cases := []struct {
		name     string
		jobs     []Job
		allPairs bool
		want     Finding
	}{
		{name: "disjoint jobs", jobs: []Job{linux("a", "x"), linux("b", "y")}},
		{
			name: "tiers are not compared",
			jobs: []Job{linux("a", "x"), windows},
			want: Finding{Vacuous: []string{"no tier has two jobs"}},
		},
		{
			name: "an empty job",
			jobs: []Job{linux("a", "x"), linux("b")},
			want: Finding{Vacuous: []string{"b selects no test"}},
		},
		{
			name: "each against the first",
			jobs: matrix,
			want: Finding{Overlaps: []*Overlap{sharing("a", "b"), sharing("a", "c")}},
		},
		{
			name:     "all pairs",
			jobs:     matrix,
			allPairs: true,
			want: Finding{
				Overlaps: []*Overlap{sharing("a", "b"), sharing("a", "c"), sharing("b", "c")},
			},
		},
	}
	for _, c := range cases {
		if diff := cmp.Diff(c.want, Compare(c.jobs, &config.Unique{}, c.allPairs)); diff != "" {
			t.Errorf("%s (-want +got):\n%s", c.name, diff)
		}
	}
}

func TestTheLargestOverlapComesFirstWithTheCheaperJobsSeconds(t *testing.T) {
	slow := linux("slow", "x")
	quick := linux("quick")
	for i := range 12 {
		test := testid.ID(strconv.Itoa(10 + i))
		slow.Tests[test] = Test{Seconds: 5}
		quick.Tests[test] = Test{Seconds: 2}
	}
	want := []*Overlap{
		{
			Jobs:     [2]string{"quick", "slow"},
			Tier:     "linux",
			Tests:    12,
			Seconds:  24,
			Examples: []string{"10", "11", "12", "13", "14", "15", "16", "17", "18", "19"},
		},
		sharing("a", "slow"),
	}
	got := Compare([]Job{linux("a", "x"), slow, quick}, &config.Unique{}, true)
	if diff := cmp.Diff(want, got.Overlaps); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestAllowlist(t *testing.T) {
	const test = "tests.cart::adds"
	smoke := linux("smoke")
	smoke.Tests[test] = Test{File: "tests/cart.py", Markers: []string{"quick"}}
	jobs := []Job{smoke, linux("unit (1)", test), linux("unit (2)", "other")}
	both := config.Globs{"unit (*)", "smoke"}
	cases := []struct {
		name        string
		entry       config.Overlap
		wantAllowed int
		wantBad     []string
	}{
		{name: "by marker", entry: config.Overlap{Jobs: both, Marker: "quick"}, wantAllowed: 1},
		{name: "by file", entry: config.Overlap{Jobs: both, Files: config.Globs{"tests/*.py"}}, wantAllowed: 1},
		{name: "by group", entry: config.Overlap{Jobs: both, Files: config.Globs{"tests.cart"}}, wantAllowed: 1},
		{
			name:    "another marker",
			entry:   config.Overlap{Jobs: both, Marker: "slow"},
			wantBad: []string{"unique.allow entry 1 covers nothing; remove it, and lower unique.ceiling"},
		},
		{
			name:    "an unknown job",
			entry:   config.Overlap{Jobs: config.Globs{"smoke", "gone"}, Marker: "quick"},
			wantBad: []string{"unique.allow entry 1 names the unknown job gone"},
		},
		{
			name:    "two shards",
			entry:   config.Overlap{Jobs: config.Globs{"unit (*)", "unit (*)"}, Marker: "quick"},
			wantBad: []string{"unique.allow entry 1 pairs two parts of one family, which must be disjoint"},
		},
	}
	for _, c := range cases {
		got := Compare(jobs, &config.Unique{Allow: []config.Overlap{c.entry}}, true)
		if overlap := got.Overlaps[0]; overlap.Allowed != c.wantAllowed || overlap.Tests != 1-c.wantAllowed {
			t.Errorf("%s: got %+v, want %d allowed", c.name, overlap, c.wantAllowed)
		}
		if diff := cmp.Diff(c.wantBad, got.BadEntries); diff != "" {
			t.Errorf("%s (-want +got):\n%s", c.name, diff)
		}
	}
}

func TestTier(t *testing.T) {
	cases := []struct {
		labels []string
		want   string
	}{
		{labels: []string{"ubuntu-24.04"}, want: "linux"},
		{labels: []string{"self-hosted", "Linux"}, want: "linux"},
		{labels: []string{"macOS-14"}, want: "macos"},
		{labels: []string{"ubuntu-latest", "gpu"}, want: "cuda"},
		{labels: []string{"self-hosted"}, want: ""},
	}
	for _, c := range cases {
		if got := Tier(c.labels, map[string]string{"gpu": "cuda"}); got != c.want {
			t.Errorf("%v: got %q, want %q", c.labels, got, c.want)
		}
	}
}
