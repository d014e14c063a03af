package words

import (
	"slices"
	"testing"
)

func TestCompareNaturally(t *testing.T) {
	want := []string{"", "32 bit", "lint", "macOS", "MSan", "Test", "test", "test (2)", "test (10)"}
	got := slices.Clone(want)
	slices.Reverse(got)
	slices.SortFunc(got, CompareNaturally)
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
