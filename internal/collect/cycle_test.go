package collect

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestACycleCountsAsAMapDoes(t *testing.T) {
	cases := []struct {
		name, keys, wantOrder string
	}{
		{name: "the same order each time", keys: "a b c a b c a b c", wantOrder: "a b c"},
		{name: "a key left out", keys: "a b c a c a b c", wantOrder: "a b c"},
		{name: "a key put in", keys: "a c a b c a b c", wantOrder: "a c b"},
		{name: "backwards", keys: "a b c c b a", wantOrder: "a b c"},
		{name: "one key", keys: "a a a", wantOrder: "a"},
	}
	for _, c := range cases {
		var cycle Cycle[string, int]
		want := map[string]int{}
		for key := range strings.FieldsSeq(c.keys) {
			*cycle.Entry(key)++
			want[key]++
		}
		got := map[string]int{}
		for _, key := range cycle.Keys() {
			got[key] = *cycle.Entry(key)
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s (-want +got):\n%s", c.name, diff)
		}
		if order := strings.Join(cycle.Keys(), " "); order != c.wantOrder {
			t.Errorf("%s: the keys are %q, want %q", c.name, order, c.wantOrder)
		}
	}
}
