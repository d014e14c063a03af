package site

import (
	"io/fs"
	"os"
	"strings"

	"almanac/internal/collect"
)

// ownedList is a file at a site's root, on disk and on the Pages branch. It lists the files that almanac wrote, one a
// line. Only those are ever replaced or removed.
const ownedList = ".almanac-site"

// parseOwned leaves out any name that would lead outside the site.
func parseOwned(list []byte) map[string]bool {
	owned := map[string]bool{}
	for line := range strings.Lines(string(list)) {
		if name := strings.TrimSpace(line); fs.ValidPath(name) {
			owned[name] = true
		}
	}
	return owned
}

func formatOwned(owned map[string]bool) []byte {
	return []byte(strings.Join(collect.SortedKeys(owned), "\n") + "\n")
}

// writeOwned replaces the list in one step.
func writeOwned(root *os.Root, owned map[string]bool) error {
	const draft = ownedList + ".new"
	if err := root.WriteFile(draft, formatOwned(owned), 0o644); err != nil {
		return err
	}
	return root.Rename(draft, ownedList)
}
