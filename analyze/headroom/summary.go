package headroom

import (
	"errors"
	"fmt"

	"github.com/go-json-experiment/json"

	"almanac/data"
)

// RecordVersion is the version of the summaries that Measure makes.
const RecordVersion = 4

// Summary is the record of one job-run. Where a pointer is nil, the value was not measured,
// or an imported record of an older version does not have it.
type Summary struct {
	RecordVersion    int                   `json:"record_version"`
	Label            *string               `json:"label"`
	Series           Series                `json:"series"`
	CapacityCoverage *CapacityCoverage     `json:"capacity_coverage"`
	LedgerProvenance LedgerProvenance      `json:"ledger_provenance"`
	Cluster          *Cluster              `json:"cluster"`
	PerNode          map[string]NodeBlocks `json:"per_node"`
	PerNodeMax       PerNodeMax            `json:"per_node_max_cpu_fraction"`
	Absences         Absences              `json:"absences"`
	Census           Census                `json:"census"`
	Guard            Guard                 `json:"guard"`
	Verdict          Verdict               `json:"verdict"`
}

// Series describes the lines of the series.
type Series struct {
	Path                    string         `json:"path,omitzero"`
	ReadError               *string        `json:"read_error"`
	SamplesUsable           int            `json:"samples_usable"`
	SamplesFailed           int            `json:"samples_failed"`
	UnparseableLines        int            `json:"unparseable_lines"`
	UnrecognisedLines       int            `json:"unrecognised_lines"`
	TotalLines              int            `json:"total_lines"`
	FailedSampleReasons     map[string]int `json:"failed_sample_reasons"`
	WindowStart             *float64       `json:"window_start"`
	WindowEnd               *float64       `json:"window_end"`
	WindowSeconds           *float64       `json:"window_seconds"`
	Unreadable              int            `json:"ledger_unreadable_samples"`
	SoleNode                int            `json:"sole_node_without_row_samples"`
	UnreadablePrefix        *int           `json:"ledger_unreadable_prefix_samples"`
	UnreadablePrefixSeconds *float64       `json:"ledger_unreadable_prefix_seconds"`
	Degraded                *int           `json:"capacity_degraded_samples"`
	DegradedAbsent          *int           `json:"capacity_degraded_absent_samples"`
	// Repeated counts samples with a CPU fraction whose timestamp an earlier one had.
	Repeated int `json:"repeated_samples,omitzero"`
}

// CapacityCoverage says when every hypervisor first had a capacity row.
type CapacityCoverage struct {
	Achieved    bool     `json:"achieved"`
	FlagPresent bool     `json:"flag_present"`
	WindowStart *float64 `json:"window_start"`
	CoveredAt   *float64 `json:"covered_at"`
	Seconds     *float64 `json:"seconds"`
}

// LedgerProvenance counts where each node's ledger came from.
type LedgerProvenance struct {
	WithRow            int `json:"node_samples_with_row"`
	Fallback           int `json:"node_samples_fallback"`
	FallbackUnreadable int `json:"node_samples_fallback_unreadable"`
	WithoutLedger      int `json:"node_samples_without_ledger"`
	Total              int `json:"node_samples_total"`
	WithoutMemory      int `json:"node_samples_without_memory_ledger"`
}

// Block describes one metric over the samples.
type Block struct {
	N            int      `json:"n"`
	NFraction    *int     `json:"n_fraction"`
	P90          *float64 `json:"p90"`
	Peak         *float64 `json:"peak"`
	LedgerMin    *float64 `json:"ledger_min"`
	LedgerMax    *float64 `json:"ledger_max"`
	P90Fraction  *float64 `json:"p90_fraction"`
	PeakFraction *float64 `json:"peak_fraction"`
}

// NodeBlocks is the CPU and memory of a node.
type NodeBlocks struct {
	CPU    Block `json:"committed_cpu"`
	Memory Block `json:"committed_memory_mb"`
}

// Cluster is the CPU and memory of all nodes together.
type Cluster struct {
	NodeBlocks
	NodesWithoutLedger []string `json:"nodes_without_cpu_ledger"`
}

// PerNodeMax describes each sample's fullest node.
type PerNodeMax struct {
	N    int      `json:"n"`
	P90  *float64 `json:"p90"`
	Peak *float64 `json:"peak"`
}

