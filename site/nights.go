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

// Snapshot is one night, as it is stored.
type Snapshot struct {
	Name    string
	Content []byte
}

// KeepNight stores a night's snapshot, unless there is one for that instant.
func KeepNight(store *data.Writer, repo string, at utc.Time, snapshot []byte) error {
	return putOnce(store, nightsOf(repo)+at.UTC().Format(nightLayout)+".json", snapshot)
}

// putOnce adds a write-once file, unless its name is taken.
func putOnce(store *data.Writer, name string, content []byte) error {
	err := store.PutOpaque(name, content)
	if errors.Is(err, fs.ErrExist) {
		return nil
	}
	return err
}

// Nights returns the snapshots, oldest first. Beside an error, it still returns those that can be read.
func Nights(store *data.Store, repo string) ([]Snapshot, error) {
	var snapshots []Snapshot
	var failures []error
	for _, name := range store.OpaqueNames(nightsOf(repo)) {
		content, err := store.Opaque(name)
		if err != nil {
			failures = append(failures, err)
			continue
		}
		snapshots = append(snapshots, Snapshot{Name: name, Content: content})
	}
	return snapshots, errors.Join(failures...)
}
