package data

import (
	"cmp"
	"maps"
	"slices"

	"almanac/internal/testid"
	"almanac/internal/utc"
)

// Visibility says who may read a repository on GitHub.
type Visibility string

// The visibilities. An enterprise's internal repository counts as private.
const (
	VisibilityUnknown Visibility = ""
	VisibilityPublic  Visibility = "public"
	VisibilityPrivate Visibility = "private"
)

// FormerBranch is a branch that was once the default one.
type FormerBranch struct {
	Name string `json:"name"`
	// Until is when a harvest first found another default branch. The change came no later than that.
	Until utc.Time `json:"until"`
}

// State is what the store knows of a repository besides its rows.
type State struct {
	// ID is GitHub's id of the repository, which a rename or a transfer keeps. It is 0 if not known.
	ID int64 `json:"id,omitzero"`
	// Visibility is what GitHub said at the last harvest.
	Visibility Visibility `json:"visibility,omitzero"`

	Name          string   `json:"name"`
	URL           string   `json:"url,omitzero"`
	DefaultBranch string   `json:"default_branch,omitzero"`
	Synthetic     bool     `json:"synthetic,omitzero"`
	Harvested     utc.Time `json:"harvested_at,omitzero"`
	// FormerBranches lists the earlier default branches, oldest first.
	FormerBranches []FormerBranch `json:"former_branches,omitempty"`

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
	s.ID = cmp.Or(s.ID, other.ID)
	s.Visibility = cmp.Or(s.Visibility, other.Visibility)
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
