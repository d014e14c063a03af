// Package config holds almanac.toml: its keys, their defaults and their checks.
//
// A key is a field with a toml tag. Further tags say more about it:
//
//   - min and max give the range of a number, which is otherwise 0 to a million.
//   - unit:"share" marks a fraction that may be above 1, so that a percentage in its place is recognised.
//   - doc gives the meaning of a constant, for the site's page of constants.
//
// Each topic's file has its keys, their defaults and their checks.
package config

import "time"

// Config is the whole configuration.
type Config struct {
	Repo string `toml:"repo"`
	// Org stands in place of Repo, for the repositories of an organisation or a user that Repos chooses.
	Org       string              `toml:"org"`
	Repos     Repos               `toml:"repos"`
	Overrides map[string]Override `toml:"override"`

	Remote string `toml:"remote"`
	// PrivateRemote vouches for a remote that GitHub cannot be asked about.
	PrivateRemote bool `toml:"private_remote"`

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

	// Overridden has the whole configuration of each repository with an override, by its name in lower case.
	Overridden map[string]*Config `toml:"-"`
}

// Constants is every setting by which history is judged. The report records them.
type Constants struct {
	Headroom Headroom `toml:"headroom" json:"headroom"`
	Flakes   Flakes   `toml:"flakes" json:"flakes"`
	Verdicts Verdicts `toml:"verdicts" json:"verdicts"`
	Failures Failures `toml:"failures" json:"failures"`
	Runtime  Runtime  `toml:"runtime" json:"runtime"`
	Cost     Cost     `toml:"cost" json:"cost"`
	Budgets  []Budget `toml:"budget" json:"budget" doc:"Runtime and memory budgets"`
	Unique   Unique   `toml:"unique" json:"unique"`
}

// Harvest says what to fetch.
type Harvest struct {
	Workflows     []string `toml:"workflows"`
	Events        []string `toml:"events"`
	Artifacts     Globs    `toml:"artifacts"`
	Logs          bool     `toml:"logs"` // whether excerpts of failed jobs' logs are stored
	RetentionDays int      `toml:"retention_days" min:"1"`
	RateReserve   float64  `toml:"rate_reserve" max:"0.9"`
	// A report may list one test name twice. These name the artifacts in which that is always another test, and those
	// in which it is always a retry.
	RepeatsAreSeparate Globs `toml:"repeats_are_separate"`
	RepeatsAreRetries  Globs `toml:"repeats_are_retries"`
}

// Publish says where the site goes.
type Publish struct {
	Enabled bool `toml:"enabled"`
	Consents
	Remote string `toml:"remote"`
	Branch string `toml:"branch"`
	Dir    string `toml:"dir"`
	URL    string `toml:"url"`
}

// IsSetUp reports whether the site is published, by a night or by other means.
func (p Publish) IsSetUp() bool { return p.Enabled || p.URL != "" }

// Consents says what of a private repository may be made public.
type Consents struct {
	MakePrivateDataPublic bool `toml:"make_private_data_public"`
	MakePrivateLogsPublic bool `toml:"make_private_logs_public"`
}

// Notify says what may be posted.
type Notify struct {
	Enabled      bool     `toml:"enabled"`
	MaxNewIssues int      `toml:"max_new_issues"`
	Recurrences  int      `toml:"recurrences" min:"1"`
	Labels       []string `toml:"labels"`
	SweepGrace   Duration `toml:"sweep_grace"`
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

// Default is the configuration of an empty file.
func Default() *Config {
	return &Config{
		StoreRef: "refs/almanac/store",
		Timezone: "UTC",
		Schedule: "17 3 * * *",
		Harvest:  Harvest{Logs: true, RetentionDays: 90, RateReserve: 0.2},
		Publish:  Publish{Branch: "gh-pages"},
		Notify: Notify{
			MaxNewIssues: 5,
			Recurrences:  2,
			Labels:       []string{"flaky-test"},
			SweepGrace:   Duration{Duration: 15 * time.Minute},
		},
		Route:  Route{MustMatch: []string{"**"}, FullLabel: "ci-full"},
		Shards: Shards{MaxSkew: 0.2, MaxDrift: 0.1},
		Memory: Memory{Warn: Bytes{N: 10 << 30}, Error: Bytes{N: 12 << 30}},
		Constants: Constants{
			Headroom: defaultHeadroom(),
			Flakes:   defaultFlakes(),
			Verdicts: defaultVerdicts(),
			Runtime:  defaultRuntime(),
			Unique:   Unique{Ceiling: MaxOverlaps},
		},
	}
}
