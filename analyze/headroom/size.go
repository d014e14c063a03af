package headroom

import (
	"fmt"
	"math"
	"slices"

	"almanac/internal/collect"
	"almanac/internal/config"
	"almanac/internal/words"
)

// rounding keeps a quotient that should be whole from passing for the next number: 7 / 0.7 is a little over 10.
const rounding = 1e-9

// Answer says whether a job's cluster is the right size.
type Answer string

// The answers.
const (
	RightSize   Answer = "right"
	TooSmall    Answer = "too-small"
	TooLarge    Answer = "too-large"
	UnknownSize Answer = "unknown"
)

// Size says what ledger would suit a job, in vCPUs. It rests on the job-runs whose gate is not withheld, those of
// forks aside. A job-run's demand is the p90 of its committed vCPUs.
type Size struct {
	Answer Answer `json:"answer"`
	// Advice is the answer in words, with the size that would do.
	Advice string `json:"advice"`
	// Runs is how many job-runs it rests on.
	Runs   int      `json:"runs"`
	Ledger *float64 `json:"ledger"`     // of the newest of them
	Demand *float64 `json:"max_demand"` // the highest of any
	// Every ledger from Smallest to Largest meets the structural minimum, and keeps all those job-runs in the band.
	// Both are nil if there are too few job-runs, or no such ledger. Largest is also nil if band_lower is 0.
	Smallest *int `json:"smallest_ledger"`
	Largest  *int `json:"largest_ledger"`
	// Reason says why Smallest is nil.
	Reason *string `json:"reason"`
}

// findSize takes job-runs that have a summary, oldest first.
func findSize(jobRuns []*JobRun, c *config.Headroom) Size {
	evidence := collect.Filter(jobRuns, (*JobRun).showsDemand)
	size := Size{Runs: len(evidence)}
	if len(evidence) > 0 {
		size.Ledger = new(newest(evidence).ledger())
		size.Demand = new(slices.Max(collect.Map(evidence, (*JobRun).demand)))
	}
	if len(evidence) < c.MinRuns {
		size.Reason = new(fmt.Sprintf("It has %s that the gate could judge, and %d are needed.",
			words.Count(len(evidence), "job-run"), c.MinRuns))
		size.Answer = UnknownSize
		size.Advice = "Not known. " + *size.Reason
		return size
	}
	n := findNeeds(evidence, c)
	if n.anyLedgerFits() {
		size.Smallest = &n.smallest
		size.Largest = n.largest
	} else {
		size.Reason = new(n.whyNoLedgerFits())
	}
	size.Answer, size.Advice = n.answer(newest(evidence), c)
	return size
}

// showsDemand reports whether the job-run can be trusted to say how many vCPUs it needed, and how many it had.
func (j *JobRun) showsDemand() bool {
	return j.trusted() && j.Summary.Cluster.CPU.P90 != nil && j.Summary.Cluster.CPU.LedgerMax != nil
}

func (j *JobRun) demand() float64 {
	return *j.Summary.Cluster.CPU.P90
}

func (j *JobRun) ledger() float64 {
	return *j.Summary.Cluster.CPU.LedgerMax
}

// needs is what a job's runs ask of its ledger.
type needs struct {
	leastDemand float64
	mostDemand  float64
	// forDemand is the smallest ledger on which no job-run is oversubscribed.
	forDemand int
	// smallest is that, or the structural minimum if it is larger.
	smallest int
	// largest is the largest ledger on which no job-run is oversized. It is nil if none can be.
	largest *int
}

func findNeeds(evidence []*JobRun, c *config.Headroom) needs {
	demands := collect.Map(evidence, (*JobRun).demand)
	n := needs{leastDemand: slices.Min(demands), mostDemand: slices.Max(demands)}
	n.forDemand = int(math.Ceil(n.mostDemand/c.BandUpper - rounding))
	n.smallest = n.forDemand
	if structure := newest(evidence).Structure; structure == nil || !structure.SingleMachine {
		n.smallest = max(n.forDemand, int(math.Ceil(c.Minimum.HypervisorLedger)))
	}
	if c.BandLower > 0 {
		n.largest = new(int(n.leastDemand/c.BandLower + rounding))
	}
	return n
}

func (n needs) anyLedgerFits() bool {
	return n.largest == nil || n.smallest <= *n.largest
}

func (n needs) whyNoLedgerFits() string {
	if n.forDemand > *n.largest {
		return fmt.Sprintf("Its job-runs need from %g to %g vCPUs, so no ledger keeps them all in the band.",
			n.leastDemand, n.mostDemand)
	}
	return fmt.Sprintf("A ledger that keeps every job-run in the band is below the structural minimum of %d vCPUs.",
		n.smallest)
}

// answer judges the cluster that the job last ran on. Where no ledger fits, being too small is the greater harm:
// the busiest job-run then decides.
func (n needs) answer(latest *JobRun, c *config.Headroom) (Answer, string) {
	ledger := latest.ledger()
	hasRoom := n.mostDemand/ledger <= c.BandUpper
	aboveSmallest := ledger > float64(n.smallest)
	switch {
	case latest.hasStructure() && !latest.Structure.Met:
		unmet := latest.Structure.describeUnmet()
		return TooSmall, fmt.Sprintf("Too small for the structural minimum (%s). %s", unmet, n.wouldDo())
	case !hasRoom || ledger < float64(n.smallest) && n.smallest > n.forDemand:
		return TooSmall, fmt.Sprintf("Too small at %g vCPUs. %s", ledger, n.wouldDo())
	case n.anyLedgerFits() && aboveSmallest && n.leastDemand/ledger < c.BandLower:
		return TooLarge, fmt.Sprintf("Too large at %g vCPUs. %s", ledger, n.wouldDo())
	case n.anyLedgerFits():
		return RightSize, fmt.Sprintf("Right at %g vCPUs. %s", ledger, n.wouldDo())
	case aboveSmallest && n.mostDemand/ledger < c.BandLower:
		return TooLarge, fmt.Sprintf("Too large at %g vCPUs. %s", ledger, n.wouldDo())
	case n.mostDemand/ledger < c.BandLower:
		return RightSize, fmt.Sprintf("Right at %g vCPUs. It has room to spare, but the tests need that many.", ledger)
	}
	return RightSize, fmt.Sprintf("Right at %g vCPUs for its busiest job-runs. %s", ledger, n.wouldDo())
}

// wouldDo says what size to choose.
func (n needs) wouldDo() string {
	switch {
	case !n.anyLedgerFits() && n.smallest > n.forDemand:
		return fmt.Sprintf("The structural minimum of %d vCPUs would do, with some job-runs still oversized.",
			n.smallest)
	case !n.anyLedgerFits():
		return fmt.Sprintf("The busiest needs a ledger of %d vCPUs, on which the quietest is oversized.", n.smallest)
	case n.largest == nil:
		return fmt.Sprintf("A ledger of %d vCPUs or more keeps every job-run in the band.", n.smallest)
	case *n.largest == n.smallest:
		return fmt.Sprintf("A ledger of %d vCPUs keeps every job-run in the band.", n.smallest)
	}
	return fmt.Sprintf("A ledger of %d to %d vCPUs keeps every job-run in the band.", n.smallest, *n.largest)
}
