// Package joblog reads why a job failed from its log, in two halves.
//
// The harvest calls [Excerpt], which streams a log and returns the few lines that matter, masked. They are facts, and
// are stored. The analysis calls [Explain], which gives those lines a kind, a headline and the failed tests. That is a
// verdict, and is computed again for every report, so a better rule also applies to logs that GitHub has deleted.
//
// What each program prints is known to package tools.
package joblog

import (
	"regexp"
	"slices"

	"almanac/internal/joblog/tools"
	"almanac/internal/testid"
	"almanac/internal/utc"
)

// Version is raised when Excerpt starts to keep lines that it used to drop. Store it beside an excerpt, so that a log
// can be read again while GitHub still has it. Explain reads the excerpts of every version.
const Version = 1

// Kind is what sort of failure a job had. Its method Infrastructure is true of Network, Disk, Memory and Runner.
type Kind = tools.Kind

// The kinds of failure.
const (
	Test       = tools.Test       // tests failed, or could not be collected
	Build      = tools.Build      // the project's own code did not compile, link or package
	Lint       = tools.Lint       // a linter, formatter, coverage threshold, audit or other policy
	Dependency = tools.Dependency // a package or tool could not be resolved or installed, and not for the network
	Network    = tools.Network    // DNS, TLS, a reset connection, a server's error or a rate limit
	Disk       = tools.Disk       // out of space
	Memory     = tools.Memory     // out of memory, or killed for it
	Runner     = tools.Runner     // the runner was stopped or lost, or none took the job
	Timeout    = tools.Timeout    // the job's or a step's time limit, and not a test's own
	Config     = tools.Config     // a missing secret, permission, file or command, or a bad input
	Other      = tools.Other      // a failure of none of these kinds, or one that no rule knows
	Unknown    = tools.Unknown    // neither the log nor the annotations show a failure
)

// Kinds lists the kinds that a rule can give, which are all but Unknown.
func Kinds() []Kind {
	return []Kind{Test, Build, Lint, Dependency, Network, Disk, Memory, Runner, Timeout, Config, Other}
}

// ParseKind returns the one of Kinds that has this name.
func ParseKind(name string) (kind Kind, found bool) {
	if !slices.Contains(Kinds(), Kind(name)) {
		return Unknown, false
	}
	return Kind(name), true
}

// Job is what is known of a job that did not succeed. Every field may be empty.
type Job struct {
	// Excerpt is what [Excerpt] made of its log.
	Excerpt string
	// Annotations are the messages of its annotations, of any level, already masked.
	Annotations []string
	// FailedStep is the name of its first failed step.
	FailedStep string
	// FailedAt is when that step ended. It tells the step from an earlier one that was allowed to fail.
	FailedAt utc.Time
	// TimedOut reports whether the job is known to have reached its time limit.
	TimedOut bool
	// NoRunner reports whether it waited for a runner and never got one.
	NoRunner bool
}

// Rule is a user's own rule. It is tried on each line, and goes before every built-in one.
type Rule struct {
	Pattern *regexp.Regexp
	Kind    Kind
	Label   string
}

// Explanation says why a job failed.
type Explanation struct {
	Kind Kind
	// Label is the label of the user's rule that decided, or else the name of the tool that was recognised, if any.
	Label string
	// Headline is the one line that says why, from the log or an annotation, in at most MaxHeadline bytes. It is empty
	// if there is no such line, as for Unknown.
	Headline string
	// Key is equal for failures of one kind that have one cause. It is empty if the headline names no cause. It is for
	// grouping, and neither for showing nor for storing.
	Key string
	// Evidence is a few lines around the headline, the headline among them, in the log's order.
	Evidence []string
	// Failed lists the tests that failed, and Flaky those that then passed on the test runner's own retry. They are
	// listed whatever the kind, in the log's order.
	Failed, Flaky []TestFailure
	// Cut reports whether the log named more tests than the excerpt had room for, so that the lists are incomplete.
	Cut bool
}

// MaxHeadline is the length of the longest headline, in bytes.
const MaxHeadline = 400

// TestFailure is a test that a log names.
type TestFailure struct {
	// ID is the id that the runner's JUnit report would give, as far as the log shows it.
	ID testid.ID
	// Message is the start of its message. It is empty if the log has none.
	Message string
}
