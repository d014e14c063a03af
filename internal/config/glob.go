package config

import (
	"path"
	"slices"
	"strings"
)

// Glob matches names. `*` stands for any text, `/` included, and `?` for one character.
// Brackets stand for themselves, since job names are full of them.
type Glob string

// hiddenSlash takes the place of `/` in both the glob and the name, because path.Match lets no `*` cross a slash.
const hiddenSlash = "\x00"

var toPathPattern = strings.NewReplacer("/", hiddenSlash, "[", `\[`, `\`, `\\`)

// Match reports whether the glob matches the whole name.
func (g Glob) Match(name string) bool {
	if !strings.ContainsAny(string(g), "*?") {
		return string(g) == name
	}
	pattern := toPathPattern.Replace(string(g))
	matched, _ := path.Match(pattern, strings.ReplaceAll(name, "/", hiddenSlash)) // escaped, so well formed
	return matched
}

// Globs matches what any of them does.
type Globs []Glob

// Match reports whether some glob matches the whole name.
func (gs Globs) Match(name string) bool {
	return slices.ContainsFunc(gs, func(g Glob) bool { return g.Match(name) })
}
