package org

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"almanac/analyze"
	"almanac/analyze/alert"
	"almanac/analyze/cost"
	"almanac/analyze/history"
	"almanac/analyze/stats"
	"almanac/analyze/verdict"
	"almanac/data"
	"almanac/internal/collect"
	"almanac/internal/utc"
)

// State is how a repository stands. The first three are its own health.
type State string

// The states.
const (
	Attention  State = "attention"
	Unknown    State = "unknown"
	Healthy    State = "healthy"
	Quiet      State = "quiet" // its window is harvested, and has no run
	ActionsOff State = "actions-off"
)

// States lists the states, worst first.
func States() []State { return []State{Attention, Unknown, Healthy, Quiet, ActionsOff} }

// Repo is what an organisation's page needs of one repository. It shares no memory with that repository's record.
type Repo struct {
	Name string `json:"repo"` // OWNER/NAME
	URL  string `json:"repo_url"`
	// Site leads from the organisation's site to the repository's. It is "" if it has no record.
	Site       string          `json:"site"`
	Visibility data.Visibility `json:"visibility,omitzero"`
	State      State           `json:"state"`
	// Unjudged says why it has no record. Headline is then nil, and the figures are empty.
	Unjudged string `json:"unjudged,omitzero"`
	// Trouble says why its last harvest got nothing of it or not all, unless only the budget stood in the way.
	Trouble   string   `json:"harvest_trouble,omitzero"`
	Harvested utc.Time `json:"harvested_until"`
	// Missing lists what the store lacks of the window.
	Missing []string `json:"missing,omitempty"`

	Headline *analyze.Headline `json:"headline"`
	// Rules has those of its alerts, each once, with the errors' first.
	Rules         []alert.Rule `json:"alert_rules"`
	DefaultBranch string       `json:"default_branch"` // its name
	// RedSince is when the default branch's longest-failing job began to fail. It is 0 unless the branch is red.
	RedSince     utc.Time     `json:"red_since,omitzero"`
	FirstAttempt FirstAttempt `json:"first_attempt"`
	// TimeToGreen is from a pull request's first run to the end of its first green commit.
	TimeToGreen stats.Spread `json:"time_to_first_green"`
	// Trend is the figures that are clearly better or worse than in the period before, the worse first.
	Trend []analyze.Change `json:"trend"`
	// Compared is false if no figure could be set beside that period's.
	Compared bool `json:"compared"`
	// Cost is nil if it is not known, or if Actions is off and nothing ran.
	Cost *RepoCost `json:"cost"`

	synthetic bool
	terms     terms
	bill      *cost.Cost
	fixes     []ownFix
	news      []News
	evidence  evidence
}

// terms is how a repository was judged, where that is not as usual.
type terms struct {
	filter         history.Filter
	trial          bool
	logsWithheld   bool
	runsUnselected int
	runsFiltered   int
}

// FirstAttempt is how often one kind of run was green at the first attempt.
type FirstAttempt struct {
	// Event is pull_request if the repository has any, and the rate is then of their commits. Otherwise it is the event
	// with the most judged runs, and the rate is of those runs. It is "" if there is no rate.
	Event string         `json:"event"`
	Rate  stats.Estimate `json:"rate"`
}

// Unjudged stands for a repository that has no record, and says why.
func Unjudged(state data.State, why string) Repo {
	repo := identify(state)
	repo.Unjudged = why
	return repo
}

func identify(state data.State) Repo {
	repo := Repo{
		Name:          state.Name,
		URL:           state.URL,
		Visibility:    state.Visibility,
		State:         Unknown,
		Harvested:     state.Harvested,
		DefaultBranch: state.DefaultBranch,
		Trouble:       state.Trouble(),
		synthetic:     state.Synthetic,
	}
	if state.Turn.ActionsOff {
		repo.State = ActionsOff
	}
	return repo
}

