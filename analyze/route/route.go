// Package route decides which jobs a change needs. Whenever there is doubt, it needs all of them.
package route

import (
	"slices"

	"almanac/internal/collect"
	"almanac/internal/config"
)

// Diff is what a change touches.
type Diff struct {
	// Paths has both names of a rename, and deleted paths.
	Paths []string
	// Submodules has at least those of Paths that are submodules.
	Submodules []string
}

// Change is what is known of the change under test.
type Change struct {
	Diff
	Event  string
	Labels []string
	// Unreadable is set if the event could not be read.
	Unreadable bool
	// NoDiff is set if the changed paths could not be listed.
	NoDiff bool
	// Truncated is set if Paths is only a part of them.
	Truncated bool
}

// Route is the decision.
type Route struct {
	Mode   Mode     `json:"mode"`
	Reason Reason   `json:"reason"`
	Groups []string `json:"groups"` // sorted
	Jobs   []string `json:"jobs"`   // sorted
	Forced []string `json:"forced"` // the paths that forced a full run
}

// Mode says whether every job runs.
type Mode string

// The modes.
const (
	Full   Mode = "full"   // every job runs
	Scoped Mode = "scoped" // only the jobs of the changed groups run, and those that have no groups
)

// Reason names the rule that decided a route.
type Reason string

// The reasons. All but Matched give a full run.
const (
	Unreadable       Reason = "error"
	MergeGroup       Reason = "merge-group"
	UnsupportedEvent Reason = "unsupported-event"
	Labelled         Reason = "label"
	DiffUnavailable  Reason = "diff-unavailable"
	DiffTruncated    Reason = "diff-truncated"
	DiffEmpty        Reason = "diff-empty"
	FullPath         Reason = "full-path"
	Unmatched        Reason = "unmatched"
	Matched          Reason = "matched"
)

// Decide routes a change. routingFiles has each path by which the routing configuration itself is reached.
func Decide(change Change, routing *config.Route, routingFiles []string) Route {
	if reason, found := reasonToIgnorePaths(change, routing); found {
		return everything(routing, reason, nil)
	}
	paths := collect.Distinct(change.Paths)
	forcing := collect.Filter(paths, func(path string) bool {
		return forcesFull(path, routing) || leadsTo(path, routingFiles) || slices.Contains(change.Submodules, path)
	})
	if len(forcing) > 0 {
		return everything(routing, FullPath, forcing)
	}
	unmatched := collect.Filter(paths, func(path string) bool { return lacksGroup(path, routing) })
	if len(unmatched) > 0 {
		return everything(routing, Unmatched, unmatched)
	}
	groups := groupsOf(paths, routing)
	return Route{Mode: Scoped, Reason: Matched, Groups: groups, Jobs: jobsOf(groups, routing)}
}

// reasonToIgnorePaths finds what makes a run full whichever paths have changed.
func reasonToIgnorePaths(change Change, routing *config.Route) (reason Reason, found bool) {
	switch {
	case change.Unreadable:
		return Unreadable, true
	case change.Event == "merge_group":
		return MergeGroup, true
	case change.Event != "pull_request" && change.Event != "push":
		return UnsupportedEvent, true
	case slices.Contains(change.Labels, routing.FullLabel):
		return Labelled, true
	case change.NoDiff:
		return DiffUnavailable, true
	case change.Truncated:
		return DiffTruncated, true
	case len(change.Paths) == 0:
		return DiffEmpty, true
	}
	return "", false
}

func everything(routing *config.Route, reason Reason, forced []string) Route {
	return Route{
		Mode:   Full,
		Reason: reason,
		Groups: collect.SortedKeys(routing.Groups),
		Jobs:   collect.SortedKeys(routing.Jobs),
		Forced: forced,
	}
}

// groupsOf lists the groups that hold any of the paths.
func groupsOf(paths []string, routing *config.Route) []string {
	return collect.Filter(collect.SortedKeys(routing.Groups), func(group string) bool {
		return slices.ContainsFunc(paths, func(path string) bool { return matchesAny(routing.Groups[group], path) })
	})
}

// jobsOf lists the jobs that any of the groups needs, and those that have no groups and so always run.
func jobsOf(groups []string, routing *config.Route) []string {
	hasChanged := func(group string) bool { return slices.Contains(groups, group) }
	isNeedless := func(job string) bool {
		own := routing.Jobs[job]
		return len(own) > 0 && !slices.ContainsFunc(own, hasChanged)
	}
	return slices.DeleteFunc(collect.SortedKeys(routing.Jobs), isNeedless)
}
