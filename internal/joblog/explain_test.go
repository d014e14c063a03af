package joblog_test

import (
	"regexp"
	"strings"
	"testing"

	"almanac/internal/joblog"
	"almanac/internal/utc"
)

const (
	cancelled  = "The operation was canceled."
	lost       = "The hosted runner lost communication with the server."
	tooLong    = "The job has exceeded the maximum execution time of 5m0s"
	noCompile  = "cart/total.go:8:9: undefined: ledger"
	failedTest = "FAILED tests/test_cart.py::test_total - assert 4 == 5"
	// tenOClock is the time of stamp.
	tenOClock = utc.Time(1_793_613_600_000)
)

// at gives a log's last step another time of day.
func at(clock, log string) string {
	last := strings.LastIndex(log, stamp+"##[group]Run ")
	return log[:last] + strings.ReplaceAll(log[last:], "T10:00:00", "T"+clock)
}

func TestExplain(t *testing.T) {
	stopped := jobLog(step("make", "##[error]"+cancelled))
	twoFailures := at("10:02:00", jobLog(step("pytest", failedTest, exited), step("make", noCompile, exited)))
	quota := joblog.Rule{Pattern: regexp.MustCompile(`^lab: no \w+ free`), Kind: joblog.Runner, Label: "lab is full"}
	for _, c := range []struct {
		name, log string
		job       joblog.Job
		rules     []joblog.Rule

		kind            joblog.Kind
		headline, label string
		failedTests     int
	}{
		{name: "nothing is known", kind: joblog.Unknown},
		{name: "a green log", log: jobLog(step("make", noCompile, "No space left on device")), kind: joblog.Unknown},
		{
			name: "only an exit code is annotated",
			job:  joblog.Job{Annotations: []string{"Process completed with exit code 1."}}, kind: joblog.Unknown,
		},
		{
			name: "a warning about the cache is no cause",
			job:  joblog.Job{Annotations: []string{"Failed to save: read ECONNRESET"}}, kind: joblog.Unknown,
		},
		{
			name: "annotations stand in for a log that is gone",
			job:  joblog.Job{Annotations: []string{noCompile}}, kind: joblog.Build, headline: noCompile,
		},
		{name: "a lost runner", job: joblog.Job{Annotations: []string{lost}}, kind: joblog.Runner, headline: lost},
		{name: "no runner", job: joblog.Job{NoRunner: true}, kind: joblog.Runner},
		{
			name: "a lost runner after a full disk", log: jobLog(step("make", "cp: No space left on device", exited)),
			job: joblog.Job{Annotations: []string{lost}}, kind: joblog.Disk, headline: "cp: No space left on device",
		},
		{
			name: "a runner that is lost after the job has failed", log: jobLog(step("make", noCompile, exited)),
			job: joblog.Job{Annotations: []string{lost}}, kind: joblog.Build, headline: noCompile,
		},
		{
			name: "the annotated time limit", log: stopped,
			job: joblog.Job{Annotations: []string{tooLong, cancelled}}, kind: joblog.Timeout, headline: tooLong,
		},
		{
			name: "a known timeout", log: stopped,
			job: joblog.Job{TimedOut: true}, kind: joblog.Timeout, headline: cancelled,
		},
		{name: "a known timeout with no log", job: joblog.Job{TimedOut: true}, kind: joblog.Timeout},
		{name: "cancelled on the minute", log: at("10:30:12", stopped), kind: joblog.Timeout, headline: cancelled},
		{name: "cancelled at an odd time", log: at("10:31:40", stopped), kind: joblog.Other, headline: cancelled},
		{
			name: "annotations outweigh the clock", log: at("10:30:12", stopped),
			job: joblog.Job{Annotations: []string{cancelled}}, kind: joblog.Other, headline: cancelled,
		},
		{name: "two failed steps", log: twoFailures, kind: joblog.Test, headline: failedTest, failedTests: 1},
		{
			name: "the step that failed at the given time", log: twoFailures,
			job: joblog.Job{FailedAt: tenOClock + 121_000}, kind: joblog.Build, headline: noCompile,
		},
		{
			name: "the step of the given name", log: twoFailures,
			job: joblog.Job{FailedStep: "Run make"}, kind: joblog.Build, headline: noCompile,
		},
		{
			name: "a step that only passes an earlier failure on",
			log:  at("10:02:00", jobLog(step("pytest", failedTest, exited), step("exit 1", exited))),
			job:  joblog.Job{FailedAt: tenOClock + 120_000}, kind: joblog.Test, headline: failedTest, failedTests: 1,
		},
		{
			name: "errors that a step survived",
			log:  jobLog(step("make || true", "##[error]"+noCompile), step("pytest", failedTest, exited)),
			kind: joblog.Test, headline: failedTest, failedTests: 1,
		},
		{name: "errors in a green log", log: jobLog(step("make || true", "##[error]"+noCompile)), kind: joblog.Unknown},
		{
			name: "the script is not its output",
			log:  jobLog(step("./check ||\necho 'No space left on device'", "bad input", exited)),
			kind: joblog.Other, headline: "bad input",
		},
		{
			name: "a script's own group is no step",
			log:  jobLog(step("./check", noCompile, "##[group]Run the rest", "done", "##[endgroup]", exited)),
			kind: joblog.Build, headline: noCompile,
		},
		{
			name: "a later line of the script suggests the kind",
			log:  jobLog(step("set -e\nnpm run lint\necho tests next", "3 things to fix", exited)),
			kind: joblog.Lint, headline: "3 things to fix",
		},
		{
			name: "the step's name suggests the kind", log: jobLog(step("./check", "3 things to fix", exited)),
			job: joblog.Job{FailedStep: "Check formatting"}, kind: joblog.Lint, headline: "3 things to fix",
		},
		{
			name:  "a user's rule goes first, however early its line is",
			log:   jobLog(step("pytest", "lab: no board free", strings.Repeat("waiting\n", 500), failedTest, exited)),
			rules: []joblog.Rule{quota},
			kind:  joblog.Runner, headline: "lab: no board free", label: "lab is full", failedTests: 1,
		},
		{
			name: "a user's rule reads annotations", rules: []joblog.Rule{quota},
			job:  joblog.Job{Annotations: []string{"lab: no phone free"}},
			kind: joblog.Runner, headline: "lab: no phone free", label: "lab is full",
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			if c.log != "" {
				c.job.Excerpt = excerptOf(t, c.log, c.rules...)
			}
			e := joblog.Explain(c.job, c.rules)
			if e.Kind != c.kind || e.Headline != c.headline || len(e.Failed) != c.failedTests {
				t.Errorf("got %s\nwant %s: %s, and %d tests", describe(e), c.kind, c.headline, c.failedTests)
			}
			if c.label != "" && e.Label != c.label {
				t.Errorf("label %q, want %q", e.Label, c.label)
			}
		})
	}
}

