package config

import (
	"fmt"
	"strings"
	"time"

	"almanac/internal/testid"
)

// Flakes holds the constants of the test rules.
type Flakes struct {
	Target           float64       `toml:"target" json:"target" max:"1" doc:"Share of first attempts that each test must pass"`
	Rolling          int           `toml:"rolling" json:"rolling" min:"1" doc:"Executions in a rolling set"`
	RollingDays      int           `toml:"rolling_days" json:"rolling_days" min:"1" doc:"How far back a rolling set may reach"`
	Streaks          int           `toml:"streaks" json:"streaks" min:"1" doc:"Separate streaks of failures on the default branch that show flakiness"`
	BrokenAfter      int           `toml:"broken_after" json:"broken_after" min:"1" doc:"Failures in a row on the default branch that make a test broken"`
	BrokenDays       int           `toml:"broken_days" json:"broken_days" doc:"Days for which a lane that has stopped reporting still counts as in use"`
	RemovedAfter     int           `toml:"removed_after" json:"removed_after" min:"1" doc:"Runs of the default branch without a test that make it removed"`
	RemovedDays      int           `toml:"removed_days" json:"removed_days" doc:"Days over which those runs must lack it"`
	FixedChance      float64       `toml:"fixed_chance" json:"fixed_chance" max:"1" doc:"A flaky test is fixed once its run of passes is less likely than this"`
	OnsetEvidence    float64       `toml:"onset_evidence" json:"onset_evidence" doc:"Log-likelihood ratio needed to report a rise in misses"`
	RegressionWindow Duration      `toml:"regression_window" json:"regression_window" doc:"How soon after a merge a failure is put down to it"`
	MassFailureShare float64       `toml:"mass_failure_share" json:"mass_failure_share" doc:"A report in which this share began to miss is a mass failure, whatever is usual"`
	MassFailureTests int           `toml:"mass_failure_tests" json:"mass_failure_tests" min:"1" doc:"Fewest tests that make a mass failure"`
	AllowlistDays    int           `toml:"allowlist_days" json:"allowlist_days" doc:"Days until an allowlist entry expires"`
	ExceptionDays    int           `toml:"exception_days" json:"exception_days" doc:"How far ahead an exception or a quarantine may end"`
	ReleaseAfter     int           `toml:"release_after" json:"release_after" min:"1" doc:"Passes in a row that release a quarantined test which is not flaky"`
	QuietDays        int           `toml:"quiet_days" json:"quiet_days" min:"1" max:"30" doc:"Days without a flaky job or a recurring cause that close its issue"`
	HistoryDays      int           `toml:"history_days" json:"history_days" min:"1" doc:"Age in days past which ci tests does not use a history"`
	NextestConfig    string        `toml:"nextest_config" json:"nextest_config" doc:"The file whose retry overrides are part of the allowlist"`
	PRGreenTarget    float64       `toml:"pr_green_target" json:"pr_green_target" max:"1" doc:"Share of pull request heads that must be green at the first attempt"`
	LaneStrip        []Regexp      `toml:"lane_strip" json:"lane_strip" doc:"Patterns cut from artifact names to name lanes"`
	FullJobs         Globs         `toml:"full_jobs" json:"full_jobs" doc:"Jobs that run only on fully routed pull requests"`
	Allowlist        []Retry       `toml:"allowlist" json:"allowlist" doc:"Tests that may be retried"`
	Quarantine       []Quarantined `toml:"quarantine" json:"quarantine" doc:"Tests whose failure does not fail a job"`
}

// Quarantined is an entry of the quarantine.
type Quarantined struct {
	Test  testid.ID `toml:"test" json:"test"`
	Owner string    `toml:"owner" json:"owner"`
	Issue int       `toml:"issue" json:"issue"`
	Added Date      `toml:"added" json:"added"`
	// Until is its last day.
	Until Date `toml:"until" json:"until"`
}

// Retry is an entry of the retry allowlist.
type Retry struct {
	Test           testid.ID `toml:"test" json:"test"`
	Added          Date      `toml:"added" json:"added"`
	Owner          string    `toml:"owner" json:"owner,omitzero"`
	Issue          int       `toml:"issue" json:"issue,omitzero"`
	ExceptionUntil Date      `toml:"exception_until" json:"exception_until,omitzero"`
}

func defaultFlakes() Flakes {
	return Flakes{
		Target:           0.99,
		Rolling:          200,
		RollingDays:      90,
		Streaks:          3,
		BrokenAfter:      3,
		BrokenDays:       7,
		RemovedAfter:     5,
		RemovedDays:      7,
		FixedChance:      0.01,
		OnsetEvidence:    7,
		RegressionWindow: Duration{Duration: 48 * time.Hour},
		MassFailureShare: 0.8,
		MassFailureTests: 10,
		AllowlistDays:    14,
		ExceptionDays:    30,
		ReleaseAfter:     20,
		QuietDays:        14,
		HistoryDays:      7,
		NextestConfig:    ".config/nextest.toml",
		PRGreenTarget:    0.95,
	}
}

func (f *Flakes) check() error {
	listed := map[testid.ID]bool{}
	for i, entry := range f.Allowlist {
		if entry.Test == "" || Midnight(entry.Added) == 0 {
			return fmt.Errorf("[[flakes.allowlist]] number %d needs test and added", i+1)
		}
		if listed[entry.Test] {
			return fmt.Errorf("flakes.allowlist has %q twice; keep one entry", entry.Test)
		}
		listed[entry.Test] = true
	}
	return f.checkQuarantine()
}

func (f *Flakes) checkQuarantine() error {
	listed := map[testid.ID]bool{}
	for i, entry := range f.Quarantine {
		isDated := Midnight(entry.Added) != 0 && Midnight(entry.Until) != 0
		if entry.Test == "" || strings.TrimSpace(entry.Owner) == "" || entry.Issue == 0 || !isDated {
			return fmt.Errorf("[[flakes.quarantine]] number %d needs test, owner, issue, added and until", i+1)
		}
		if strings.Trim(string(entry.Test), "*?:./ ") == "" {
			return fmt.Errorf("flakes.quarantine has %q, which is every test; name the one that is meant", entry.Test)
		}
		if listed[entry.Test] {
			return fmt.Errorf("flakes.quarantine has %q twice; keep one entry", entry.Test)
		}
		listed[entry.Test] = true
	}
	return nil
}
