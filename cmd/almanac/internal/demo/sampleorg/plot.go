package sampleorg

import (
	"time"

	"almanac/cmd/almanac/internal/demo/sample"
)

// period is some time before the end of the story. The zero period is never.
type period struct {
	since time.Duration
	until time.Duration
}

// What befalls several repositories.
var (
	// registryDown fails each download, and reads differently in each tool.
	registryDown = period{since: 3*day + 2*time.Hour, until: 3 * day}
	// diskFull fails each job on badRunner.
	diskFull = period{since: 12 * day}
)

const (
	badRunner = "rack-3"
	flakeRate = 0.12
)

var (
	racks = []string{"rack-1", "rack-2", badRunner, "rack-4"}

	onLinux   = []string{"ubuntu-latest"}
	onMacOS   = []string{"macos-latest"}
	onWindows = []string{"windows-latest"}
	onRacks   = []string{"self-hosted", "linux"}

	titles = []string{
		"Round totals to the cent", "Retry a refused connection", "Update the dependencies", "Name the empty state",
		"Cache the price list", "Fix a typo", "Split a long function", "Log the request's id",
	}
)

// trouble is a script that fails, and what it prints.
type trouble struct {
	script string
	output string
}

var (
	npmInstall = &trouble{
		script: "npm ci",
		output: "npm error code E503\n" +
			"npm error 503 Service Unavailable - GET https://registry.synthetic.example/basket/-/basket-2.1.0.tgz",
	}
	goDownload = &trouble{
		script: "go mod download",
		output: `go: synthetic.example/money@v1.4.0: Get "https://registry.synthetic.example/money/@v/v1.4.0.zip": ` +
			"dial tcp 192.0.2.7:443: i/o timeout",
	}
	curlDownload = &trouble{
		script: "./fetch-sdk",
		output: "curl: (28) Failed to connect to registry.synthetic.example port 443: Connection timed out",
	}
	noSpace = &trouble{
		script: "./integration",
		output: "cp: error writing '/var/lib/ci/image.tar': No space left on device",
	}
	typeError = &trouble{
		script: "npx tsc",
		output: "src/basket.ts(41,7): error TS2322: Type 'string' is not assignable to type 'Money'.",
	}
	racyTest = &trouble{
		script: "go test ./...",
		output: sample.GoTestOutput([]sample.Test{{
			ID:      "synthetic.example/api/session::TestTokenRefresh",
			Outcome: "failed",
			Message: "session_test.go:88: the token expired before it was refreshed",
			Seconds: 2,
		}}),
	}
)

// project is one repository, and its habits.
type project struct {
	name       string
	private    bool
	actionsOff bool
	// every is the time between its pull requests. It has had none for the last idle, but for those alsoAt some times.
	every  time.Duration
	idle   time.Duration
	alsoAt []time.Duration
	// hasty is the share of pull requests that get a second push while the first is still being built.
	hasty float64
	// buildsTwice is set if a pull request's commits are also built as pushes.
	buildsTwice bool
	// broken is when its default branch does not build.
	broken period
	jobs   []jobPlan
}

// jobPlan is a job of its one workflow. Each trouble may be nil.
type jobPlan struct {
	name   string
	labels []string
	takes  time.Duration
	// slower is when it takes half as long again.
	slower    period
	downloads *trouble // while the registry is down
	breaks    *trouble // while the default branch is broken
	flakes    *trouble // now and then
}

// duringOutage is some minutes into the registry's outage.
func duringOutage(minutes time.Duration) time.Duration {
	return registryDown.since - minutes*time.Minute
}

var projects = []project{
	{
		// Its default branch broke a few hours ago.
		name:   "storefront",
		every:  30 * time.Hour,
		alsoAt: []time.Duration{duringOutage(5), duringOutage(50), 9 * time.Hour, 4 * time.Hour},
		broken: period{since: 10 * time.Hour},
		jobs: []jobPlan{
			{name: "build", labels: onLinux, takes: 4 * time.Minute, downloads: npmInstall, breaks: typeError},
			{name: "browser tests", labels: onRacks, takes: 9 * time.Minute},
		},
	},
	{
		// It has a flaky test.
		name:   "api",
		every:  24 * time.Hour,
		alsoAt: []time.Duration{duringOutage(12), duringOutage(70), 6 * time.Hour},
		jobs: []jobPlan{
			{name: "test", labels: onLinux, takes: 6 * time.Minute, downloads: goDownload, flakes: racyTest},
			{name: "integration", labels: onRacks, takes: 12 * time.Minute},
		},
	},
	{
		// It pays for its runners, builds each commit twice, cancels nothing, and has become slower.
		name:        "mobile",
		private:     true,
		every:       40 * time.Hour,
		alsoAt:      []time.Duration{duringOutage(30), 7 * time.Hour},
		hasty:       0.4,
		buildsTwice: true,
		jobs: []jobPlan{
			{name: "ios", labels: onMacOS, takes: 24 * time.Minute, slower: period{since: 26 * day}},
			{name: "android", labels: onLinux, takes: 17 * time.Minute, downloads: curlDownload},
			{name: "desktop", labels: onWindows, takes: 14 * time.Minute},
			{name: "lint (swift)", labels: onLinux, takes: 12 * time.Second},
			{name: "lint (kotlin)", labels: onLinux, takes: 15 * time.Second},
			{name: "lint (yaml)", labels: onLinux, takes: 6 * time.Second},
			{name: "lint (markdown)", labels: onLinux, takes: 8 * time.Second},
		},
	},
	{
		name:  "docs",
		every: 4 * day,
		jobs:  []jobPlan{{name: "build", labels: onLinux, takes: 90 * time.Second}},
	},
	{
		// Nobody has touched it for a month.
		name:  "importer",
		every: 6 * day,
		idle:  36 * day,
		jobs:  []jobPlan{{name: "test", labels: onLinux, takes: 3 * time.Minute}},
	},
	{name: "handbook", actionsOff: true},
}
