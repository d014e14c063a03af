package ci_test

import (
	"net/http"
	"testing"
	"time"

	"almanac/cmd/almanac/internal/cmdtest"
	"almanac/cmd/almanac/internal/demo/fakehub"
	"almanac/cmd/almanac/internal/demo/sample"
)

func passOnARerun(run *fakehub.Run) {
	started := cmdtest.Now.Add(-time.Hour)
	job := onARunner("test", "success")
	job.Started = started
	job.Completed = started.Add(time.Minute)
	run.Attempts = append(run.Attempts,
		&fakehub.Attempt{Started: started, Ended: job.Completed, Conclusion: "success", Jobs: []*fakehub.Job{job}})
}

func TestAPassOnARetryOrARerunIsYellow(t *testing.T) {
	clean := cmdtest.Passed("c::a")
	for _, c := range []struct {
		name    string
		first   string // the first attempt's conclusion; unless it is success, a second passes
		test    sample.Test
		refused string // the end of a path that GitHub refuses
		colour  string
		says    string
	}{
		{name: "a clean pass", first: "success", test: clean, colour: "green", says: "attempt 1)\n"},
		{
			name:   "a retry",
			first:  "success",
			test:   cmdtest.Flaky("c::@team", "late"),
			colour: "yellow",
			says:   "passed only on a retry: `c::@team`",
		},
		{name: "a re-run", first: "failure", test: clean, colour: "yellow", says: "after 1 failed attempt"},
		{
			name:   "a re-run after a cancellation",
			first:  "cancelled",
			test:   clean,
			colour: "green",
			says:   "attempt 2)\n",
		},
		{
			name:    "a report is refused",
			first:   "success",
			test:    clean,
			refused: "/zip",
			colour:  "green",
			says:    "unseen",
		},
		{
			name:    "the list is refused",
			first:   "success",
			test:    clean,
			refused: "/artifacts",
			colour:  "green",
			says:    "unseen",
		},
		{
			name:    "a re-run, and no list",
			first:   "failure",
			test:    clean,
			refused: "/artifacts",
			colour:  "yellow",
			says:    "unseen",
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			w := cmdtest.NewWorld()
			run := cmdtest.AddPullRun(w, cmdtest.AddPull(w), "ci.yml", c.first, c.test)
			if c.first != "success" {
				passOnARerun(run)
			}
			hub := cmdtest.Serve(t, w)
			if c.refused != "" {
				cmdtest.Refuse(hub, http.MethodGet, c.refused, http.StatusForbidden)
			}
			s := cmdtest.NewSandbox(t, hub)
			cmdtest.Must(t, verdictOn(s, 1).Run(t.Context()))
			cmdtest.Equal(t, "the colour", s.Outputs()["colour"], c.colour)
			posted := hub.Thread(1).Comments[0].Body
			cmdtest.Contains(t, posted, "[ci] green", c.says)
			if c.colour == "yellow" {
				cmdtest.Contains(t, posted, "**yellow**")
			} else {
				cmdtest.Lacks(t, posted, "yellow")
			}
		})
	}
}

func TestWithNothingRequiredEveryWorkflowIs(t *testing.T) {
	const always = "on: [push, pull_request]"
	for _, c := range []struct {
		name     string
		file     string // of lint.yml; with none, there is no checkout
		lint     string // its run's conclusion, if it has one
		advisory bool
		want     string
	}{
		{name: "all passed", file: always, lint: "success", want: "green"},
		{name: "one failed", file: always, lint: "failure", want: "red"},
		{name: "one has no run", file: always, want: "running"},
		{name: "one was skipped", file: always, lint: "skipped", want: "green"},
		{name: "an advisory one failed", file: always, lint: "failure", advisory: true, want: "green"},
		{name: "one runs only on closing", file: "on: {pull_request: {types: closed}}", want: "green"},
		{name: "no checkout, and all passed", lint: "success", want: "green"},
		{name: "no checkout, and one failed", lint: "failure", want: "red"},
	} {
		t.Run(c.name, func(t *testing.T) {
			w := cmdtest.NewWorld()
			pull := cmdtest.AddPull(w)
			for workflow, conclusion := range map[string]string{"ci.yml": "success", "lint.yml": c.lint} {
				if conclusion != "" {
					cmdtest.AddPullRun(w, pull, workflow, conclusion)
					cmdtest.AddPush(w, cmdtest.SHA(9), workflow, conclusion)
				}
			}
			s := cmdtest.NewSandbox(t, cmdtest.Serve(t, w))
			if c.file != "" {
				s.Write(".github/workflows/ci.yml", always)
				s.Write(".github/workflows/lint.yml", c.file)
			}
			if c.advisory {
				s.Configure("[verdicts]\nadvisory = ['lint.yml']")
			}
			for subject, number := range map[string]int{"the pull request": pull.Number, "the default branch": 0} {
				cmdtest.Must(t, verdictOn(s, number).Run(t.Context()))
				cmdtest.Equal(t, subject, s.Outputs()["verdict"], c.want)
			}
		})
	}
}

func TestAVerdictUnderAFormerName(t *testing.T) {
	w := cmdtest.NewWorld()
	w.FormerNames = []string{"acme/old"}
	cmdtest.AddPullRun(w, cmdtest.AddPull(w), "ci.yml", "success")
	cmdtest.AddPush(w, cmdtest.SHA(9), "ci.yml", "failure")
	hub := cmdtest.Serve(t, w)
	s := cmdtest.NewSandbox(t, hub)
	s.Configure("repo = 'acme/old'")
	cmdtest.Must(t, verdictOn(s, 1).Run(t.Context()))
	cmdtest.Contains(t, hub.Thread(1).Comments[0].Body, "[ci] green", "Verdict-Repo: "+cmdtest.Repo)
	cmdtest.Must(t, verdictOn(s, 0).Run(t.Context()))
	cmdtest.Contains(t, hub.Issues[len(hub.Issues)-1].Body, "[ci] red")
}

func TestARunThatSkippedIsAsYellowAsTheOneThatTested(t *testing.T) {
	w := greenWorld()
	cmdtest.Upload(w.Runs[0], "junit", []byte(junit(cmdtest.Flaky("c::a", "late"))))
	cmdtest.Upload(cmdtest.AddPullRun(w, w.Pulls[0], "ci.yml", "success"), "ci-green-match-run-100-attempt-1", nil)
	s := cmdtest.NewSandbox(t, cmdtest.Serve(t, w))
	cmdtest.Must(t, verdictOn(s, 1).Run(t.Context()))
	cmdtest.Contains(t, s.Stdout(), "**yellow**", "runs/101, attempt 1); passed only on a retry: `c::a`")
}
