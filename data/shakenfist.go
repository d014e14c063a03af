package data

// This file holds all that the store knows of Shaken Fist's capacity probe. Other projects have none of these rows.
//
// A job uploads a bundle with up to three files: a series of samples of the cluster's resources, a census of the
// scheduler's log records, and the times for which tests waited for capacity. See docs/headroom.md.

import "almanac/internal/utc"

// FileState says whether one of a bundle's files could be used.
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

// Bundle says which files a bundle had, and whether they could be read.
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

// LineKind says what a line of a series holds.
type LineKind string

// The kinds of line. Only a LineSample has nodes.
const (
	LineSample       LineKind = "sample"
	LineFailed       LineKind = "failed"
	LineUnparseable  LineKind = "unparseable"
	LineUnrecognised LineKind = "unrecognised"
)

// Sample is one line of a series.
type Sample struct {
	ArtifactID int64    `parquet:"artifact_id,dict"`
	Line       int32    `parquet:"line,dict"`
	Kind       LineKind `parquet:"kind,dict"`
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

// EventKind says what a record of a census is about.
type EventKind string

// The kinds of record.
const (
	EventStage       EventKind = "stage"
	EventAbort       EventKind = "abort"
	EventDenial      EventKind = "denial"
	EventClaim       EventKind = "claim"
	EventForcedWrite EventKind = "forced_write"
	EventOther       EventKind = "other"
	EventUnparseable EventKind = "unparseable"
)

// Event is one record of a census.
type Event struct {
	ArtifactID int64     `parquet:"artifact_id,dict"`
	Index      int32     `parquet:"event,delta"`
	At         utc.Time  `parquet:"logged_at,timestamp(millisecond),optional"`
	Kind       EventKind `parquet:"kind,dict"`
	Subject    string    `parquet:"subject,dict"` // the stage, or the namespace of a claim
	Malformed  bool      `parquet:"malformed"`
	Unenforced bool      `parquet:"unenforced"`
}

// Drop is a node that a stage of the scheduler ruled out.
type Drop struct {
	ArtifactID int64  `parquet:"artifact_id,dict"`
	Event      int32  `parquet:"event"`
	Node       string `parquet:"node,dict"`
	Reason     string `parquet:"reason,dict"`
	HasReason  bool   `parquet:"has_reason"`
}

// Dimension is one resource that the capacity guard weighed in a denial or a claim.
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

// Imported is a summary record that came without its samples.
type Imported struct {
	RunID         int64    `parquet:"run_id"`
	ArtifactID    int64    `parquet:"artifact_id"`
	ArtifactName  string   `parquet:"artifact_name,dict"`
	RunCreated    utc.Time `parquet:"run_created_at,timestamp(millisecond)"`
	Job           string   `parquet:"job,dict"`
	JobConclusion string   `parquet:"job_conclusion,dict"`
	Topology      string   `parquet:"topology,dict"`
	SeriesPresent bool     `parquet:"series_present"`
	AbsentReason  string   `parquet:"absent_reason,dict"`
	Version       int32    `parquet:"record_version,optional"`
	Summary       string   `parquet:"summary"` // JSON; empty if there was none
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
	samples := sampleTable.byArtifact(r)
	nodes := sampleNodeTable.byArtifact(r)
	events := eventTable.byArtifact(r)
	drops := dropTable.byArtifact(r)
	dimensions := dimensionTable.byArtifact(r)
	waits := waitTable.byArtifact(r)
	all := make([]*Traces, len(r.Bundles))
	for i, bundle := range r.Bundles {
		id := bundle.ArtifactID
		all[i] = &Traces{
			Bundle:     bundle,
			Samples:    samples[id],
			Nodes:      nodes[id],
			Events:     events[id],
			Drops:      drops[id],
			Dimensions: dimensions[id],
			Waits:      waits[id],
		}
	}
	return all
}

// ImportedTable holds the summary records. Of two for one bundle, that of the later version stays.
var ImportedTable Table = &table[Imported]{
	name:  "imported",
	field: func(r *Rows) *[]Imported { return &r.Imported },
	owner: func(i *Imported) owner { return owner{run: i.RunID, artifact: i.ArtifactID} },
	key:   func(i *Imported) rowKey { return rowKey{parent: i.RunID, child: i.ArtifactID} },
	merge: func(stored, latest Imported) Imported {
		if stored.Version > latest.Version {
			return stored
		}
		return latest
	},
}

// TraceTables are the tables behind Rows.Traces.
var TraceTables = []Table{bundleTable, sampleTable, sampleNodeTable, eventTable, dropTable, dimensionTable, waitTable}

var (
	bundleTable = &table[Bundle]{
		name:  "bundles",
		field: func(r *Rows) *[]Bundle { return &r.Bundles },
		owner: func(b *Bundle) owner { return owner{artifact: b.ArtifactID} },
	}
	sampleTable = &table[Sample]{
		name:  "samples",
		field: func(r *Rows) *[]Sample { return &r.Samples },
		owner: func(s *Sample) owner { return owner{artifact: s.ArtifactID} },
	}
	sampleNodeTable = &table[SampleNode]{
		name:  "sample_nodes",
		field: func(r *Rows) *[]SampleNode { return &r.SampleNodes },
		owner: func(s *SampleNode) owner { return owner{artifact: s.ArtifactID} },
	}
	eventTable = &table[Event]{
		name:  "events",
		field: func(r *Rows) *[]Event { return &r.Events },
		owner: func(e *Event) owner { return owner{artifact: e.ArtifactID} },
	}
	dropTable = &table[Drop]{
		name:  "drops",
		field: func(r *Rows) *[]Drop { return &r.Drops },
		owner: func(d *Drop) owner { return owner{artifact: d.ArtifactID} },
	}
	dimensionTable = &table[Dimension]{
		name:  "dimensions",
		field: func(r *Rows) *[]Dimension { return &r.Dimensions },
		owner: func(d *Dimension) owner { return owner{artifact: d.ArtifactID} },
	}
	waitTable = &table[Wait]{
		name:  "waits",
		field: func(r *Rows) *[]Wait { return &r.Waits },
		owner: func(w *Wait) owner { return owner{artifact: w.ArtifactID} },
	}
)
