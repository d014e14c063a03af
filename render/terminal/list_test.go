package terminal

import (
	"strings"
	"testing"
)

func TestAListIsCutOnlyIfThatSavesALine(t *testing.T) {
	for items, want := range map[string]string{"a b": "a b", "a b c": "a b c", "a b c d": "a b and 2 more"} {
		var out text
		list(&out, strings.Fields(items), 2, func(item string) string { return item })
		if got := strings.Join(strings.Fields(out.String()), " "); got != want {
			t.Errorf("%s: got %q, want %q", items, got, want)
		}
	}
}
