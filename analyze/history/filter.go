package history

import (
	"slices"

	"almanac/data"
)

// Filter narrows a report's counts to some runs. An empty list admits all. It never changes how a thing stands.
type Filter struct {
	Events    []string `json:"events,omitempty"`
	Workflows []string `json:"workflows,omitempty"`
	Branches  []string `json:"branches,omitempty"`
	Runs      []int64  `json:"runs,omitempty"`
}

// Any reports whether the filter can leave out anything.
func (f *Filter) Any() bool {
	return len(f.Events)+len(f.Workflows)+len(f.Branches)+len(f.Runs) > 0
}

// Admits reports whether a run passes. A fork's branch is not ours, whatever its name.
func (f *Filter) Admits(r *data.Run) bool {
	if len(f.Branches) > 0 && r.Fork {
		return false
	}
	return admits(f.Events, r.Event) &&
		admits(f.Workflows, r.Workflow) &&
		admits(f.Branches, r.Branch) &&
		admits(f.Runs, r.ID)
}

func admits[T comparable](list []T, value T) bool {
	return len(list) == 0 || slices.Contains(list, value)
}
