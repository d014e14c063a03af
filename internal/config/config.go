// Package config holds almanac.toml: its keys, their defaults and their checks.
package config

import (
	"time"

	"almanac/internal/testid"
)

// Config is the whole configuration.
type Config struct {
	Repo     string  `toml:"repo"`
	Remote   string  `toml:"remote"`
	StoreRef string  `toml:"store_ref"`
	Timezone string  `toml:"timezone"`
	Schedule string  `toml:"schedule"`
	Harvest  Harvest `toml:"harvest"`
	Publish  Publish `toml:"publish"`
	Notify   Notify  `toml:"notify"`
	Route    Route   `toml:"route"`
	Shards   Shards  `toml:"shards"`
	Memory   Memory  `toml:"memory"`
	Constants
}

// Harvest says what to fetch.
type Harvest struct {
	Workflows     []string `toml:"workflows"`
	Events        []string `toml:"events"`
	Artifacts     Globs    `toml:"artifacts"`
	RetentionDays int      `toml:"retention_days" min:"1"`
	RateReserve   float64  `toml:"rate_reserve" max:"0.9"`
	// Artifacts whose repeated test cases are always other tests, or always retries.
	RepeatsAreSeparate Globs `toml:"repeats_are_separate"`
	RepeatsAreRetries  Globs `toml:"repeats_are_retries"`
}

// Publish says where the site goes.
type Publish struct {
	Enabled               bool   `toml:"enabled"`
	MakePrivateDataPublic bool   `toml:"make_private_data_public"`
	Branch                string `toml:"branch"`
	Dir                   string `toml:"dir"`
	URL                   string `toml:"url"`
}

// Notify says what may be posted.
type Notify struct {
	Enabled      bool     `toml:"enabled"`
	MaxNewIssues int      `toml:"max_new_issues"`
	Labels       []string `toml:"labels"`
	SweepGrace   Duration `toml:"sweep_grace"`
}

// Route maps changed paths to jobs. Its globs are paths, in which `*` stays within a segment.
type Route struct {
	Groups    map[string][]string `toml:"groups"`
	Additive  []string            `toml:"additive"`
	Jobs      map[string][]string `toml:"jobs"`
	MustMatch []string            `toml:"must_match"`
	Full      []string            `toml:"full"`
	FullLabel string              `toml:"full_label"`
	Unrouted  map[string]string   `toml:"unrouted"` // glob to reason
}

// Shards holds the limits of `ci shard`.
type Shards struct {
	MaxSkew  float64 `toml:"max_skew" max:"1"`
	MaxDrift float64 `toml:"max_drift" max:"1"`
}

// Memory holds the limits of `ci memory`.
type Memory struct {
	Warn  Bytes `toml:"warn"`
	Error Bytes `toml:"error"`
}

// Constants is every number by which history is judged.
type Constants struct {
	Headroom Headroom `toml:"headroom" json:"headroom"`
	Flakes   Flakes   `toml:"flakes" json:"flakes"`
	Verdicts Verdicts `toml:"verdicts" json:"verdicts"`
	Runtime  Runtime  `toml:"runtime" json:"runtime"`
	Budgets  []Budget `toml:"budget" json:"budget" doc:"Runtime and memory budgets"`
	Unique   Unique   `toml:"unique" json:"unique"`
}

// Headroom holds the constants of the capacity rules.
type Headroom struct {
	BandLower        float64  `toml:"band_lower" json:"band_lower" doc:"A cluster p90 below this is oversized"`
	BandUpper        float64  `toml:"band_upper" json:"band_upper" min:"0.01" doc:"A cluster p90 above this is oversubscribed"`
	PerNodeBandUpper float64  `toml:"per_node_band_upper" json:"per_node_band_upper" doc:"The fullest node's p90 is above band past this"`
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
	GateArmed bool   `toml:"gate_armed" json:"gate_armed,omitzero"`
}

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

