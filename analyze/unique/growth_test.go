package unique

import (
	"testing"

	"almanac/internal/config"
)

func TestGrowth(t *testing.T) {
	pair := config.Globs{"fast", "battery*"}
	before := config.Overlap{Jobs: pair, Files: config.Globs{"smoke/*", "a?.py"}}
	for _, c := range []struct {
		name  string
		after config.Overlap
		grown bool
	}{
		{name: "the same", after: before},
		{name: "fewer files", after: config.Overlap{Jobs: pair, Files: config.Globs{"smoke/cart_*"}}},
		{
			name:  "one leg, named first",
			after: config.Overlap{Jobs: config.Globs{"battery-1", "fast"}, Files: before.Files},
		},
		{name: "more files", after: config.Overlap{Jobs: pair, Files: config.Globs{"smoke/*", "b.py"}}, grown: true},
		{name: "a wider glob", after: config.Overlap{Jobs: pair, Files: config.Globs{"a*.py"}}, grown: true},
		{
			name:  "other jobs",
			after: config.Overlap{Jobs: config.Globs{"fast", "e2e"}, Files: before.Files},
			grown: true,
		},
		{name: "a marker", after: config.Overlap{Jobs: pair, Marker: "smoke"}, grown: true},
	} {
		growth := Growth(
			&config.Unique{Allow: []config.Overlap{before}},
			&config.Unique{Allow: []config.Overlap{c.after}},
		)
		if grown := len(growth) > 0; grown != c.grown {
			t.Errorf("%s: got %q, want growth to be %t", c.name, growth, c.grown)
		}
	}
}
