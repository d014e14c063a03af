package data

import (
	"fmt"
	"maps"
	"strconv"

	"github.com/cespare/xxhash/v2"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Format is the version of the store that this release writes. It reads every earlier one, and refuses any later one.
//
// A new table, column or field of State needs a new format. A release that does not know them would drop them without
// a word whenever it rewrote a file, merged or pushed.
//
// Format 2 only adds to format 1, so a store is migrated by its next commit, which changes the number in the manifest.
// The older files stay as they are, and a column that they lack reads as zero.
const Format = 2

type manifest struct {
	Format int                  `json:"format"`
	Repos  map[string]State     `json:"repos"` // by repoKey
	Files  map[string]fileEntry `json:"files"` // by path
}

// fileEntry describes a committed file.
type fileEntry struct {
	Size int64  `json:"size"`
	Sum  string `json:"xxh64"`
	Rows int    `json:"rows,omitzero"` // 0 for a write-once file

	// The rest is for a write-once file that was replaced or withdrawn. Origin is the checksum that it first had.
	Origin    string `json:"origin,omitzero"`
	Revision  int    `json:"revision,omitzero"`
	Withdrawn bool   `json:"withdrawn,omitzero"`
}

func entryOf(file []byte, rows int) fileEntry {
	return fileEntry{Size: int64(len(file)), Sum: checksum(file), Rows: rows}
}

// describes reports whether file is the one that was committed.
func (e fileEntry) describes(file []byte) bool {
	return int64(len(file)) == e.Size && checksum(file) == e.Sum
}

func checksum(content []byte) string {
	return strconv.FormatUint(xxhash.Sum64(content), 16)
}

func emptyManifest() manifest {
	return manifest{Format: Format, Repos: map[string]State{}, Files: map[string]fileEntry{}}
}

// draft is a copy for the next commit to change. It has the current format.
func (m manifest) draft() manifest {
	return manifest{Format: Format, Repos: maps.Clone(m.Repos), Files: maps.Clone(m.Files)}
}

func (m manifest) encode() ([]byte, error) {
	return json.Marshal(m, json.Deterministic(true), jsontext.WithIndent(" "))
}

func parseManifest(text []byte) (manifest, error) {
	var m manifest
	err := json.Unmarshal(text, &m)
	if err != nil {
		// The manifest of a later format need not fit these types, and is not damaged.
		m.Format = max(m.Format, statedFormat(text))
	}
	switch {
	case m.Format > Format:
		return m, fmt.Errorf(
			"the store has format %d and this almanac reads up to %d; upgrade almanac",
			m.Format,
			Format,
		)
	case err != nil:
		return m, &DamageError{Path: ManifestName, Problem: err.Error()}
	case m.Format < 1 || m.Repos == nil || m.Files == nil:
		return m, &DamageError{Path: ManifestName, Problem: "it is not the manifest of a store"}
	}
	for path := range m.Files {
		if !isContentPath(path) {
			problem := fmt.Sprintf("it lists %q, which is no file of a store", path)
			return m, &DamageError{Path: ManifestName, Problem: problem}
		}
	}
	return m, nil
}

// statedFormat reads nothing of a manifest but its format. It is 0 if even that fails.
func statedFormat(text []byte) int {
	var stated struct {
		Format int `json:"format"`
	}
	if err := json.Unmarshal(text, &stated); err != nil {
		return 0
	}
	return stated.Format
}
