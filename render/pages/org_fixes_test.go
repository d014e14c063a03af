package pages

import (
	"testing"

	"almanac/analyze/org"
	"almanac/internal/utc"
)

func TestASpellOfOneMomentIsGivenNoLength(t *testing.T) {
	shared := &org.Shared{Spells: []utc.Span{{Since: utc.Day, Until: utc.Day}}}
	if got := sharedWhen(shared).Detail; got != "all at once" {
		t.Errorf("got %q, want %q", got, "all at once")
	}
}
