package route

import (
	"slices"

	"github.com/bmatcuk/doublestar/v4"

	"almanac/internal/config"
)

// alwaysFull are the files that decide how everything is built and tested.
var alwaysFull = []string{
	".github/**", "**/" + config.FileName, ".tool-versions",
	"**/*.lock", "**/*-lock.{json,yaml}",
	"**/go.{mod,sum,work}",
	"**/Cargo.{toml,lock}", "**/rust-toolchain*",
	"**/package.json",
	"**/pyproject.toml", "**/setup.{py,cfg}", "**/requirements*.txt", "**/{pytest,tox}.ini", "**/Pipfile",
	"**/Gemfile",
	"**/composer.json",
	"**/pom.xml", "**/*.gradle", "**/*.gradle.kts",
	"**/*.csproj", "**/Directory.*.props",
	"**/{MODULE.bazel,WORKSPACE}",
}

// forcesFull reports whether a change to path needs every job.
func forcesFull(path string, routing *config.Route) bool {
	return matchesAny(alwaysFull, path) || matchesAny(routing.Full, path)
}

// lacksGroup reports whether path must be in a group, and is in none.
// An additive group does not count: it adds jobs to a path that another group routes.
func lacksGroup(path string, routing *config.Route) bool {
	for group, globs := range routing.Groups {
		if !slices.Contains(routing.Additive, group) && matchesAny(globs, path) {
			return false
		}
	}
	return matchesAny(routing.MustMatch, path)
}

func matchesAny(globs []string, path string) bool {
	return slices.ContainsFunc(globs, func(glob string) bool { return matches(glob, path) })
}

// matches takes a glob that was checked when the configuration was loaded.
func matches(glob, path string) bool {
	return doublestar.MatchUnvalidated(glob, path)
}