// Absences explains the nodes that a sample did not report.
type Absences struct {
	Classifications map[string]Absence `json:"classifications"`
	Samples         int                `json:"samples"`
	VisibleMin      *int               `json:"nodes_visible_min"`
	VisibleMax      *int               `json:"nodes_visible_max"`
}

// Absence is one class of absences.
type Absence struct {
	NodeSamples int      `json:"node_samples"`
	Nodes       []string `json:"nodes"`
}

// Census tallies the scheduler's log. Its counts are nil unless it was read.
type Census struct {
	State             data.FileState     `json:"state"`
	Available         bool               `json:"available"`
	Detail            *string            `json:"detail"`
	Path              string             `json:"path,omitzero"`
	Limit             int                `json:"limit"`
	Records           *int               `json:"records"`
	StageEvents       *int               `json:"stage_events"`
	GuardEvents       *int               `json:"guard_events"`
	UnparseableLines  *int               `json:"unparseable_lines"`
	Truncated         *bool              `json:"truncated"`
	Stages            *map[string]*Stage `json:"stages"`
	CapacityDrops     *int               `json:"capacity_shortage_drops"`
	UnclassifiedDrops *int               `json:"unclassified_shortage_drops"`
	BandwidthDrops    *int               `json:"disk_bandwidth_drops"`
	MissingDataDrops  *int               `json:"missing_data_drops"`
}

// Stage tallies one stage of the scheduler.
type Stage struct {
	Events        int            `json:"events"`
	Aborts        int            `json:"aborts"`
	Dropped       int            `json:"dropped"`
	ShortageDrops int            `json:"shortage_drops"`
	Reasons       map[string]int `json:"reasons"`
}

// GuardState says whether the capacity guard's events are known.
type GuardState string

// The guard's states.
const (
	GuardNoCensus          GuardState = "no_census"          // the bundle has no census
	GuardCensusUnavailable GuardState = "census_unavailable" // its census could not be read
	GuardNotCollected      GuardState = "not_collected"      // its census has none of the guard's events
	GuardCollected         GuardState = "collected"
)

// Guard tallies the events of the capacity guard. Its counts are nil unless they were collected.
type Guard struct {
	State        GuardState `json:"state"`
	Denials      *int       `json:"denials"`
	Claims       *int       `json:"claims"`
	ForcedWrites *int       `json:"forced_writes"`
	*GuardDetail
}

// GuardDetail is what a guard that was collected adds.
type GuardDetail struct {
	Unenforced             int                       `json:"unenforced"`
	Malformed              int                       `json:"malformed"`
	EmptyDimensions        int                       `json:"empty_dimensions"`
	NothingExceeded        int                       `json:"nothing_exceeded"`
	Stages                 map[string]int            `json:"stages"`
	Exceeded               map[string]int            `json:"exceeded"`
	SoleExceedance         map[string]int            `json:"sole_exceedance"`
	StageDimensions        map[string]map[string]int `json:"stage_dimensions"`
	DemandMeasuredAlone    int                       `json:"demand_measured_alone"`
	DemandEstimateTipped   int                       `json:"demand_estimate_tipped"`
	DemandUnsplit          int                       `json:"demand_unsplit"`
	Shortfalls             map[string]float64        `json:"shortfalls"`
	UnrecognisedStages     []string                  `json:"unrecognised_stages"`
	UnrecognisedDimensions []string                  `json:"unrecognised_dimensions"`
	ClaimMalformed         int                       `json:"claim_malformed"`
	ClaimNamespaces        map[string]int            `json:"claim_namespaces"`
	ClaimExceeded          map[string]int            `json:"claim_exceeded"`
	ClaimShortfalls        map[string]float64        `json:"claim_shortfalls"`
	ForcedWriteMalformed   *int                      `json:"forced_write_malformed"`
	ForcedWriteStages      map[string]int            `json:"forced_write_stages,omitzero"`
	ForcedWriteExceeded    map[string]int            `json:"forced_write_exceeded,omitzero"`
}

// ParseSummary reads a stored summary of any version.
func ParseSummary(text string) (*Summary, error) {
	var s Summary
	if err := json.Unmarshal([]byte(text), &s); err != nil {
		return nil, fmt.Errorf("bad summary: %w", err)
	}
	if s.Cluster == nil {
		return nil, errors.New("the summary has no cluster figures")
	}
	return &s, nil
}
