package alert

// Rule is the kind of problem that an alert is about. docs/figures.md says when each is raised.
type Rule string

// The rules.
const (
	DefaultBranchRed    Rule = "default-branch-red"
	ScheduledFailing    Rule = "scheduled-failing"
	WorkflowFailing     Rule = "workflow-failing"
	NightlyBackstop     Rule = "nightly-backstop"
	PullsNotGreenAtOnce Rule = "pr-first-attempt-green"
	OuterReruns         Rule = "outer-reruns"
	FullMatrixRed       Rule = "full-matrix-red"

	TestBreach          Rule = "test-breach"
	TestBroken          Rule = "test-broken"
	TestRising          Rule = "test-rising"
	AllowlistExpired    Rule = "allowlist-expired"
	AllowlistUnowned    Rule = "allowlist-unowned"
	RetryNotAllowlisted Rule = "retry-not-allowlisted"
	DateTooFarAhead     Rule = "date-too-far-ahead"
	QuarantineEnded     Rule = "quarantine-ended"
	QuarantineRelease   Rule = "quarantine-release"
	MassFailures        Rule = "mass-failures"

	Budget         Rule = "budget"
	RuntimeShift   Rule = "runtime-shift"
	QueueWait      Rule = "queue-wait"
	RunnerFailing  Rule = "runner-failing"
	PullCostRise   Rule = "pr-cost-rise"
	QueueFailures  Rule = "queue-failures"
	DuplicateTests Rule = "duplicate-tests"

	HeadroomOversubscribed Rule = "headroom-oversubscribed"
	HeadroomInstrument     Rule = "headroom-instrument"
	GateUnmeasured         Rule = "gate-unmeasured"
	StructuralMinimum      Rule = "structural-minimum"
	UnknownBundle          Rule = "unknown-bundle"

	ConfigUnmatched Rule = "config-unmatched"
)

// Severity says whether an alert fails `report --check`.
type Severity string

// The severities.
const (
	Error   Severity = "error"   // a limit is broken
	Warning Severity = "warning" // a trend, or something to look at
)

// Place is the part of the record that holds an alert's evidence.
type Place string

// The places.
const (
	InDefaultBranch Place = "heads.default_branch"
	InPullRequests  Place = "heads.pull_request"
	InBackstops     Place = "heads.backstops"
	InWorkflows     Place = "runs.by_workflow"
	InTests         Place = "flakes.tests"
	InMassFailures  Place = "flakes.mass_failures"
	InBudgets       Place = "runtime.budgets"
	InDurations     Place = "runtime.jobs"
	InQueues        Place = "runtime.queues"
	InRunners       Place = "runtime.runners"
	InPullCosts     Place = "runtime.pull_requests"
	InMergeQueue    Place = "runtime.merge_queue"
	InDuplicates    Place = "runtime.duplicates"
	InClusterJobs   Place = "headroom.jobs"
	InProbeHealth   Place = "headroom.health"
	InConstants     Place = "constants"
)

type ruleTraits struct {
	severity Severity
	place    Place
}

var traits = map[Rule]ruleTraits{
	DefaultBranchRed:       {severity: Warning, place: InDefaultBranch},
	ScheduledFailing:       {severity: Warning, place: InWorkflows},
	WorkflowFailing:        {severity: Warning, place: InWorkflows},
	NightlyBackstop:        {severity: Error, place: InBackstops},
	PullsNotGreenAtOnce:    {severity: Warning, place: InPullRequests},
	OuterReruns:            {severity: Warning, place: InPullRequests},
	FullMatrixRed:          {severity: Warning, place: InPullRequests},
	TestBreach:             {severity: Error, place: InTests},
	TestBroken:             {severity: Warning, place: InTests},
	TestRising:             {severity: Warning, place: InTests},
	AllowlistExpired:       {severity: Error, place: InTests},
	AllowlistUnowned:       {severity: Warning, place: InTests},
	RetryNotAllowlisted:    {severity: Warning, place: InTests},
	DateTooFarAhead:        {severity: Warning, place: InTests},
	QuarantineEnded:        {severity: Error, place: InTests},
	QuarantineRelease:      {severity: Warning, place: InTests},
	MassFailures:           {severity: Warning, place: InMassFailures},
	Budget:                 {severity: Error, place: InBudgets},
	RuntimeShift:           {severity: Warning, place: InDurations},
	QueueWait:              {severity: Warning, place: InQueues},
	RunnerFailing:          {severity: Warning, place: InRunners},
	PullCostRise:           {severity: Warning, place: InPullCosts},
	QueueFailures:          {severity: Warning, place: InMergeQueue},
	DuplicateTests:         {severity: Warning, place: InDuplicates},
	HeadroomOversubscribed: {severity: Error, place: InClusterJobs},
	HeadroomInstrument:     {severity: Warning, place: InProbeHealth},
	GateUnmeasured:         {severity: Warning, place: InClusterJobs},
	StructuralMinimum:      {severity: Warning, place: InClusterJobs},
	UnknownBundle:          {severity: Warning, place: InClusterJobs},
	ConfigUnmatched:        {severity: Warning, place: InConstants},
}

// Place is where the evidence for the rule's alerts is.
func (r Rule) Place() Place {
	return traits[r].place
}
