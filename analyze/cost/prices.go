package cost

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"almanac/analyze/history"
	"almanac/data"
	"almanac/internal/config"
	"almanac/internal/utc"
)

// PricesAsOf is the day from which GitHub has charged the list prices below.
const PricesAsOf = "2026-01-01"

// slimLabel is that of the cheapest standard runner.
const slimLabel = "ubuntu-slim"

// listed is one of GitHub's runners that can be told by its label.
type listed struct {
	label   *regexp.Regexp
	dollars float64 // a minute
	// larger is set if it is never free.
	larger bool
}

// listPrices is from https://docs.github.com/billing/reference/actions-runner-pricing. It has no larger Linux or
// Windows runner, as their owners choose their labels.
var listPrices = []listed{
	{label: regexp.MustCompile(`^ubuntu-slim$`), dollars: 0.002},
	{label: regexp.MustCompile(`^ubuntu-(latest|\d\d\.04)$`), dollars: 0.006},
	{label: regexp.MustCompile(`^ubuntu-\d\d\.04-arm$`), dollars: 0.005},
	{label: regexp.MustCompile(`^windows-(latest|20\d\d|11-arm)(-vs20\d\d)?$`), dollars: 0.010},
	{label: regexp.MustCompile(`^macos-(latest|\d\d(\.\d+)?)(-intel)?$`), dollars: 0.062},
	{label: regexp.MustCompile(`^macos-(latest|\d\d)-(large|xl)$`), dollars: 0.077, larger: true},
	{label: regexp.MustCompile(`^macos-(latest|\d\d)-xlarge$`), dollars: 0.102, larger: true},
}

// Basis says where a price comes from, or why there is none.
type Basis string

// The bases of a known price.
const (
	ListPrice  Basis = "list"
	Configured Basis = "configured"
	SelfHosted Basis = "self-hosted" // free
	Public     Basis = "public"      // a standard runner is free in a public repository
	Waived     Basis = "waived"      // and for Dependabot and Pages in any
)

// The reasons for an unknown price.
const (
	UnknownLabel Basis = "unknown-label"
	// UnknownVisibility is a standard runner in a repository that is not known to be public or private.
	UnknownVisibility Basis = "unknown-visibility"
	// UnknownRunner has the label of a standard runner and is none, as on Enterprise Server.
	UnknownRunner Basis = "unknown-runner"
)

// Priced reports whether a price is known on this basis.
func (b Basis) Priced() bool {
	return b != UnknownLabel && b != UnknownVisibility && b != UnknownRunner
}

// rate is the price of a minute of some job.
type rate struct {
	labels  string // in the form of Labels.Labels
	basis   Basis
	dollars float64
	// ifPrivate is the price in a private repository. It is 0 if that is not known.
	ifPrivate float64
}

// of is the cost of some minutes.
func (r *rate) of(minutes int) tally {
	if !r.basis.Priced() {
		return tally{minutes: minutes, unpriced: minutes}
	}
	return tally{minutes: minutes, dollars: float64(minutes) * r.dollars}
}

// billedMinutes rounds a job's length up, as GitHub does.
func billedMinutes(length utc.Time) int {
	return int((length + utc.Minute - 1) / utc.Minute)
}

func lengthOf(j *history.Job) utc.Time {
	return j.Completed - j.Started
}

// Meter prices the jobs of one repository. It is not safe for concurrent use.
type Meter struct {
	prices     *config.Cost
	visibility data.Visibility
	rates      map[usage]*rate
}

// usage is all that a job's price depends on.
type usage struct {
	labels string
	// ownRunner is set if the runner has a name that GitHub's standard runners do not.
	ownRunner bool
	waived    bool
}

// NewMeter makes a Meter for a history's repository and configuration.
func NewMeter(h *history.History) *Meter {
	return &Meter{prices: &h.Config.Cost, visibility: h.State.Visibility, rates: map[usage]*rate{}}
}

// Total is the cost of some runs, with all their attempts.
func (m *Meter) Total(runs history.Runs) Amount {
	var total tally
	for r, j := range runs.Jobs() {
		if j.Ran() {
			total.add(m.charge(r, j))
		}
	}
	return total.amount()
}

// charge is the cost of a job that ran.
func (m *Meter) charge(r *history.Run, j *history.Job) tally {
	return m.rateOf(r, j).of(billedMinutes(lengthOf(j)))
}

func (m *Meter) rateOf(r *history.Run, j *history.Job) *rate {
	u := usage{labels: j.Labels, ownRunner: j.OnNamedRunner(), waived: isWaived(r)}
	if known := m.rates[u]; known != nil {
		return known
	}
	u.labels = withoutRunID(j.Labels, r.ID)
	if m.rates[u] == nil {
		m.rates[u] = m.findRate(u)
	}
	return m.rates[u]
}

// withoutRunID puts a star for the run's id, which some providers of runners want in a label.
func withoutRunID(labels string, id int64) string {
	const lowestDistinctID = 1_000_000 // a shorter number may be in a label by chance
	if id < lowestDistinctID {
		return labels
	}
	return strings.ReplaceAll(labels, strconv.FormatInt(id, 10), "*")
}

// dynamic is the event of the workflows that GitHub runs by itself. They have no file in the repository.
const dynamic = "dynamic"

// isWaived reports whether a run is Dependabot's search for updates, or a build of Pages from a branch.
// The repository's own workflows are billed on Dependabot's pull requests as on any other.
func isWaived(r *history.Run) bool {
	return r.Event == dynamic && (r.Workflow == "dependabot-updates" || r.Workflow == "pages-build-deployment")
}

func (m *Meter) findRate(u usage) *rate {
	labels := config.SplitLabels(u.labels)
	r := &rate{labels: strings.Join(labels, ",")}
	configured, isConfigured := m.prices.PriceOf(labels)
	runner := findListed(labels)
	switch {
	case isConfigured:
		r.basis = Configured
		r.dollars = configured
		r.ifPrivate = configured
	case slices.Contains(labels, "self-hosted"):
		r.basis = SelfHosted
	case runner == nil:
		r.basis = UnknownLabel
	case runner.larger:
		r.basis = ListPrice
		r.dollars = runner.dollars
		r.ifPrivate = runner.dollars
	case u.ownRunner:
		r.basis = UnknownRunner
	case u.waived:
		r.basis = Waived
	case m.visibility == data.VisibilityPrivate:
		r.basis = ListPrice
		r.dollars = runner.dollars
		r.ifPrivate = runner.dollars
	case m.visibility == data.VisibilityPublic:
		r.basis = Public
		r.ifPrivate = runner.dollars
	default:
		r.basis = UnknownVisibility
		r.ifPrivate = runner.dollars
	}
	return r
}

// findListed finds GitHub's runner for some labels, or nil. A runner must have all of a job's labels, and each of
// GitHub's has only one.
func findListed(labels []string) *listed {
	if len(labels) != 1 {
		return nil
	}
	for i := range listPrices {
		if listPrices[i].label.MatchString(labels[0]) {
			return &listPrices[i]
		}
	}
	return nil
}
