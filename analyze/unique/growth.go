package unique

import (
	"fmt"
	"slices"
	"strings"

	"almanac/internal/config"
)

// Growth describes each way in which an allowlist lets more through than it did before. It may only shrink.
func Growth(before, after *config.Unique) []string {
	if after.Ceiling > before.Ceiling || len(after.Allow) > len(before.Allow) {
		return []string{fmt.Sprintf("the allowlist may only shrink, but went from %d of %d entries to %d of %d",
			len(before.Allow), before.Ceiling, len(after.Allow), after.Ceiling)}
	}
	var growth []string
	for i, entry := range after.Allow {
		allowedIt := func(earlier config.Overlap) bool { return includes(earlier, entry) }
		if !slices.ContainsFunc(before.Allow, allowedIt) {
			growth = append(growth, fmt.Sprintf(
				"the allowlist may only shrink, but unique.allow entry %d is new, or has other jobs, files or marker",
				i+1,
			))
		}
	}
	return growth
}

// includes reports whether the wide entry allows all that the narrow one does.
func includes(wide, narrow config.Overlap) bool {
	inOrder := globIncludes(wide.Jobs[0], narrow.Jobs[0]) && globIncludes(wide.Jobs[1], narrow.Jobs[1])
	reversed := globIncludes(wide.Jobs[0], narrow.Jobs[1]) && globIncludes(wide.Jobs[1], narrow.Jobs[0])
	if !inOrder && !reversed {
		return false
	}
	for _, file := range narrow.Files {
		if !slices.ContainsFunc(wide.Files, func(glob config.Glob) bool { return globIncludes(glob, file) }) {
			return false
		}
	}
	return wide.Marker == narrow.Marker
}

// globIncludes reports whether wide surely matches every name that narrow does.
func globIncludes(wide, narrow config.Glob) bool {
	if wide == narrow {
		return true
	}
	// A ? would match the character *, and not all that it stands for.
	if strings.Contains(string(wide), "?") && strings.Contains(string(narrow), "*") {
		return false
	}
	return wide.Match(string(narrow))
}
