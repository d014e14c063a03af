package data

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/cespare/xxhash/v2"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"almanac/internal/collect"
	"almanac/internal/utc"
)

// Format is the version of the store that this release writes. It reads every earlier one, and refuses any later one.
//
// A new table, column or field of State needs a new format. A release that does not know them would drop them without
// a word whenever it rewrote a file, merged or pushed.
//
// A store of format 1 is migrated by its next commit, which writes nothing but manifests for it. The older files stay
// as they are, and a column that they lack reads as zero.
const Format = 2

// rootManifest lists the repositories' manifests.
type rootManifest struct {
	Manifests map[string]fileEntry `json:"manifests"` // by repoKey
}

// manifest lists what the store has of one repository. One that is committed is never changed: see clone.
type manifest struct {
	Key string `json:"key"` // the repoKey in its paths
	// State has no name if the manifest holds only write-once files.
	State State `json:"state"`
	// FormerNames holds the repoKey of each earlier name, in order.
	FormerNames []string               `json:"former_names,omitempty"`
	Losses      []loss                 `json:"losses,omitempty"`
	Days        map[string]dayParts    `json:"days"` // by date
	Opaque      map[string]opaqueEntry `json:"site"` // by name, without the repository's
	// Away holds the files that were left with the remote, by date. See away.go. A remote's manifest has none.
	Away    map[string]dayParts `json:"away,omitempty"`
	Summary summaryEntry        `json:"summary,omitzero"`
}

// dayParts holds the files of one day, by the name of their table, in the order of their rows.
type dayParts map[string][]part

// fileEntry describes a committed file.
type fileEntry struct {
	Size int64  `json:"size"`
	Sum  string `json:"xxh64"`
}

// part is one file of a table.
type part struct {
	Number    int `json:"part"`
	fileEntry `json:",inline"`
	Rows      int `json:"rows"`
}

// file is a committed file, and where it belongs.
type file struct {
	path string
	fileEntry
	away bool // set if it was left with the remote
}

func entryOf(content []byte) fileEntry {
	return fileEntry{Size: int64(len(content)), Sum: checksum(content)}
}

// describes reports whether content is what was committed.
func (e fileEntry) describes(content []byte) bool {
	return int64(len(content)) == e.Size && checksum(content) == e.Sum
}

func checksum(content []byte) string {
	return strconv.FormatUint(xxhash.Sum64(content), 16)
}

func rowsIn(parts []part) int {
	total := 0
	for _, p := range parts {
		total += p.Rows
	}
	return total
}

func newManifest(key string) *manifest {
	return &manifest{
		Key:    key,
		Days:   map[string]dayParts{},
		Opaque: map[string]opaqueEntry{},
		Away:   map[string]dayParts{},
	}
}

// clone is a copy for the next commit to change. It shares each day's parts, which setParts replaces whole.
func (m *manifest) clone() *manifest {
	next := newManifest(m.Key)
	next.State = m.State
	next.FormerNames = m.FormerNames
	next.Losses = slices.Clone(m.Losses)
	next.Summary = m.Summary
	maps.Copy(next.Days, m.Days)
	maps.Copy(next.Away, m.Away)
	maps.Copy(next.Opaque, m.Opaque)
	return next
}

func (m *manifest) setParts(date, table string, parts []part) {
	day := dayParts{}
	maps.Copy(day, m.Days[date])
	day[table] = parts
	if len(parts) == 0 {
		delete(day, table)
	}
	m.Days[date] = day
	if len(day) == 0 {
		delete(m.Days, date)
	}
}

// days lists the midnights of the days that have files here, oldest first.
func (m *manifest) days() []utc.Time {
	return collect.Map(collect.SortedKeys(m.Days), midnightOf)
}

// midnightOf is 0 for a text that is no date.
func midnightOf(date string) utc.Time {
	parsed, err := time.Parse(time.DateOnly, date)
	if err != nil {
		return 0
	}
	return utc.At(parsed)
}

func (m *manifest) partFile(date, table string, p part) file {
	return file{path: partPath(table, m.Key, date, p.Number), fileEntry: p.fileEntry}
}

func (m *manifest) opaqueFile(name string) file {
	return file{path: opaquePath(m.Key, name), fileEntry: m.Opaque[name].fileEntry}
}

func (m *manifest) filesOn(date string) []file {
	return m.filesOf(date, m.Days[date])
}

func (m *manifest) filesOf(date string, tables dayParts) []file {
	var files []file
	for table, parts := range tables {
		for _, p := range parts {
			files = append(files, m.partFile(date, table, p))
		}
	}
	return files
}

// files lists every file of the repository that is here, in no order, without the manifest itself.
func (m *manifest) files() []file {
	files := m.filesBesideDays()
	for date := range m.Days {
		files = append(files, m.filesOn(date)...)
	}
	return files
}

func (m *manifest) filesBesideDays() []file {
	var files []file
	if m.Summary.exists() {
		files = append(files, m.summaryFile())
	}
	for name, entry := range m.Opaque {
		if !entry.Withdrawn {
			files = append(files, m.opaqueFile(name))
		}
	}
	return files
}

// check refuses a manifest that would reach outside its own places in the store, as one from elsewhere might.
func (m *manifest) check(key string) error {
	if m.Key != key || !fs.ValidPath(key) || strings.Contains(key, `\`) {
		return fmt.Errorf("it is the manifest of %q", m.Key)
	}
	if name := m.State.Name; name != "" && repoKey(name) != key {
		return fmt.Errorf("it has the state of %q", name)
	}
	if err := cmp.Or(checkDays(m.Days), checkDays(m.Away)); err != nil {
		return err
	}
	for name := range m.Opaque {
		if path := opaquePath(key, name); !fs.ValidPath(path) || strings.Contains(path, `\`) {
			return fmt.Errorf("it lists %q, which is no file of a store", path)
		}
	}
	return nil
}

func checkDays(days map[string]dayParts) error {
	for date, tables := range days {
		for table := range tables {
			if midnightOf(date) == 0 || !tableName.MatchString(table) {
				return fmt.Errorf("it lists %q of %q, which is no file of a store", table, date)
			}
		}
	}
	return nil
}

// sealed is a manifest as it is stored. Sum is the checksum of the bytes of Content.
type sealed struct {
	Format  int            `json:"format"`
	Sum     string         `json:"xxh64"`
	Content jsontext.Value `json:"content"`
}

func seal[T rootManifest | manifest](content *T) ([]byte, error) {
	text, err := json.Marshal(content, json.Deterministic(true))
	if err != nil {
		return nil, err
	}
	// It is put together by hand, as an encoder is free to lay out the content anew.
	return fmt.Appendf(nil, "{\"format\": %d, \"xxh64\": %q, \"content\": %s}\n", Format, checksum(text), text), nil
}

func unseal[T rootManifest | manifest](text []byte, into *T) error {
	var outer sealed
	if err := json.Unmarshal(text, &outer); err != nil {
		return err
	}
	if outer.Format != Format || len(outer.Content) == 0 {
		return errors.New("it is not the manifest of a store")
	}
	if checksum(outer.Content) != outer.Sum {
		return errors.New("its checksum has changed")
	}
	return json.Unmarshal(outer.Content, into)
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

func refuseLaterFormat(format int) error {
	if format <= Format {
		return nil
	}
	return fmt.Errorf("the store has format %d and this almanac reads up to %d; upgrade almanac", format, Format)
}
