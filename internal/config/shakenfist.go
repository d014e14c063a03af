package config

// This file holds the [headroom] table, which is for Shaken Fist's capacity probe. Other projects need none of it.

import (
	"fmt"
	"regexp"
	"time"
)

// Headroom holds the constants of the capacity rules.
type Headroom struct {
	BandLower        float64  `toml:"band_lower" json:"band_lower" max:"10" unit:"share" doc:"A cluster p90 below this is oversized"`
	BandUpper        float64  `toml:"band_upper" json:"band_upper" min:"0.01" max:"10" unit:"share" doc:"A cluster p90 above this is oversubscribed"`
	PerNodeBandUpper float64  `toml:"per_node_band_upper" json:"per_node_band_upper" max:"10" unit:"share" doc:"The fullest node's p90 is above band past this"`
	GateMinSamples   int      `toml:"gate_min_samples" json:"gate_min_samples" doc:"The gate is withheld with fewer samples"`
	CensusLimit      int      `toml:"census_limit" json:"census_limit" min:"1" doc:"A census with this many records was cut off"`
	MinRuns          int      `toml:"min_runs" json:"min_runs" min:"1" doc:"Job-runs needed to judge a job's size"`
	Uninstrumented   Globs    `toml:"uninstrumented" json:"uninstrumented" doc:"Bundles that are not meant to have a series"`
	Bundles          []Bundle `toml:"bundle" json:"bundle" doc:"Which job each bundle belongs to"`
	Minimum          Minimum  `toml:"minimum" json:"minimum"`
	Health           Health   `toml:"health" json:"health"`
}

// Bundle names the job behind an artifact.
type Bundle struct {
	Artifact  Glob   `toml:"artifact" json:"artifact"`
	Job       string `toml:"job" json:"job"`
	Topology  string `toml:"topology" json:"topology,omitzero"`
	GitHubJob string `toml:"github_job" json:"github_job,omitzero"`
	// GateArmed is nil if the entry does not say.
	GateArmed *bool `toml:"gate_armed" json:"gate_armed,omitzero"`
}

// Armed reports whether the entry says that the gate can fail its job.
func (b Bundle) Armed() bool { return b.GateArmed != nil && *b.GateArmed }

// Disarmed reports whether the entry says that it cannot.
func (b Bundle) Disarmed() bool { return b.GateArmed != nil && !*b.GateArmed }

// Minimum is the smallest cluster that the tests can run on.
type Minimum struct {
	Nodes                 int     `toml:"nodes" json:"nodes" doc:"Nodes a cluster needs"`
	Hypervisors           int     `toml:"hypervisors" json:"hypervisors" doc:"Hypervisors it needs"`
	NonNetworkHypervisors int     `toml:"non_network_hypervisors" json:"non_network_hypervisors" doc:"Hypervisors it needs that are not the network node"`
	HypervisorLedger      float64 `toml:"hypervisor_ledger" json:"hypervisor_ledger" doc:"vCPUs it needs"`
}

// Health holds the limits by which the probe itself is judged.
type Health struct {
	GatedLabels       []string `toml:"gated_labels" json:"gated_labels" doc:"Labels whose job-runs gate, besides those of bundles with gate_armed"`
	MaxWindowAgeDays  int      `toml:"max_window_age_days" json:"max_window_age_days" doc:"Oldest that the newest job-run may be"`
	MinRecords        int      `toml:"min_records" json:"min_records" doc:"Job-runs the window needs"`
	SeriesPresent     float64  `toml:"series_present_floor" json:"series_present_floor" max:"1" doc:"Share of job-runs that must have a series"`
	MinSamplesGated   int      `toml:"min_samples_usable" json:"min_samples_usable" doc:"Samples a gated job-run needs"`
	MinSamplesUngated int      `toml:"min_samples_ungated" json:"min_samples_ungated" doc:"Samples any other job-run needs"`
	MaxSamplesFailed  int      `toml:"max_samples_failed" json:"max_samples_failed" doc:"Failed polls allowed in a job-run"`
	ProbeInterval     Duration `toml:"probe_interval" json:"probe_interval" doc:"Time between polls"`
	CadenceTolerance  Duration `toml:"cadence_tolerance" json:"cadence_tolerance" doc:"How far the mean interval may be from that"`
	MaxGateWithheld   int      `toml:"max_gate_withheld" json:"max_gate_withheld" doc:"Gated job-runs whose gate may be withheld"`
}

func defaultHeadroom() Headroom {
	return Headroom{
		BandLower:        0.35,
		BandUpper:        0.70,
		PerNodeBandUpper: 0.85,
		GateMinSamples:   20,
		CensusLimit:      5000,
		MinRuns:          6,
		Minimum:          Minimum{Nodes: 3, Hypervisors: 3, NonNetworkHypervisors: 2, HypervisorLedger: 24},
		Health: Health{
			MaxWindowAgeDays:  14,
			MinRecords:        20,
			SeriesPresent:     0.9,
			MinSamplesGated:   20,
			MinSamplesUngated: 5,
			ProbeInterval:     Duration{Duration: 15 * time.Second},
			CadenceTolerance:  Duration{Duration: time.Second},
		},
	}
}

func (h *Headroom) check() error {
	if h.BandLower > h.BandUpper {
		return fmt.Errorf("headroom.band_lower (%g) is above headroom.band_upper (%g)", h.BandLower, h.BandUpper)
	}
	for i, bundle := range h.Bundles {
		if bundle.Artifact == "" || bundle.Job == "" {
			return fmt.Errorf("[[headroom.bundle]] number %d needs artifact and job", i+1)
		}
	}
	return nil
}

// BundleFor returns the first entry that names an artifact, or nil.
func (h *Headroom) BundleFor(artifact string) *Bundle {
	for i := range h.Bundles {
		if h.Bundles[i].Artifact.Match(artifact) {
			return &h.Bundles[i]
		}
	}
	return nil
}

var (
	bundleWords = regexp.MustCompile(`(?i)^bundle-|headroom`)
	// Many projects call what they build a bundle, and name it for its platform or its kind of build.
	buildWords = regexp.MustCompile(`(?i)` + anyWord(
		"build", "release", "debug", "prod", "production", "app", "web", "js", "size", "stats", "assets",
		"linux", "windows", "macos", "darwin", "android", "ios", "x64", "x86", "amd64", "arm64", "aarch64",
	))
)

// suggestsBundle reports whether an artifact's name is like that of the probe's bundles.
func suggestsBundle(name string) bool {
	return bundleWords.MatchString(name) && !buildWords.MatchString(name)
}