// Flakes holds the constants of the test rules.
type Flakes struct {
	Target           float64  `toml:"target" json:"target" max:"1" doc:"Share of first attempts that each test must pass"`
	Rolling          int      `toml:"rolling" json:"rolling" min:"1" doc:"Executions in a rolling set"`
	RollingDays      int      `toml:"rolling_days" json:"rolling_days" min:"1" doc:"How far back a rolling set may reach"`
	Streaks          int      `toml:"streaks" json:"streaks" min:"1" doc:"Separate streaks of failures on the default branch that show flakiness"`
	BrokenAfter      int      `toml:"broken_after" json:"broken_after" min:"1" doc:"Failures in a row on the default branch that make a test broken"`
	BrokenDays       int      `toml:"broken_days" json:"broken_days" doc:"Days for which a lane that has stopped reporting still counts as in use"`
	RemovedAfter     int      `toml:"removed_after" json:"removed_after" min:"1" doc:"Runs of the default branch without a test that make it removed"`
	RemovedDays      int      `toml:"removed_days" json:"removed_days" doc:"Days over which those runs must lack it"`
	FixedChance      float64  `toml:"fixed_chance" json:"fixed_chance" max:"1" doc:"A flaky test is fixed once its run of passes is less likely than this"`
	OnsetEvidence    float64  `toml:"onset_evidence" json:"onset_evidence" doc:"Log-likelihood ratio needed to report a rise in misses"`
	RegressionWindow Duration `toml:"regression_window" json:"regression_window" doc:"How soon after a merge a failure is put down to it"`
	MassFailureShare float64  `toml:"mass_failure_share" json:"mass_failure_share" doc:"A report in which this share began to miss is a mass failure, whatever is usual"`
	MassFailureTests int      `toml:"mass_failure_tests" json:"mass_failure_tests" min:"1" doc:"Fewest tests that make a mass failure"`
	AllowlistDays    int      `toml:"allowlist_days" json:"allowlist_days" doc:"Days until an allowlist entry expires"`
	PRGreenTarget    float64  `toml:"pr_green_target" json:"pr_green_target" max:"1" doc:"Share of pull request heads that must be green at the first attempt"`
	LaneStrip        []Regexp `toml:"lane_strip" json:"lane_strip" doc:"Patterns cut from artifact names to name lanes"`
	FullJobs         Globs    `toml:"full_jobs" json:"full_jobs" doc:"Jobs that run only on fully routed pull requests"`
	Allowlist        []Retry  `toml:"allowlist" json:"allowlist" doc:"Tests that may be retried"`
}

// Retry is an entry of the retry allowlist.
type Retry struct {
	Test           testid.ID `toml:"test" json:"test"`
	Added          Date      `toml:"added" json:"added"`
	Owner          string    `toml:"owner" json:"owner,omitzero"`
	Issue          int       `toml:"issue" json:"issue,omitzero"`
	ExceptionUntil Date      `toml:"exception_until" json:"exception_until,omitzero"`
}

// Verdicts says what makes a head green.
type Verdicts struct {
	Required       []string   `toml:"required" json:"required" doc:"Workflows that decide a head; all, if empty"`
	FollowOn       string     `toml:"follow_on" json:"follow_on" doc:"A workflow_run workflow that must also pass, in ci verdict"`
	Advisory       Globs      `toml:"advisory" json:"advisory" doc:"Jobs and workflows that never block"`
	SummaryJobs    Globs      `toml:"summary_jobs" json:"summary_jobs" doc:"Jobs that only report on the others, besides those that are seen to"`
	DeferralLabels []string   `toml:"deferral_labels" json:"deferral_labels" doc:"Labels that hold a pull request at running"`
	IncidentLabels []string   `toml:"incident_labels" json:"incident_labels" doc:"Labels of an incident; the first finds it again"`
	Backstops      []Backstop `toml:"backstop" json:"backstop" doc:"Nightly workflows that must run their tests"`
}

// Backstop is a scheduled workflow that runs the whole suite.
type Backstop struct {
	Workflow string   `toml:"workflow" json:"workflow"`
	MaxGap   Duration `toml:"max_gap" json:"max_gap,omitzero"`
	MinTests *int     `toml:"min_tests" json:"min_tests,omitzero"`
}

// Runtime holds the constants of the timing rules.
type Runtime struct {
	MinRuns          int      `toml:"min_runs" json:"min_runs" min:"1" doc:"Attempts needed to judge a budget, a cost or the merge queue"`
	SlowStep         Duration `toml:"slow_step" json:"slow_step" doc:"Steps with a shorter median are not listed"`
	ShiftShare       float64  `toml:"shift_share" json:"shift_share" doc:"Smallest change of level that is reported"`
	ShiftEvidence    float64  `toml:"shift_evidence" json:"shift_evidence" doc:"Standard errors by which the levels before and after must differ"`
	QueueWait        Duration `toml:"queue_wait" json:"queue_wait" doc:"Wait for a runner, as the p90 of the last 7 days, that alerts"`
	RunnerChance     float64  `toml:"runner_chance" json:"runner_chance" max:"1" doc:"A runner is named if its failures are less likely than this to be bad luck"`
	CostRise         float64  `toml:"cost_rise" json:"cost_rise" doc:"Rise in runner minutes for each merged pull request that alerts"`
	QueueFailureRate float64  `toml:"queue_failure_rate" json:"queue_failure_rate" max:"1" doc:"Share of green pull requests failing in the merge queue that alerts"`
}

