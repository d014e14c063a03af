package org

// This file holds what is kept of a repository's failed jobs, to find those that it shares with others.

import (
	"regexp"
	"strings"

	"almanac/analyze"
	"almanac/analyze/failures"
	"almanac/analyze/harm"
	"almanac/analyze/history"
	"almanac/analyze/runners"
	"almanac/internal/collect"
	"almanac/internal/joblog"
	"almanac/internal/utc"
)

// evidence is the part of a repository's failures that other repositories could share.
type evidence struct {
	failures []failure // in order of their causes, and then of their runners
	// work has each named runner's days, by its name.
	work map[string][]runners.Work
	// failing has the runners that the repository's own rule has found to be failing, and since when.
	failing map[string]utc.Time
	// active is from the day of the window's first run to the end of that of its last.
	active utc.Time
	// minRuns and runnerChance are the repository's constants for naming a runner.
	minRuns      int
	runnerChance float64
}

// cause is one of a repository's groups of failures.
type cause struct {
	group string // its id in that repository
	// key is equal for the groups of all repositories that have one cause. It is "" if the cause cannot be shared.
	key      string
	host     string // that did not answer, if the log names one
	kind     joblog.Kind
	headline string
	trusted  bool // the headline is no fork's
	jobs     int
}

// failure is one failed job.
type failure struct {
	at    utc.Time
	runID int64
	pull  int
	job   history.JobKey
	cause *cause // nil if no log says why
	// runner is set if the failure counts against a named runner.
	runner    string
	fork      bool
	recovered bool
	// rerunSeconds and waitSeconds are its share of what its run's later attempts cost.
	rerunSeconds float64
	waitSeconds  float64
}

func evidenceOf(record *analyze.Record) evidence {
	e := evidence{
		work:         map[string][]runners.Work{},
		failing:      map[string]utc.Time{},
		active:       utc.Time(len(record.Runs.Daily)) * utc.Day,
		minRuns:      record.Constants.Runtime.MinRuns,
		runnerChance: record.Constants.Runtime.RunnerChance,
	}
	runnerOf := map[*history.Job]string{}
	for _, workload := range record.Runtime.Workloads() {
		name := strings.Clone(workload.Runner)
		e.work[name] = workload.Days
		for _, f := range workload.Failures {
			runnerOf[f.Job] = name
		}
	}
	for _, row := range record.Runtime.Runners {
		since, known := e.failing[row.Runner]
		if row.State == runners.Failing && (!known || row.Spell.From < since) {
			e.failing[strings.Clone(row.Runner)] = row.Spell.From
		}
	}

	for _, group := range record.Failures.Groups {
		c := causeOf(group)
		for _, f := range group.Failures() {
			if runner := runnerOf[f.Job]; runner != "" || c.key != "" {
				e.failures = append(e.failures, failureOf(f, c, runner))
			}
			delete(runnerOf, f.Job)
		}
	}
	// What is left has no cause, or is from before the window.
	for _, workload := range record.Runtime.Workloads() {
		for _, f := range workload.Failures {
			if runner := runnerOf[f.Job]; runner != "" && record.Window.Holds(f.Run.Created) {
				e.failures = append(e.failures, failureOf(f, nil, runner))
			}
		}
	}
	return e
}

func failureOf(f history.Failure, c *cause, runner string) failure {
	cost := harm.ShareOfEachFailure(f.Run)
	return failure{
		at:           max(f.Job.Completed, f.Run.Created),
		runID:        f.Run.ID,
		pull:         f.Run.PullNumber,
		job:          history.JobKey{Workflow: strings.Clone(f.Run.Workflow), Name: strings.Clone(f.Job.Name)},
		cause:        c,
		runner:       runner,
		fork:         f.Run.Fork,
		recovered:    f.Recovered(),
		rerunSeconds: cost.RunnerSeconds,
		waitSeconds:  cost.WaitSeconds,
	}
}

func causeOf(group *failures.Group) *cause {
	c := &cause{
		group:    group.ID,
		kind:     group.Kind,
		headline: strings.Clone(group.Headline),
		trusted:  !group.ForksOnly,
		jobs:     group.Jobs,
	}
	if group.Vague || fewestRepos(group.Kind) == 0 {
		return c
	}
	line := lineWithServer(group)
	// One host's outage reads differently in each tool, and one job's own server is not another's.
	if host := hostIn(line); host != "" && group.Kind == joblog.Network {
		c.headline = strings.Clone(line)
		c.host = host
		c.key = "host " + host
	} else if !ownServer.MatchString(line) {
		c.key = group.ID
	}
	return c
}

// lineWithServer is a group's headline, unless that names no server and an error beside it does, as with npm.
func lineWithServer(group *failures.Group) string {
	namesServer := func(line string) bool { return hostIn(line) != "" || ownServer.MatchString(line) }
	if group.Kind != joblog.Network || namesServer(group.Headline) {
		return group.Headline
	}
	for _, line := range group.Evidence {
		if failedRequest.MatchString(line) && namesServer(line) {
			return line
		}
	}
	return group.Headline
}

// fewestRepos is how many repositories a cause of some kind must hit at once to be shared. It is 0 for the kinds
// that are a repository's own, however alike they read.
func fewestRepos(kind joblog.Kind) int {
	switch kind {
	case joblog.Network, joblog.Dependency, joblog.Runner:
		return 2
	case joblog.Disk, joblog.Memory, joblog.Config, joblog.Build, joblog.Other:
		return 3
	default:
		return 0
	}
}

var (
	// hostPattern finds a host's name in an address, or after a word with which tools introduce one.
	hostPattern = regexp.MustCompile(`(?i)(?:://(?:[^/\s@]*@)?|\b(?:host|lookup|resolving|resolve|connect to|` +
		`connecting to|ENOTFOUND|EAI_AGAIN|UnknownHostException)[:=]? ?['"]?)((?:[a-z0-9-]+\.)+[a-z]{2,})\b`)
	// failedRequest tells an error from the progress of other downloads, and from a link to some advice.
	failedRequest = regexp.MustCompile(`(?i)\b(?:failed|unable|could not|timed out|unavailable|bad gateway|- GET)\b`)
	ownServer     = regexp.MustCompile(`(?i)\blocalhost\b|\b127\.\d+\.\d+\.\d+\b|\b0\.0\.0\.0\b|::1\b`)
)

// hostIn is the first host that a line names, or "".
func hostIn(line string) string {
	match := hostPattern.FindStringSubmatch(line)
	if match == nil || ownServer.MatchString(match[1]) {
		return ""
	}
	return strings.Clone(strings.ToLower(match[1]))
}

// hit is a failure and its repository.
type hit struct {
	repo *Repo
	*failure
}

func reposOf(hits []hit) []string {
	return collect.Distinct(collect.Map(hits, func(h hit) string { return h.repo.Name }))
}
