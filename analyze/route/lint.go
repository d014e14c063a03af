package route

import (
	"fmt"
	"slices"

	"almanac/internal/collect"
	"almanac/internal/config"
)

// Lint lists the globs that match no tracked file, and the tracked files that are neither routed nor excused.
// A submodule needs no route.
func Lint(tracked, submodules []string, routing *config.Route) []string {
	var faults []string
	for _, glob := range configuredGlobs(routing) {
		if !slices.ContainsFunc(tracked, func(path string) bool { return matches(glob, path) }) {
			faults = append(faults, fmt.Sprintf("the glob %s matches no tracked file", glob))
		}
	}
	for _, path := range tracked {
		if !lacksGroup(path, routing) || slices.Contains(submodules, path) {
			continue
		}
		if !forcesFull(path, routing) && !isExcused(path, routing) {
			faults = append(faults, path+" is in no group; route it, or list it in route.unrouted with a reason")
		}
	}
	return faults
}

func configuredGlobs(routing *config.Route) []string {
	globs := slices.Concat(routing.Full, collect.SortedKeys(routing.Unrouted))
	for _, group := range collect.SortedKeys(routing.Groups) {
		globs = append(globs, routing.Groups[group]...)
	}
	return globs
}

// isExcused reports whether route.unrouted gives a reason for path to be in no group.
func isExcused(path string, routing *config.Route) bool {
	for glob, reason := range routing.Unrouted {
		if reason != "" && matches(glob, path) {
			return true
		}
	}
	return false
}
