package suggest

import "testing"

func TestHint(t *testing.T) {
	known := []string{"pull", "push", "harvest", "retention_days"}
	cases := []struct{ name, typed, want string }{
		{name: "two letters swapped", typed: "harvset", want: "; did you mean harvest?"},
		{name: "another case", typed: "HARVEST", want: "; did you mean harvest?"},
		{name: "the closer of two", typed: "pusj", want: "; did you mean push?"},
		{name: "the first of two as close", typed: "pusl", want: "; did you mean pull?"},
		{name: "three edits in a long word", typed: "retension_da", want: "; did you mean retention_days?"},
		{name: "three edits in a short word", typed: "harv", want: ""},
		{name: "no mistake", typed: "push", want: ""},
	}
	for _, c := range cases {
		if got := Hint(c.typed, known); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}