func TestParseKind(t *testing.T) {
	if kind, found := joblog.ParseKind("disk"); !found || !kind.Infrastructure() {
		t.Errorf("disk gives %q, %v", kind, found)
	}
	for _, name := range []string{"unknown", "Disk", ""} {
		if _, found := joblog.ParseKind(name); found {
			t.Errorf("%q is taken for a kind", name)
		}
	}
}

func TestExplainMessage(t *testing.T) {
	rules := []joblog.Rule{{Pattern: regexp.MustCompile(`grid is full`), Kind: joblog.Runner, Label: "grid"}}
	for message, want := range map[string]joblog.Kind{
		"OSError: [Errno 28] No space left on device":                                 joblog.Disk,
		"setup failed\ndial tcp 192.0.2.1:443: i/o timeout":                           joblog.Network,
		"java.lang.OutOfMemoryError: Java heap space":                                 joblog.Memory,
		"AssertionError: the grid is full":                                            joblog.Runner,
		"assert 4 == 5":                                                               "",
		"read tcp 127.0.0.1:4000->127.0.0.1:80: read: connection reset by peer":       "",
		`expected error "no space left on device", got nil`:                           "",
		"connect ECONNREFUSED 192.0.2.1:5432":                                         "",
		"Error: read ECONNRESET":                                                      "",
		"HTTPError: 503 Server Error: Service Unavailable for url: https://a.example": joblog.Network,
		"status was 503 Service Unavailable":                                          "",
	} {
		e, found := joblog.ExplainMessage(message, rules)
		if e.Kind != want || found != (want != "") {
			t.Errorf("%q gives %q, %v; want %q", message, e.Kind, found, want)
		}
	}
}

