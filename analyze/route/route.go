// Package route decides which jobs a change needs. Every doubt means all of them.
package route

import (
	"fmt"
	"slices"

	"github.com/bmatcuk/doublestar/v4"

	"almanac/internal/collect"
	"almanac/internal/config"
)

// Change is what is known of the change under test.
type Change struct {
	Event  string
	Labels []string
	// Paths has both names of a rename, and deleted paths.
	Paths []string
	// Unreadable, NoDiff and Truncated say what went wrong in finding out, if anything.
	Unreadable, NoDiff, Truncated bool
}

// Route is the decision.
type Route struct {
	Mode   string   `json:"mode"`
	Reason string   `json:"reason"`
	Groups []string `json:"groups"`
	Jobs   []string `json:"jobs"`
	Forced []string `json:"forced"` // the paths that forced a full run
}

// The modes.
const (
	Full   = "full"
	Scoped = "scoped"
)

// alwaysFull are the files that decide how everything is built and tested.
var alwaysFull = []string{
	".github/**", "**/" + config.FileName,
	"**/go.{mod,sum,work}", "**/Cargo.{toml,lock}", "**/rust-toolchain*", "**/package.json", "**/*.lock", "**/*-lock.{json,yaml}",
	"**/pyproject.toml", "**/setup.{py,cfg}", "**/requirements*.txt", "**/{pytest,tox}.ini", "**/Pipfile", "**/Gemfile", "**/composer.json",
	"**/pom.xml", "**/*.gradle", "**/*.gradle.kts", "**/*.csproj", "**/Directory.*.props", "**/{MODULE.bazel,WORKSPACE}", ".tool-versions",
}

func matchesAny(globs []string, path string) bool {
	return slices.ContainsFunc(globs, func(glob string) bool { return doublestar.MatchUnvalidated(glob, path) })
}

// Decide routes a change. configFile is the routing configuration's own path.
func Decide(change Change, c *config.Route, configFile string) Route {
	full := func(reason string, forced ...string) Route {
		return Route{Full, reason, collect.SortedKeys(c.Groups), collect.SortedKeys(c.Jobs), forced}
	}
	switch {
	case change.Unreadable:
		return full("error")
	case change.Event == "merge_group":
		return full("merge-group")
	case change.Event != "pull_request" && change.Event != "push":
		return full("unsupported-event")
	case slices.Contains(change.Labels, c.FullLabel):
		return full("label")
	case change.NoDiff:
		return full("diff-unavailable")
	case change.Truncated:
		return full("diff-truncated")
	case len(change.Paths) == 0:
		return full("diff-empty")
	}
	var forcing, unmatched []string
	matched := map[string]bool{}
	for _, path := range slices.Compact(slices.Sorted(slices.Values(change.Paths))) {
		if path == configFile || matchesAny(alwaysFull, path) || matchesAny(c.Full, path) {
			forcing = append(forcing, path)
		} else if !routeOne(path, c, matched) {
			unmatched = append(unmatched, path)
		}
	}
	if len(forcing) > 0 {
		return full("full-path", forcing...)
	}
	if len(unmatched) > 0 {
		return full("unmatched", unmatched...)
	}
	jobs := slices.DeleteFunc(collect.SortedKeys(c.Jobs), func(job string) bool {
		return len(c.Jobs[job]) > 0 && !slices.ContainsFunc(c.Jobs[job], func(group string) bool { return matched[group] })
	})
	return Route{Mode: Scoped, Reason: "matched", Groups: collect.SortedKeys(matched), Jobs: jobs}
}

// routeOne adds the path's groups to matched, and reports whether the path is accounted for.
func routeOne(path string, c *config.Route, matched map[string]bool) bool {
	routed := false
	for group, globs := range c.Groups {
		if matchesAny(globs, path) {
			matched[group], routed = true, routed || !slices.Contains(c.Additive, group)
		}
	}
	return routed || !matchesAny(c.MustMatch, path)
}

// Lint lists the globs that match no tracked file, and the tracked files that are neither routed nor listed with a reason.
func Lint(tracked []string, c *config.Route) []string {
	var faults []string
	globs := slices.Concat(c.Full, collect.SortedKeys(c.Unrouted))
	for _, group := range collect.SortedKeys(c.Groups) {
		globs = append(globs, c.Groups[group]...)
	}
	for _, glob := range globs {
		if !slices.ContainsFunc(tracked, func(path string) bool { return doublestar.MatchUnvalidated(glob, path) }) {
			faults = append(faults, fmt.Sprintf("the glob %s matches no tracked file", glob))
		}
	}
	accounted := slices.Concat(alwaysFull, c.Full, slices.DeleteFunc(collect.SortedKeys(c.Unrouted), func(glob string) bool { return c.Unrouted[glob] == "" }))
	for _, path := range tracked {
		if !routeOne(path, c, map[string]bool{}) && !matchesAny(accounted, path) {
			faults = append(faults, path+" is in no group; route it, or list it in route.unrouted with a reason")
		}
	}
	return faults
}
