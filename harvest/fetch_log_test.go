package harvest_test

import (
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"almanac/data"
	"almanac/harvest"
	"almanac/internal/collect"
	"almanac/internal/config"
	"almanac/internal/gh"
	"almanac/internal/joblog"
	"almanac/internal/utc"
)

const (
	compileError = "./cart.go:7:2: undefined: total"
	exitCode     = "##[error]Process completed with exit code 1."
)

// logOf stamps lines as a runner does.
func logOf(lines ...string) string {
	var log strings.Builder
	for _, line := range lines {
		fmt.Fprintf(&log, "2026-11-30T12:00:00.0000000Z %s\n", line)
	}
	return log.String()
}

// addFailedJob adds a job that did not compile, and returns its id.
func (f *fixture) addFailedJob(run *stubRun) int64 {
	id := run.addJob(data.Failure, utc.Minute).ID
	f.logs[id] = logOf(compileError, exitCode)
	return id
}

func (f *fixture) wantLogs(want ...data.LogState) {
	f.t.Helper()
	got := collect.Map(f.stored().Logs, func(log data.Log) data.LogState { return log.State })
	if !slices.Equal(got, want) {
		f.t.Errorf("the logs are %v, want %v", got, want)
	}
}

func TestWhatIsFetchedOfAJob(t *testing.T) {
	lostRunner := gh.Annotation{Message: "The hosted runner lost communication with the server."}
	notAcquired := gh.Annotation{
		Message: "The job was not acquired by Runner of type hosted even after multiple attempts",
	}
	cleanedUp := slices.Concat(
		[]string{compileError, exitCode}, slices.Repeat([]string{"uploading"}, 500),
		[]string{"Cleaning up orphan processes"},
	)
	for name, c := range map[string]struct {
		conclusion string
		noRunner   bool
		log        []string
		annotation gh.Annotation
		logStatus  int

		wantLog         []data.LogState
		wantAnnotations bool
		wantRequests    int
	}{
		"a success": {conclusion: data.Success, log: []string{"ok"}},
		"a failure that its log explains": {
			conclusion: data.Failure, log: cleanedUp, wantLog: []data.LogState{data.LogRead}, wantRequests: 1,
		},
		"a log that breaks off after an error that was allowed": {
			conclusion: data.Failure, log: []string{exitCode, "testing"}, annotation: lostRunner,
			wantLog: []data.LogState{data.LogRead}, wantAnnotations: true, wantRequests: 2,
		},
		"a step that timed out": {
			conclusion: data.Failure, log: []string{"##[error]The action 'Test' has timed out after 5 minutes."},
			wantLog: []data.LogState{data.LogRead}, wantAnnotations: true, wantRequests: 2,
		},
		"a lost runner that left no log": {
			conclusion: data.Failure, annotation: lostRunner,
			wantLog: []data.LogState{data.LogGone}, wantAnnotations: true, wantRequests: 2,
		},
		"a log that has expired": {
			conclusion: data.Failure, logStatus: http.StatusGone,
			wantLog: []data.LogState{data.LogGone}, wantAnnotations: true, wantRequests: 2,
		},
		"a failure without a runner": {
			conclusion: data.Failure, noRunner: true,
			wantLog: []data.LogState{data.LogGone}, wantAnnotations: true, wantRequests: 1,
		},
		"a job that no runner took": {
			conclusion: data.Cancelled, noRunner: true, annotation: notAcquired,
			wantLog: []data.LogState{data.LogGone}, wantAnnotations: true, wantRequests: 1,
		},
		"a timeout": {
			conclusion: data.Cancelled, log: []string{"##[error]The operation was canceled."}, annotation: timedOut,
			wantLog: []data.LogState{data.LogRead}, wantAnnotations: true, wantRequests: 2,
		},
		"a cancellation": {conclusion: data.Cancelled, annotation: byHand, wantAnnotations: true, wantRequests: 1},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			job := f.addRun(daysAgo(1)).addJob(c.conclusion, 15*utc.Minute)
			if c.noRunner {
				job.Runner = ""
			}
			if c.log != nil {
				f.logs[job.ID] = logOf(c.log...)
			}
			f.annotations[job.ID] = []gh.Annotation{c.annotation}
			f.refuse = refusing("/logs", c.logStatus)

			forCauses := f.harvest().Requests - listingRequests - 1

			f.wantLogs(c.wantLog...)
			if got := len(f.stored().Annotations) > 0; got != c.wantAnnotations || forCauses != c.wantRequests {
				t.Errorf("annotations: %t, after the requests %v", got, f.takeAsked(""))
			}
			if next := f.harvestNextNight(); next.Requests != listingRequests {
				t.Errorf("the next night asked for %v", f.takeAsked(""))
			}
		})
	}
}

