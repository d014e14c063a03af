package data

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"almanac/internal/collect"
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
	// LastSeen is when a harvest last found it to be the default one, or 0. The change came no earlier than that.
	LastSeen utc.Time `json:"last_seen,omitzero"`
}

// Pass is one listing of times that were listed before. It can take several harvests.
type Pass struct {
	Began  utc.Time  `json:"began"`
	Listed utc.Spans `json:"listed,omitempty"` // creation times
}

// Setback is something that GitHub failed to give, once or more.
type Setback struct {
	RunCreated utc.Time `json:"run_created"`
	First      utc.Time `json:"first"`
	Last       utc.Time `json:"last"`
	// Final is set once it is no longer asked for.
	Final bool `json:"final,omitzero"`
}

// State is what the store knows of a repository besides its rows.
type State struct {
	// ID is GitHub's id of the repository, which a rename or a transfer keeps. It is 0 if not known.
	ID int64 `json:"id,omitzero"`
	// Visibility is what GitHub said at the last harvest, or in the last listing of its organisation.
	Visibility Visibility `json:"visibility,omitzero"`
	// Sighting and Turn are zero unless it was harvested as part of an organisation.
	Sighting Sighting `json:"sighting,omitzero"`
	Turn     Turn     `json:"turn,omitzero"`

	Name          string   `json:"name"`
	URL           string   `json:"url,omitzero"`
	DefaultBranch string   `json:"default_branch,omitzero"`
	Synthetic     bool     `json:"synthetic,omitzero"` // set if the history is made up, as the demo's is
	Harvested     utc.Time `json:"harvested_at,omitzero"`
	// FormerBranches lists the earlier default branches, oldest first.
	FormerBranches []FormerBranch `json:"former_branches,omitempty"`

	// Listed holds the creation times for which every run is known.
	Listed utc.Spans `json:"listed,omitempty"`
	// Settled holds the creation times whose runs were too old to be re-run when they were listed.
	Settled utc.Spans `json:"settled,omitempty"`
	// Daily is the pass that looks for re-runs among the times that are not settled. Weekly is the one over all that
	// GitHub still has, which mends what a wrong reply once left out.
	Daily  Pass `json:"daily_pass,omitzero"`
	Weekly Pass `json:"weekly_pass,omitzero"`
	// Finished holds the creation times whose stored runs have nothing left to fetch. That is so only for as long as
	// the selection and the parsers are those that FinishedFor describes.
	Finished    utc.Spans `json:"finished,omitempty"`
	FinishedFor string    `json:"finished_for,omitzero"`
	// Setbacks holds what a harvest asked for and did not get, under names such as "artifact 7".
	Setbacks map[string]Setback `json:"setbacks,omitempty"`
	// ShortSince is when harvests began to stop at their budget with runs left. It is 0 if the last one did not.
	ShortSince utc.Time `json:"short_since,omitzero"`
	// PullsListed holds the update times for which every pull request is known.
	PullsListed utc.Spans `json:"pulls_listed,omitempty"`

	// ForgottenRuns and ForgottenArtifacts hold the ids that were removed for good, in ascending order.
	ForgottenRuns      []int64 `json:"forgotten_runs,omitempty"`
	ForgottenArtifacts []int64 `json:"forgotten_artifacts,omitempty"`
	// ForgottenPulls holds the numbers of the pull requests that went with their runs, and ForgottenTitles of those
	// that lost only their titles.
	ForgottenPulls  []int64 `json:"forgotten_pulls,omitempty"`
	ForgottenTitles []int64 `json:"forgotten_titles,omitempty"`
	// Lost holds the days that lack rows because a file was damaged. Store.Repo works it out, and it is not stored.
	Lost utc.Spans `json:"-"`
	// Issues holds the number of each test's flake issue.
	Issues   map[testid.ID]int `json:"issues,omitempty"`
	Notified Notified          `json:"notified,omitzero"`
}

// Notified is what notify must remember because it cannot read it back.
type Notified struct {
	// Author is the login under which it last opened an issue.
	Author string `json:"author,omitzero"`
	// Alerts is those that stood when Slack was last told of a change, at NewsAt.
	Alerts []ToldAlert `json:"alerts,omitempty"`
	NewsAt utc.Time    `json:"news_at,omitzero"`
	// DigestAt is when Slack was last sent a digest.
	DigestAt utc.Time `json:"digest_at,omitzero"`
}

// ToldAlert is enough of an alert to tell later that it has ended.
type ToldAlert struct {
	ID      string `json:"id"`
	Rule    string `json:"rule"`
	Subject string `json:"subject"`
	Detail  string `json:"detail,omitzero"`
}