// Budget limits the jobs that one glob matches. Those of one attempt are shards.
type Budget struct {
	Job               Glob     `toml:"job" json:"job"`
	Workflow          string   `toml:"workflow" json:"workflow,omitzero"`
	SlowestMedian     Duration `toml:"slowest_median" json:"slowest_median,omitzero"`
	P90               Duration `toml:"p90" json:"p90,omitzero"`
	Skew              *float64 `toml:"skew" json:"skew,omitzero" max:"1"`
	FromPipelineStart Duration `toml:"from_pipeline_start" json:"from_pipeline_start,omitzero"`
	PipelineMedian    Duration `toml:"pipeline_median" json:"pipeline_median,omitzero"`
	Longest           Duration `toml:"longest" json:"longest,omitzero"`
	SlowestTest       Duration `toml:"slowest_test" json:"slowest_test,omitzero"`
	PeakMemory        Bytes    `toml:"peak_memory" json:"peak_memory,omitzero"`
	Artifacts         Globs    `toml:"artifacts" json:"artifacts,omitempty"`
}

// MaxOverlaps is the highest that Unique.Ceiling may be.
const MaxOverlaps = 10

// Unique says which tests two jobs may both run.
type Unique struct {
	Ceiling int               `toml:"ceiling" json:"ceiling" max:"10" doc:"Most entries that the overlap allowlist may have"`
	Tiers   map[string]string `toml:"tiers" json:"tiers" doc:"The OS tier of runner labels that do not name one"`
	Allow   []Overlap         `toml:"allow" json:"allow" doc:"Tests that two jobs may both run"`
}

// Overlap allows two jobs to share the tests of some files, or with one marker.
type Overlap struct {
	Jobs   Globs  `toml:"jobs" json:"jobs"`
	Files  Globs  `toml:"files" json:"files,omitempty"`
	Marker string `toml:"marker" json:"marker,omitzero"`
	Reason string `toml:"reason" json:"reason"`
	Issue  int    `toml:"issue" json:"issue"`
}

// Default is the configuration of an empty file.
func Default() *Config {
	return &Config{
		StoreRef: "refs/almanac/store",
		Timezone: "UTC",
		Schedule: "17 3 * * *",
		Harvest:  Harvest{RetentionDays: 90, RateReserve: 0.2},
		Publish:  Publish{Branch: "gh-pages"},
		Notify:   Notify{MaxNewIssues: 5, Labels: []string{"flaky-test"}, SweepGrace: Duration{15 * time.Minute}},
		Route:    Route{MustMatch: []string{"**"}, FullLabel: "ci-full"},
		Shards:   Shards{MaxSkew: 0.2, MaxDrift: 0.1},
		Memory:   Memory{Warn: Bytes{10 << 30}, Error: Bytes{12 << 30}},
		Constants: Constants{
			Headroom: Headroom{
				BandLower: 0.35, BandUpper: 0.70, PerNodeBandUpper: 0.85, GateMinSamples: 20, CensusLimit: 5000, MinRuns: 6,
				Minimum: Minimum{Nodes: 3, Hypervisors: 3, NonNetworkHypervisors: 2, HypervisorLedger: 24},
				Health: Health{
					MaxWindowAgeDays: 14, MinRecords: 20, SeriesPresent: 0.9, MinSamplesGated: 20, MinSamplesUngated: 5,
					ProbeInterval: Duration{15 * time.Second}, CadenceTolerance: Duration{time.Second},
				},
			},
			Flakes: Flakes{
				Target: 0.99, Rolling: 200, RollingDays: 90, Streaks: 3, BrokenAfter: 3, BrokenDays: 7, FixedChance: 0.01,
				OnsetEvidence: 7, RegressionWindow: Duration{48 * time.Hour}, MassFailureShare: 0.8, MassFailureTests: 10,
				RemovedAfter: 5, RemovedDays: 7,
				AllowlistDays: 14, PRGreenTarget: 0.95,
			},
			Verdicts: Verdicts{
				DeferralLabels: []string{"pr:deferred", "pr:skip-ci"},
				IncidentLabels: []string{"from:ci", "type:fix", "priority:P0", "status:triage"},
			},
			Runtime: Runtime{
				MinRuns: 3, SlowStep: Duration{30 * time.Second}, ShiftShare: 0.1, ShiftEvidence: 4,
				QueueWait: Duration{30 * time.Minute}, RunnerChance: 0.01, CostRise: 0.2, QueueFailureRate: 0.15,
			},
			Unique: Unique{Ceiling: MaxOverlaps},
		},
	}
}
