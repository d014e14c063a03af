package data

import (
	"cmp"
	"fmt"
	"io/fs"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"almanac/internal/testid"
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

// State is what the store knows of a repository besides its rows.
type State struct {
	Name          string   `json:"name"`
	URL           string   `json:"url,omitzero"`
	DefaultBranch string   `json:"default_branch,omitzero"`
	Synthetic     bool     `json:"synthetic,omitzero"`
	Harvested     utc.Time `json:"harvested_at,omitzero"`

	// Listed holds the creation times for which every run is known.
	Listed utc.Spans `json:"listed,omitempty"`
	// Settled is the part that was listed when its runs were too old to be re-run.
	Settled utc.Spans `json:"settled,omitempty"`
	// Resume is the part that harvests which ran out of budget have listed since ResumeFrom.
	Resume     utc.Spans `json:"resume,omitempty"`
	ResumeFrom utc.Time  `json:"resume_from,omitzero"`
	// Finished is the settled part with nothing left to fetch under the selection FinishedFor.
	Finished    utc.Spans `json:"finished,omitempty"`
	FinishedFor string    `json:"finished_for,omitzero"`
	// PullsListed holds the update times for which every pull request is known.
	PullsListed utc.Spans `json:"pulls_listed,omitempty"`

	ForgottenRuns      []int64 `json:"forgotten_runs,omitempty"`
	ForgottenArtifacts []int64 `json:"forgotten_artifacts,omitempty"`
	// Issues holds the number of each test's flake issue.
	Issues map[testid.ID]int `json:"issues,omitempty"`
}

// Forgot reports whether a run or an artifact was removed for good.
func (s *State) Forgot(run, artifact int64) bool {
	_, runFound := slices.BinarySearch(s.ForgottenRuns, run)
	_, artifactFound := slices.BinarySearch(s.ForgottenArtifacts, artifact)
	return runFound || artifactFound
}

// Forgotten is the number of runs and artifacts that were removed for good.
func (s *State) Forgotten() int { return len(s.ForgottenRuns) + len(s.ForgottenArtifacts) }

func sortedUnion(a, b []int64) []int64 {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b))))
}

// united is the state of a store that holds the rows behind both s and other.
func (s State) united(other State) State {
	if other.Harvested > s.Harvested || s.Name == "" {
		s, other = other, s
	}
	s.URL, s.DefaultBranch = cmp.Or(s.URL, other.URL), cmp.Or(s.DefaultBranch, other.DefaultBranch)
	s.Listed, s.Settled = s.Listed.With(other.Listed...), s.Settled.With(other.Settled...)
	s.PullsListed = s.PullsListed.With(other.PullsListed...)
	s.ForgottenRuns = sortedUnion(s.ForgottenRuns, other.ForgottenRuns)
	s.ForgottenArtifacts = sortedUnion(s.ForgottenArtifacts, other.ForgottenArtifacts)
	issues := map[testid.ID]int{}
	maps.Copy(issues, other.Issues)
	maps.Copy(issues, s.Issues)
	s.Issues = issues
	return s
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