// Summarise keeps what the organisation's page needs of a record.
func Summarise(record *analyze.Record, state data.State) Repo {
	repo := identify(state)
	repo.Name = record.Repo
	repo.Site = "repos/" + repo.ShortName() + "/"
	repo.Missing = record.Coverage.Missing()
	repo.Headline = new(record.Headline)
	for _, a := range record.Alerts {
		if !slices.Contains(repo.Rules, a.Rule) {
			repo.Rules = append(repo.Rules, a.Rule)
		}
	}
	repo.FirstAttempt = firstAttemptOf(record)
	repo.TimeToGreen = record.Runtime.Pulls.FirstGreen
	repo.Trend = trendOf(record.Comparison)
	repo.Compared = len(record.Comparison.Rows) > 0
	if failing := record.Heads.DefaultBranch.Failing; repo.IsRed() && len(failing) > 0 {
		repo.RedSince = failing[0].Since
	}
	repo.terms = terms{
		filter:         record.Filter,
		trial:          record.Trial != nil,
		logsWithheld:   record.LogText == history.LogTextWithheld,
		runsUnselected: record.Coverage.RunsUnselected,
		runsFiltered:   record.Coverage.RunsFiltered,
	}
	repo.State = stateOf(&repo)
	if repo.State != ActionsOff || record.Headline.Runs.Total > 0 {
		repo.Cost = repoCostOf(repo.Name, &record.Cost)
		repo.bill = billOf(record.Cost)
	}
	repo.fixes = ownFixesOf(record)
	repo.news = newsOf(record)
	repo.evidence = evidenceOf(record)
	return repo
}

// ShortName is the name without the owner.
func (r *Repo) ShortName() string { return path.Base(r.Name) }

// IsRed reports whether its default branch is known to be red.
func (r *Repo) IsRed() bool { return r.Headline != nil && r.Headline.DefaultBranch == verdict.Red }

// IsLacking reports whether it may have runs in the window that its figures lack.
func (r *Repo) IsLacking() bool {
	// With Actions off nothing can run, and no harvest will ever list its window.
	if r.State == ActionsOff && r.figures().Runs.Total == 0 {
		return false
	}
	return !r.figures().Complete
}

func stateOf(repo *Repo) State {
	h := repo.Headline
	switch {
	case repo.State == ActionsOff:
		return ActionsOff
	case h.Health == analyze.Attention:
		return Attention
	case repo.Trouble != "":
		return Unknown
	case h.Complete && h.Runs.Total+repo.terms.runsFiltered == 0:
		return Quiet
	case h.Health == analyze.Healthy:
		return Healthy
	}
	return Unknown
}

func firstAttemptOf(record *analyze.Record) FirstAttempt {
	if rate := record.Headline.PullRate; rate.N > 0 {
		return FirstAttempt{Event: history.PullRequest, Rate: rate}
	}
	var commonest FirstAttempt
	for _, event := range collect.SortedKeys(record.Runs.ByEvent) {
		if rate := record.Runs.ByEvent[event].Rate; event != history.PullRequest && rate.N > commonest.Rate.N {
			commonest = FirstAttempt{Event: strings.Clone(event), Rate: rate}
		}
	}
	return commonest
}

func trendOf(comparison analyze.Comparison) []analyze.Change {
	const changesKept = 10
	going := func(direction analyze.Direction) []analyze.Change {
		return collect.Filter(comparison.Rows, func(c analyze.Change) bool { return c.Verdict == direction })
	}
	return slices.Clone(collect.First(slices.Concat(going(analyze.Worse), going(analyze.Better)), changesKept))
}

// worstFirst goes by the state, a red default branch, the errors, the warnings, and then the runs.
func worstFirst(a, b Repo) int {
	ofA, ofB := a.figures(), b.figures()
	return cmp.Or(
		cmp.Compare(slices.Index(States(), a.State), slices.Index(States(), b.State)),
		trueFirst(a.IsRed(), b.IsRed()),
		cmp.Compare(ofB.Errors, ofA.Errors),
		cmp.Compare(ofB.Warnings, ofA.Warnings),
		cmp.Compare(ofB.Runs.Total, ofA.Runs.Total),
		cmp.Compare(a.Name, b.Name),
	)
}

// figures is the headline, or an empty one.
func (r *Repo) figures() *analyze.Headline {
	if r.Headline == nil {
		return &analyze.Headline{}
	}
	return r.Headline
}

func trueFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return -1
	}
	return 1
}