func TestKey(t *testing.T) {
	for _, c := range []struct {
		kind joblog.Kind
		a, b string
		same bool
	}{
		{kind: joblog.Build, a: noCompile, b: "cart/total.go:71:2: undefined: ledger", same: true},
		{kind: joblog.Build, a: noCompile, b: "cart/total.go:8:9: undefined: ledger2"},
		{kind: joblog.Build, a: "a.ts(1,2): error TS2322: no", b: "a.ts(1,2): error TS2345: no"},
		{kind: joblog.Build, a: `D:\a\x\x\a.c:1: no`, b: "/home/runner/work/x/x/a.c:2: no", same: true},
		{kind: joblog.Test, a: "--- FAIL: TestTotal (0.01s)", b: "--- FAIL: TestTotal (12.50s)", same: true},
		{kind: joblog.Test, a: "cannot open /tmp/a1b2/x", b: "cannot open /tmp/zz9/x", same: true},
		{
			kind: joblog.Network, same: true,
			a: `Head "https://registry.example/v2/a/manifests/1": dial tcp 192.0.2.1:443: i/o timeout`,
			b: `Head "https://registry.example/v2/b/manifests/2": dial tcp 192.0.2.77:443: i/o timeout`,
		},
		{kind: joblog.Network, a: `Get "https://a.example/x": EOF`, b: `Get "https://b.example/x": EOF`},
		{
			kind: joblog.Disk, same: true,
			a: "write /mnt/b1/cart.a: no space left on device", b: "write /mnt/c2/ledger.a: no space left on device",
		},
		{
			kind: joblog.Runner, same: true,
			a: "The self-hosted runner: a lost communication", b: "The self-hosted runner: b lost communication",
		},
	} {
		a, b := joblog.Key(c.kind, c.a), joblog.Key(c.kind, c.b)
		if a == "" || (a == b) != c.same {
			t.Errorf("keys %q and %q; want same: %v", a, b, c.same)
		}
	}
}

func TestALineThatNamesNoCauseHasNoKey(t *testing.T) {
	for _, line := range []string{
		"", "expect(received).toBe(expected) // Object.is equality", "Error: expect(locator).toBeVisible() failed",
		"AssertionError", "assert 4 == 5", "assertion `left == right` failed", "Process completed with exit code 2.",
		"org.opentest4j.AssertionFailedError: expected: <true> but was: <false>", cancelled,
	} {
		if key := joblog.Key(joblog.Test, line); key != "" {
			t.Errorf("%q has the key %q", line, key)
		}
	}
}

func TestAFailedTestIsOneCauseWhateverItsMessage(t *testing.T) {
	key := func(line string) string { return explainLog(t, jobLog(step("pytest", line, exited))).Key }
	if a, b := key(failedTest), key("FAILED tests/test_cart.py::test_total - KeyError: 'a'"); a != b {
		t.Errorf("one test has the keys %q and %q", a, b)
	}
	if key(failedTest) == key("FAILED tests/test_cart.py::test_other - assert 4 == 5") {
		t.Error("two tests have one key")
	}
}
