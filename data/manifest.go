package data

import (
	"fmt"
	"io/fs"
	"net/url"
	"strconv"
	"strings"

	"almanac/internal/utc"

	"github.com/cespare/xxhash/v2"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Format is the version of the store's layout that this release writes.
const Format = 1

// ManifestName is the file, at the root of a store, that says what is committed.
const ManifestName = "manifest.json"

const opaqueFolder = "site/"

type manifest struct {
	Format int                  `json:"format"`
	Repos  map[string]State     `json:"repos"` // by lower-case name
	Files  map[string]fileEntry `json:"files"` // by path
}

type fileEntry struct {
	Size int64  `json:"size"`
	Sum  string `json:"xxh64"`
	Rows int    `json:"rows,omitzero"`
}

func entryOf(file []byte, rows int) fileEntry {
	return fileEntry{int64(len(file)), strconv.FormatUint(xxhash.Sum64(file), 16), rows}
}

func repoKey(name string) string { return strings.ToLower(name) }

func partPath(t Table, repo string, day utc.Time, n int) string {
	return t.Name() + "/repo=" + url.QueryEscape(repoKey(repo)) + "/day=" + day.Date() + "/part-" + strconv.Itoa(n) + ".parquet"
}

func parseManifest(text []byte) (manifest, error) {
	var version struct {
		Format int `json:"format"`
	}
	var m manifest
	err := json.Unmarshal(text, &m)
	if err != nil && json.Unmarshal(text, &version) == nil {
		m.Format = version.Format // a newer layout need not fit this one's types
	}
	switch {
	case m.Format > Format:
		return m, fmt.Errorf("the store has format %d and this almanac reads up to %d; upgrade almanac", m.Format, Format)
	case err != nil:
		return m, &DamageError{ManifestName, err.Error()}
	case m.Format < 1 || m.Repos == nil || m.Files == nil:
		return m, &DamageError{ManifestName, "it is not the manifest of a store"}
	}
	for path := range m.Files {
		if !fs.ValidPath(path) || strings.Contains(path, `\`) || !strings.HasPrefix(path, opaqueFolder) && !strings.HasSuffix(path, ".parquet") {
			return m, &DamageError{ManifestName, fmt.Sprintf("it lists %q, which is no file of a store", path)}
		}
	}
	return m, nil
}

func (m manifest) encode() ([]byte, error) {
	return json.Marshal(m, json.Deterministic(true), jsontext.WithIndent(" "))
}

// DamageError names a file of the store that is not as it was committed.
type DamageError struct{ Path, Problem string }

func (e *DamageError) Error() string {
	return fmt.Sprintf("store file %s is damaged: %s; copy it back from a backup, or `almanac store pull` into an empty --store", e.Path, e.Problem)
}
