package render

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"almanac/analyze/suites"
	"almanac/internal/testid"
	"almanac/render/pages"
)

func TestANameRepeatsOnlyOneWordOfThePreviousOne(t *testing.T) {
	got := namesOf([]testid.ID{
		"shop.cart::adds_one",
		"shop.cart::adds_only[1-2]",
		"shop.cart::adds_only[1-3]",
		"shop.größe.a.b::c",
		"shop.größe.a.b::d",
	})
	want := testNames{
		Shared: []int{0, 11, 16, 0, 0},
		Rest: []string{
			"shop.cart::adds_one",
			"adds_only[1-2]",
			"only[1-3]",
			"shop.größe.a.b::c",
			"shop.größe.a.b::d",
		},
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestOfTooManyTestsTheSearchKeepsTheTroubledAndTheTimed(t *testing.T) {
	known := []suites.KnownTest{{ID: "a"}, {ID: "b"}, {ID: "flaky"}, {ID: "timed", Seconds: new(1.0)}}
	tests, leftOut := chooseTests([]pages.Entry{{Text: "only in a log"}, {Text: "flaky"}}, known, 4)
	if diff := cmp.Diff([]testid.ID{"a", "flaky", "only in a log", "timed"}, idsOf(tests)); diff != "" || leftOut != 1 {
		t.Errorf("%d are left out, want 1; (-want +got):\n%s", leftOut, diff)
	}
}
