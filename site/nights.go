package site

import (
	"errors"
	"io/fs"
	"strings"

	"almanac/data"
	"almanac/internal/utc"
)

// nightLayout names a snapshot for its instant. Such names sort by time, and have no colon, which Windows forbids.
const nightLayout = "2006-01-02T150405Z"

// nightsOf is the folder of a repository's snapshots among the store's write-once files.
func nightsOf(repo string) string {
	return strings.ToLower(repo) + "/nights/"
}

// KeepNight stores a night's snapshot, unless there is one for that instant.
func KeepNight(store *data.Writer, repo string, at utc.Time, snapshot []byte) error {
	name := nightsOf(repo) + at.UTC().Format(nightLayout) + ".json"
	err := store.PutOpaque(name, snapshot)
	if errors.Is(err, fs.ErrExist) {
		return nil
	}
	return err
}

// Nights returns the snapshots, oldest first.
func Nights(store *data.Store, repo string) ([][]byte, error) {
	var snapshots [][]byte
	for _, name := range store.OpaqueNames(nightsOf(repo)) {
		snapshot, err := store.Opaque(name)
		if err != nil {
			return nil, err
		}
		snapshots = append(snapshots, snapshot)
	}
	return snapshots, nil
}