// with takes the newer part of each.
func (n Notified) with(other Notified) Notified {
	if other.NewsAt > n.NewsAt {
		n.NewsAt = other.NewsAt
		n.Alerts = other.Alerts
	}
	n.DigestAt = max(n.DigestAt, other.DigestAt)
	n.Author = cmp.Or(n.Author, other.Author)
	return n
}

// Forgot reports whether a run or an artifact was removed for good.
func (s *State) Forgot(run, artifact int64) bool {
	_, runFound := slices.BinarySearch(s.ForgottenRuns, run)
	_, artifactFound := slices.BinarySearch(s.ForgottenArtifacts, artifact)
	return runFound || artifactFound
}

// Forgotten is the number of runs and artifacts that were removed for good.
func (s *State) Forgotten() int { return len(s.ForgottenRuns) + len(s.ForgottenArtifacts) }

// forgetAlso adds what other has forgotten.
func (s *State) forgetAlso(other *State) {
	s.ForgottenRuns = sortedUnion(s.ForgottenRuns, other.ForgottenRuns)
	s.ForgottenArtifacts = sortedUnion(s.ForgottenArtifacts, other.ForgottenArtifacts)
	s.ForgottenPulls = sortedUnion(s.ForgottenPulls, other.ForgottenPulls)
	s.ForgottenTitles = sortedUnion(s.ForgottenTitles, other.ForgottenTitles)
}

// forgetsMoreThan reports whether s has forgotten anything that other has not.
func (s *State) forgetsMoreThan(other *State) bool {
	both := *other
	both.forgetAlso(s)
	return both.Forgotten() > other.Forgotten() ||
		len(both.ForgottenPulls) > len(other.ForgottenPulls) ||
		len(both.ForgottenTitles) > len(other.ForgottenTitles)
}

// withoutTexts keeps which alerts were told, but not what they said, as that may quote what is forgotten.
func (n Notified) withoutTexts() Notified {
	if len(n.Alerts) == 0 {
		return n
	}
	n.Alerts = collect.Map(n.Alerts, func(a ToldAlert) ToldAlert { return ToldAlert{ID: a.ID, Rule: a.Rule} })
	return n
}

// without is spans less one day.
func without(spans utc.Spans, day utc.Time) utc.Spans {
	if !spans.Touches(utc.WholeDay(day)) {
		return spans
	}
	return spans.Gaps(utc.Always).With(utc.WholeDay(day)).Gaps(utc.Always)
}

// unlist makes a day one that no harvest has seen.
func (s *State) unlist(day utc.Time) {
	s.Listed = without(s.Listed, day)
	s.listAgain(day)
}

// listAgain makes the next harvest list a day, and fetch whatever that lacks.
func (s *State) listAgain(day utc.Time) {
	s.Settled = without(s.Settled, day)
	s.Finished = without(s.Finished, day)
	s.Daily.Listed = without(s.Daily.Listed, day)
	s.Weekly.Listed = without(s.Weekly.Listed, day)
}

func sortedUnion(a, b []int64) []int64 {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b))))
}

// united is the state of a store that holds the rows of two others.
// Where they disagree, the one that was harvested later is right.
func united(ours, theirs State) State {
	state, older := ours, theirs
	// Between equals the text decides, so that it does not matter which is ours.
	order := cmp.Compare(theirs.Harvested, ours.Harvested)
	if order == 0 {
		order = cmp.Compare(fmt.Sprint(theirs), fmt.Sprint(ours))
	}
	if theirs.Name != "" && (order > 0 || ours.Name == "") {
		state, older = theirs, ours
	}
	state.ID = cmp.Or(state.ID, older.ID)
	state.Visibility = laterVisibility(&ours, &theirs)
	state.Sighting = laterSighting(ours.Sighting, theirs.Sighting)
	state.Turn = laterTurn(ours.Turn, theirs.Turn)
	state.Synthetic = state.Synthetic || older.Synthetic
	state.URL = cmp.Or(state.URL, older.URL)
	state.DefaultBranch = cmp.Or(state.DefaultBranch, older.DefaultBranch)
	if len(state.FormerBranches) == 0 {
		state.FormerBranches = older.FormerBranches
	}

	state.Listed = state.Listed.With(older.Listed...)
	state.Settled = state.Settled.With(older.Settled...)
	state.PullsListed = state.PullsListed.With(older.PullsListed...)
	state.forgetAlso(&older)

	issues := map[testid.ID]int{}
	maps.Copy(issues, older.Issues)
	for test, number := range state.Issues {
		issues[test] = max(issues[test], number) // the newer issue
	}
	state.Issues = issues
	state.Notified = state.Notified.with(older.Notified)
	return state
}
