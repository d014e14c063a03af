package collect

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestLists(t *testing.T) {
	names := []string{"oak", "ash", "elder", "ash"}
	short := func(name string) bool { return len(name) == 3 }
	cases := []struct {
		name      string
		got, want []string
	}{
		{name: "keys", got: SortedKeys(map[string]int{"b": 1, "a": 2}), want: []string{"a", "b"}},
		{name: "commonest", got: Commonest(map[string]int{"c": 1, "b": 2, "a": 1}), want: []string{"b", "a", "c"}},
		{name: "first two", got: First(names, 2), want: []string{"oak", "ash"}},
		{name: "first of too few", got: First(names, 9), want: names},
		{name: "last two", got: Last(names, 2), want: []string{"elder", "ash"}},
		{name: "last of too few", got: Last(names, 9), want: names},
		{name: "filter", got: Filter(names, short), want: []string{"oak", "ash", "ash"}},
		{name: "append", got: Append(Append([]string(nil), "oak"), "ash"), want: names[:2]},
		{name: "append where", got: AppendWhere([]string{"yew"}, names[1:3], short), want: []string{"yew", "ash"}},
		{name: "map", got: Map(names[:2], strings.ToUpper), want: []string{"OAK", "ASH"}},
		{name: "distinct", got: Distinct(names), want: []string{"ash", "elder", "oak"}},
	}
	for _, c := range cases {
		if diff := cmp.Diff(c.want, c.got); diff != "" {
			t.Errorf("%s (-want +got):\n%s", c.name, diff)
		}
	}
	if got := Count(names, short); got != 3 {
		t.Errorf("Count = %d, want 3", got)
	}
}

func TestEntryKeepsTheValueThatItAdded(t *testing.T) {
	counts := map[string]*int{}
	*Entry(counts, "a") += 2
	*Entry(counts, "a") += 3
	if *counts["a"] != 5 {
		t.Errorf("got %d, want 5", *counts["a"])
	}
}