func TestTheLogsOfEveryAttemptAreStoredMasked(t *testing.T) {
	f := newFixture(t)
	token := "ghp_" + strings.Repeat("a1B2", 9)
	run := f.addRun(daysAgo(2))
	f.logs[f.addFailedJob(run)] = logOf(compileError+" "+token, exitCode)
	run.rerun(daysAgo(1))
	f.addFailedJob(run)

	f.harvest()

	f.wantLogs(data.LogRead, data.LogRead)
	for _, log := range f.stored().Logs {
		isMasked := !strings.Contains(log.Excerpt, token)
		if !isMasked || !strings.Contains(log.Excerpt, compileError) || log.Parser != joblog.Version {
			t.Errorf("got %+v, want the compiler's line without the token", log)
		}
	}
}

func TestAnExcerptKeepsTheLineThatAUsersRuleMatches(t *testing.T) {
	const telling = "the licence pool is busy"
	f := newFixture(t)
	f.options.Config.Failures.Rules = []config.FailureRule{{Kind: joblog.Network}}
	f.options.Config.Failures.Rules[0].Pattern.Regexp = regexp.MustCompile("licence pool")
	chatter := slices.Repeat([]string{"working"}, 500)
	lines := slices.Concat(chatter, []string{telling}, chatter, []string{exitCode})
	f.logs[f.addFailedJob(f.addRun(daysAgo(1)))] = logOf(lines...)

	f.harvest()

	if excerpt := f.stored().Logs[0].Excerpt; !strings.Contains(excerpt, telling) {
		t.Errorf("got %q", excerpt)
	}
}

func TestABudgetLeavesLogsPending(t *testing.T) {
	f := newFixture(t)
	run := f.addRun(daysAgo(1))
	f.addFailedJob(run)
	f.addFailedJob(run)

	f.harvestCutShort(listingRequests + 2)
	f.wantLogs(data.LogRead, data.LogPending)

	f.harvestNextNight()
	f.wantLogs(data.LogRead, data.LogRead)
}

func TestAWebPageIsNoLogAndHoldsUpNoOther(t *testing.T) {
	f := newFixture(t)
	run := f.addRun(daysAgo(1))
	f.logs[f.addFailedJob(run)] = "<html>Access denied</html>"
	f.addFailedJob(run)

	if _, err := f.try(t.Context(), 0); !strings.Contains(fmt.Sprint(err), "job 101: a web page came") {
		t.Errorf("got %v", err)
	}
	f.wantLogs(data.LogPending, data.LogRead)
}

func TestLogsThatWereTurnedOffAreBackfilledAfterAllElse(t *testing.T) {
	f := newFixture(t)
	f.addFailedJob(f.addRun(daysAgo(40)))
	f.options.Config.Harvest.Logs = false
	f.harvest()
	f.wantLogs()

	f.options.Config.Harvest.Logs = true
	f.options.Now += utc.Day
	f.addRun(daysAgo(20)).addJob(data.Success, utc.Minute)
	f.harvestCutShort(listingRequests + 1)
	if jobs := f.stored().Jobs; len(jobs) != 2 {
		t.Errorf("got %+v, want the new run's job before the old one's log", jobs)
	}

	f.harvest()
	f.wantLogs(data.LogRead)
}

func TestLatestAttemptFetchesLogsIfAsked(t *testing.T) {
	f := newFixture(t)
	run := f.addRun(daysAgo(1))
	f.addFailedJob(run)
	client, err := gh.New(f.address, "the-token", repoName, gh.Budget{})
	if err != nil {
		t.Fatal(err)
	}
	for wantLogs, options := range [][]harvest.AttemptOption{nil, {harvest.WithLogs(nil)}} {
		rows, err := harvest.LatestAttempt(t.Context(), client, run.latest(), options...)
		if err != nil || len(rows.Jobs) != 1 || len(rows.Logs) != wantLogs {
			t.Errorf("with %v, got %+v and %v", options, rows, err)
		}
	}
}
