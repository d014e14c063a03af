package data

import "almanac/internal/utc"

// FileState says whether a member of a bundle could be used.
type FileState string

// The states of a series, a census or a waits file.
const (
	NotRequested    FileState = "not requested"
	FileUnreadable  FileState = "unreadable"
	FileEmpty       FileState = "empty"
	Unparseable     FileState = "unparseable"
	UnexpectedShape FileState = "unexpected shape"
	FileRead        FileState = "read"
)

// Bundle says which members a headroom bundle had.
type Bundle struct {
	RunID          int64     `parquet:"run_id"`
	ArtifactID     int64     `parquet:"artifact_id"`
	Label          string    `parquet:"label,dict"`
	Series         FileState `parquet:"series,dict"`
	SeriesError    string    `parquet:"series_error,dict"`
	Census         FileState `parquet:"census,dict"`
	CensusError    string    `parquet:"census_error,dict"`
	Waits          FileState `parquet:"waits,dict"`
	MalformedWaits int32     `parquet:"malformed_waits"`
}

// The kinds of line in a series.
const (
	LineSample       = "sample"
	LineFailed       = "failed"
	LineUnparseable  = "unparseable"
	LineUnrecognised = "unrecognised"
)

// Sample is one line of a series.
type Sample struct {
	ArtifactID int64    `parquet:"artifact_id,dict"`
	Line       int32    `parquet:"line,dict"`
	Kind       string   `parquet:"kind,dict"`
	At         *float64 `parquet:"sampled_at"` // Unix seconds
	Error      string   `parquet:"error,dict"`
	Degraded   *bool    `parquet:"capacity_degraded"`
	HasRoster  bool     `parquet:"has_roster"`
}

// SampleNode is a node in one sample: its resources if Reported, and its roles if Rostered.
type SampleNode struct {
	ArtifactID   int64    `parquet:"artifact_id,dict"`
	Line         int32    `parquet:"line,dict"`
	Node         string   `parquet:"node,dict"`
	Reported     bool     `parquet:"reported"`
	Rostered     bool     `parquet:"rostered"`
	Hypervisor   *bool    `parquet:"is_hypervisor"`
	Network      bool     `parquet:"is_network_node"`
	Database     bool     `parquet:"is_database_node"`
	CPUMeasured  *float64 `parquet:"cpu_measured"`
	CPUCommitted *float64 `parquet:"cpu_committed"`
	CPULimit     *float64 `parquet:"cpu_limit"`
	CPUHardMax   *float64 `parquet:"cpu_hard_max"`
	RowPresent   *bool    `parquet:"cpu_committed_row_present"`
	RAMMax       *float64 `parquet:"ram_max"`
	RAMAvailable *float64 `parquet:"ram_available"`
}

// The kinds of record in a census.
const (
	EventStage       = "stage"
	EventAbort       = "abort"
	EventDenial      = "denial"
	EventClaim       = "claim"
	EventForcedWrite = "forced_write"
	EventOther       = "other"
	EventUnparseable = "unparseable"
)

// Event is one record of a census.
type Event struct {
	ArtifactID int64    `parquet:"artifact_id,dict"`
	Index      int32    `parquet:"event,delta"`
	At         utc.Time `parquet:"logged_at,timestamp(millisecond),optional"`
	Kind       string   `parquet:"kind,dict"`
	Subject    string   `parquet:"subject,dict"` // the stage, or the namespace of a claim
	Malformed  bool     `parquet:"malformed"`
	Unenforced bool     `parquet:"unenforced"`
}

// Drop is a node that a stage event dropped.
type Drop struct {
	ArtifactID int64  `parquet:"artifact_id,dict"`
	Event      int32  `parquet:"event"`
	Node       string `parquet:"node,dict"`
	Reason     string `parquet:"reason,dict"`
	HasReason  bool   `parquet:"has_reason"`
}

// Dimension is one entry in the list of a guard event.
type Dimension struct {
	ArtifactID     int64    `parquet:"artifact_id,dict"`
	Event          int32    `parquet:"event"`
	Name           string   `parquet:"dimension,dict"`
	Exceeded       bool     `parquet:"exceeded"`
	Limit          *float64 `parquet:"limit"`
	Used           *float64 `parquet:"used"`
	Requested      *float64 `parquet:"requested"`
	Shortfall      *float64 `parquet:"shortfall"`
	Load           *float64 `parquet:"cpu_load_1"`
	ExpectedDemand *float64 `parquet:"expected_demand"`
}

// Wait is one time that a test waited for capacity.
type Wait struct {
	ArtifactID int64    `parquet:"artifact_id,dict"`
	Test       string   `parquet:"test,dict"`
	Mode       string   `parquet:"mode,dict"`
	Binding    string   `parquet:"binding_dimension,dict"`
	Seconds    *float64 `parquet:"seconds_waited"`
}

// Traces is the rows of one bundle, each kind in file order.
type Traces struct {
	Bundle     Bundle
	Samples    []Sample
	Nodes      []SampleNode
	Events     []Event
	Drops      []Drop
	Dimensions []Dimension
	Waits      []Wait
}

// AddTraces appends the rows of one bundle.
func (r *Rows) AddTraces(t *Traces) {
	r.Bundles = append(r.Bundles, t.Bundle)
	r.Samples = append(r.Samples, t.Samples...)
	r.SampleNodes = append(r.SampleNodes, t.Nodes...)
	r.Events = append(r.Events, t.Events...)
	r.Drops = append(r.Drops, t.Drops...)
	r.Dimensions = append(r.Dimensions, t.Dimensions...)
	r.Waits = append(r.Waits, t.Waits...)
}

// Traces splits the rows by bundle, sharing their memory.
func (r *Rows) Traces() []*Traces {
	samples, nodes := sampleTable.byArtifact(r), sampleNodeTable.byArtifact(r)
	events, drops, dimensions := eventTable.byArtifact(r), dropTable.byArtifact(r), dimensionTable.byArtifact(r)
	waits := waitTable.byArtifact(r)
	all := make([]*Traces, len(r.Bundles))
	for i, b := range r.Bundles {
		id := b.ArtifactID
		all[i] = &Traces{b, samples[id], nodes[id], events[id], drops[id], dimensions[id], waits[id]}
	}
	return all
}
