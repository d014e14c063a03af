package notify_test

import (
	"net/http"
	"slices"
	"testing"
	"time"

	"almanac/cmd/almanac/internal/cmdtest"
	"almanac/cmd/almanac/internal/demo/fakehub"
	"almanac/cmd/almanac/internal/demo/sample"
	"almanac/cmd/almanac/internal/notify"
)

// later moves the clock on by some days, spreads so many pushes with these tests over them, and harvests.
func (r flakyRepo) later(days, pushes int, tests ...sample.Test) {
	r.t.Helper()
	cmdtest.Change(r.hub, func() {
		w := r.hub.World
		span := time.Duration(days) * cmdtest.Day
		for i := range pushes {
			run := cmdtest.AddPush(w, cmdtest.SHA(len(w.Runs)+1), "ci.yml", "success", tests...)
			cmdtest.Move(run, r.hub.Now.Add(span*time.Duration(i+1)/time.Duration(pushes+1)).Truncate(time.Second))
		}
		r.hub.Now = r.hub.Now.Add(span)
		r.WS.Flags.Now = cmdtest.Stamp(r.hub.Now)
	})
	harvest(r.t, r.Sandbox)
}

// newFixedRepo has the open issue of c::a, which has since been fixed.
func newFixedRepo(t *testing.T) (flakyRepo, *fakehub.Issue) {
	r := newFlakyRepo(t, cmdtest.Flaky("c::a", "late"))
	r.later(1, 4, cmdtest.Flaky("c::a", "late"))
	r.posts(1)
	r.later(1, 15, cmdtest.Passed("c::a"))
	return r, r.hub.Issues[0]
}

func isOpen(issue *fakehub.Issue) bool { return issue.Closed.IsZero() }

func TestAFixedTestsIssueIsClosedWithTheEvidenceAndReopenedOnARelapse(t *testing.T) {
	r, issue := newFixedRepo(t)
	r.posts(2)
	cmdtest.Equal(t, "whether it is open", isOpen(issue), false)
	cmdtest.Contains(t, issue.Comments[0].Body, "`c::a` is **fixed**", "has passed 15 in a row")

	r.nextDay(cmdtest.Flaky("c::a", "late again"))
	r.posts(1)
	cmdtest.Equal(t, "whether it is open after a relapse", isOpen(issue), true)

	r.later(1, 30, cmdtest.Passed("c::a"))
	r.posts(2)
	cmdtest.Equal(t, "whether it is open after the second fix", isOpen(issue), false)
}

func TestAnIssueThatAPersonReopensStaysOpen(t *testing.T) {
	r, issue := newFixedRepo(t)
	r.posts(2)
	r.hub.Do(func() { issue.Closed = time.Time{} })
	r.posts(0)
}

func TestAClosingThatFailsHalfWayGivesItsEvidenceOnce(t *testing.T) {
	r, issue := newFixedRepo(t)
	cmdtest.Refuse(r.hub, http.MethodPatch, "", http.StatusUnprocessableEntity)
	cmdtest.Fails(t, notify.Run(t.Context(), r.WS, notify.Post), "could not close")
	cmdtest.Recover(r.hub)
	post(t, r.Sandbox)
	cmdtest.Equal(t, "the comments", len(issue.Comments), 1)
	cmdtest.Equal(t, "whether it is open", isOpen(issue), false)
}

func TestABranchOtherThanTheDefaultClosesNothing(t *testing.T) {
	r, _ := newFixedRepo(t)
	t.Setenv("GITHUB_REF", "refs/heads/topic")
	r.posts(0)
}

func TestAnIssueStaysOpenUntilAllItsTestsAreOverHoweverLongAgoTheyMissed(t *testing.T) {
	r := newFlakyRepo(t, cmdtest.Flaky("c::a", "late"), cmdtest.Flaky("c::b", "late"))
	r.posts(1)
	r.later(40, 10, cmdtest.Passed("c::b"))
	r.posts(0)
	r.later(10, 10, cmdtest.Passed("c::other"))
	r.posts(2)
	cmdtest.Contains(t, r.hub.Issues[0].Comments[0].Body, "`c::a` is **removed**", "`c::b` is **removed**")
}

// addRerun adds a run whose job failed with a log, and passed on a re-run.
func addRerun(w *fakehub.World, at time.Time, log string) *fakehub.Run {
	run := cmdtest.AddPush(w, cmdtest.SHA(len(w.Runs)+1), "ci.yml", "failure")
	failed := run.Attempts[0]
	passed := *failed.Jobs[0]
	passed.Conclusion = "success"
	passed.Started = failed.Ended.Add(time.Minute)
	passed.Completed = passed.Started.Add(time.Minute)
	run.Attempts = append(run.Attempts, &fakehub.Attempt{
		Started:    passed.Started,
		Ended:      passed.Completed,
		Conclusion: "success",
		Jobs:       []*fakehub.Job{&passed},
	})
	if log != "" {
		failed.Jobs[0].Log = func() []byte { return []byte(log) }
	}
	cmdtest.Move(run, at)
	return run
}

const fullDisk = "cp: error writing '/opt/@octocat': No space left on device\n" +
	"##[error]Process completed with exit code 1.\n"

func TestAFlakyJobOrARecurringCauseHasAnIssueWhileItLasts(t *testing.T) {
	titles := map[string]string{"": "Flaky job: test in ci.yml", fullDisk: "Recurring failure: cp: error"}
	for log, title := range titles {
		t.Run(title, func(t *testing.T) {
			r := newFlakyRepo(t)
			r.Write("CODEOWNERS", "/.github/ @ops")
			fails := func(fork string) {
				cmdtest.Change(r.hub, func() { addRerun(r.hub.World, r.hub.Now.Add(time.Hour), log).Fork = fork })
				r.nextDay()
			}
			fails("")
			fails("visitor")
			r.posts(0)
			fails("")
			r.posts(1)
			issue := r.hub.Issues[0]
			cmdtest.Contains(t, issue.Title, title)
			cmdtest.Lacks(t, issue.Title, "@o")
			cmdtest.Equal(t, "whether the workflow's owner has it", slices.Contains(issue.Assignees, "ops"), log == "")

			r.later(10, 20)
			r.posts(0)
			r.later(5, 1)
			r.WS.Flags.Now = cmdtest.Stamp(r.hub.Now.Add(time.Hour)) // notify may come well after the harvest
			r.posts(2)
			cmdtest.Contains(t, issue.Comments[0].Body, "last happened on 2026-11-17", "21 successful runs")
			fails("")
			fails("")
			r.posts(1)
			cmdtest.Equal(t, "whether it is open after a relapse", isOpen(issue), true)
		})
	}
}

func TestTestsAndJobsShareTheCapInOrderOfHarm(t *testing.T) {
	r := newFlakyRepo(t, cmdtest.Flaky("c::a", "late"))
	r.Configure("[notify]\nmax_new_issues = 1")
	cmdtest.Change(r.hub, func() {
		addRerun(r.hub.World, r.hub.Now.Add(time.Hour), "")
		addRerun(r.hub.World, r.hub.Now.Add(2*time.Hour), "")
	})
	r.nextDay()
	r.posts(1)
	cmdtest.Contains(t, r.hub.Issues[0].Title, "Flaky job")
	r.nextDay()
	r.posts(1)
	cmdtest.Contains(t, r.hub.Issues[1].Title, "Flaky test")
}
