package ci_test

import (
	"cmp"
	"errors"
	"net/http"
	"testing"
	"time"

	"almanac/cmd/almanac/internal/ci"
	"almanac/cmd/almanac/internal/cmdtest"
	"almanac/cmd/almanac/internal/demo/fakehub"
	"almanac/internal/gh"
)

// The commits of greenSandbox.
var (
	testedBase  = cmdtest.SHA(7)
	newerBase   = cmdtest.SHA(8)
	testedMerge = cmdtest.SHA(10)
	newerMerge  = cmdtest.SHA(11)
)

var markedReady = pullPayload{action: "ready_for_review", base: testedBase}.String()

// greenWorld has a pull request whose merge with testedBase has passed.
func greenWorld() *fakehub.World {
	w := cmdtest.NewWorld()
	pull := cmdtest.AddPull(w)
	cmdtest.Upload(cmdtest.AddPullRun(w, pull, "ci.yml", "success"), "ci-tested-key-pr1-base-"+testedBase, nil)
	w.Parents = map[string][]string{testedMerge: {testedBase, pull.SHA}, newerMerge: {newerBase, pull.SHA}}
	return w
}

func greenSandbox(t *testing.T) *cmdtest.Sandbox {
	return cmdtest.NewSandbox(t, cmdtest.Serve(t, greenWorld()))
}

func TestGreenSkipsTheSameMerge(t *testing.T) {
	s := greenSandbox(t)
	step := ci.Green{
		Connect: s.Connect,
		Config:  s.WS.Config,
		Event:   newEvent(s, "pull_request", testedMerge, markedReady),
		Step:    s.WS.Step(),
	}
	cmdtest.Must(t, step.Run(t.Context()))
	cmdtest.Equal(t, "the outputs", s.Outputs(), map[string]string{
		"skip":                "true",
		"reason":              "matched-green-run",
		"marker":              "ci-green-match-run-100-attempt-1",
		"matched-run-id":      "100",
		"matched-run-attempt": "1",
		"matched-run-url":     "https://github.example/acme/widgets/actions/runs/100",
	})
	cmdtest.Contains(t, s.Summary(), "has passed already")
}

func TestGreenRunsEverythingElse(t *testing.T) {
	for _, c := range []struct {
		name    string
		event   string
		merge   string
		payload string
		connect ci.Connect
		reason  string
		marker  string
	}{
		{
			name:   "the base has moved",
			merge:  newerMerge,
			reason: "no-green-run-for-key",
			marker: "ci-tested-key-pr1-base-" + newerBase,
		},
		{name: "a push", event: "push", reason: "not-a-pull-request"},
		{name: "GitHub does not know the merge", merge: cmdtest.SHA(12), reason: "lookup-failed: http-404"},
		{name: "the payload is cut off", payload: "{", reason: "lookup-failed: event"},
		{name: "the merge is no commit", merge: "../main", reason: "lookup-failed: event"},
		{
			name:    "there is no token",
			connect: func() (*gh.Client, error) { return nil, errors.New("no token") },
			reason:  "lookup-failed: configuration-or-token",
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := greenSandbox(t)
			event := newEvent(s, cmp.Or(c.event, "pull_request"), cmp.Or(c.merge, testedMerge),
				cmp.Or(c.payload, markedReady))
			step := ci.Green{Connect: s.Connect, Config: s.WS.Config, Event: event, Step: s.WS.Step()}
			if c.connect != nil {
				step.Connect = c.connect
			}
			cmdtest.Must(t, step.Run(t.Context()))
			cmdtest.Equal(t, "the outputs", s.Outputs(), map[string]string{
				"skip":                "false",
				"reason":              c.reason,
				"marker":              c.marker,
				"matched-run-id":      "",
				"matched-run-attempt": "",
				"matched-run-url":     "",
			})
		})
	}
}

func TestGreenKeepsAReplyOutOfTheLog(t *testing.T) {
	hub := cmdtest.Serve(t, cmdtest.NewWorld())
	hub.Do(func() {
		hub.Intercept = func(w http.ResponseWriter, _ *http.Request, _ http.HandlerFunc) {
			_, _ = w.Write([]byte(`{"parents": "confidential"}`))
		}
	})
	s := cmdtest.NewSandbox(t, hub)
	step := ci.Green{
		Connect: s.Connect,
		Config:  s.WS.Config,
		Event:   newEvent(s, "pull_request", testedMerge, markedReady),
		Step:    s.WS.Step(),
	}
	cmdtest.Must(t, step.Run(t.Context()))
	cmdtest.Equal(t, "the reason", s.Outputs()["reason"], "lookup-failed: bad-reply")
	cmdtest.Lacks(t, s.Stdout(), "confidential", hub.URL)
}

func TestGreenNeedsARunThatRanTheTests(t *testing.T) {
	const onlyWhenReady = `"!github.event.pull_request.draft"`
	skippedStep := []fakehub.Step{{Name: "make", Conclusion: "skipped"}}
	for _, c := range []struct {
		name    string
		routing string
		defined string // the job unit, in the workflow's file
		listed  fakehub.Job
		skip    string
	}{
		{
			name:    "a selected job ran under its display name",
			routing: "unit = ['api']",
			defined: "{name: Unit tests}",
			listed:  fakehub.Job{Name: "Unit tests", Conclusion: "success"},
			skip:    "true",
		},
		{
			name:    "a selected job was skipped",
			routing: "unit = ['api']",
			defined: "{name: Unit tests, if: " + onlyWhenReady + "}",
			listed:  fakehub.Job{Name: "Unit tests", Conclusion: "skipped"},
			skip:    "false",
		},
		{
			name:    "a job that this change does not need was skipped",
			routing: "unit = ['docs']",
			defined: "{if: " + onlyWhenReady + "}",
			listed:  fakehub.Job{Name: "unit", Conclusion: "skipped"},
			skip:    "true",
		},
		{
			name:    "a job with no route was skipped on the draft",
			defined: "{if: " + onlyWhenReady + "}",
			listed:  fakehub.Job{Name: "unit", Conclusion: "skipped"},
			skip:    "false",
		},
		{
			name:    "a job for pushes was skipped",
			defined: `{if: "github.event_name == 'push'"}`,
			listed:  fakehub.Job{Name: "unit", Conclusion: "skipped"},
			skip:    "true",
		},
		{
			name:    "a step was skipped on the draft",
			defined: "{steps: [{if: " + onlyWhenReady + "}]}",
			listed:  fakehub.Job{Name: "unit", Conclusion: "success", Steps: skippedStep},
			skip:    "false",
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			w := greenWorld()
			c.listed.Labels = []string{"ubuntu-latest"}
			attempt := w.Runs[0].Attempts[0]
			attempt.Jobs = append(attempt.Jobs, &c.listed)
			s := cmdtest.NewSandbox(t, cmdtest.Serve(t, w))
			s.Configure("[route.groups]\napi = ['src/**']\ndocs = ['docs/**']\n[route.jobs]\n" + c.routing)
			s.Write(".github/workflows/ci.yml", "jobs: {test: {}, unit: "+c.defined+"}")
			cmdtest.Equal(t, "skip", skipOf(t, s), c.skip)
		})
	}
}

func skipOf(t *testing.T, s *cmdtest.Sandbox) string {
	payload := pullPayload{action: "ready_for_review", base: testedBase, changedFiles: 1}
	event := newEvent(s, "pull_request", testedMerge, payload.String())
	step := ci.Green{Connect: s.Connect, Config: s.WS.Config, Event: event, Step: s.WS.Step()}
	cmdtest.Must(t, step.Run(t.Context()))
	return s.Outputs()["skip"]
}

func TestGreenNeverSkipsPastANewerFailure(t *testing.T) {
	for _, c := range []struct {
		name string
		run  string
		job  string
		skip string
	}{
		{name: "it failed", run: "failure", job: "failure", skip: "false"},
		{name: "it failed, and was then cancelled", run: "cancelled", job: "failure", skip: "false"},
		{name: "it has failed, and not ended", run: "", job: "failure", skip: "false"},
		{name: "it was only cancelled", run: "cancelled", job: "cancelled", skip: "true"},
	} {
		t.Run(c.name, func(t *testing.T) {
			w := greenWorld()
			cmdtest.AddPullRun(w, w.Pulls[0], "ci.yml", c.run).Attempts[0].Jobs[0].Conclusion = c.job
			cmdtest.Equal(t, "skip", skipOf(t, cmdtest.NewSandbox(t, cmdtest.Serve(t, w))), c.skip)
		})
	}
}

func TestFollow(t *testing.T) {
	const marker = "ci-green-match-run-100-attempt-1"
	rerun := func(w *fakehub.World) {
		later := cmdtest.Now.Add(-time.Hour)
		w.Runs[1].Attempts = append(
			w.Runs[1].Attempts,
			&fakehub.Attempt{Started: later, Ended: later, Conclusion: "success"},
		)
	}
	for _, c := range []struct {
		name    string
		uploads []string // of run 101
		change  func(*fakehub.World)
		want    string
		doubt   string
	}{
		{name: "it skipped", uploads: []string{marker}, want: "100"},
		{name: "it ran the tests", uploads: []string{"junit"}, want: "101"},
		{name: "it skipped, and was re-run", uploads: []string{marker}, change: rerun, want: "101"},
		{name: "two markers", uploads: []string{marker, "ci-green-match-run-99-attempt-1"}, doubt: "two markers"},
		{name: "a malformed marker", uploads: []string{marker + "x"}, doubt: "names no run"},
		{name: "it names itself", uploads: []string{"ci-green-match-run-101-attempt-1"}, doubt: "not a green run"},
		{name: "the run is gone", uploads: []string{"ci-green-match-run-99-attempt-1"}, doubt: "read run 99"},
		{
			name:    "it names a run of another head",
			uploads: []string{marker},
			change:  func(w *fakehub.World) { w.Runs[0].SHA = cmdtest.SHA(2) },
			doubt:   "not a green run",
		},
		{
			name:    "it names a run that has no key",
			uploads: []string{marker},
			change:  func(w *fakehub.World) { w.Runs[0].Artifacts = nil },
			doubt:   "no record of testing",
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			w := greenWorld()
			own := cmdtest.AddPullRun(w, w.Pulls[0], "ci.yml", "success")
			for _, name := range c.uploads {
				cmdtest.Upload(own, name, nil)
			}
			if c.change != nil {
				c.change(w)
			}
			s := cmdtest.NewSandbox(t, cmdtest.Serve(t, w))
			step := ci.Follow{Client: s.Client(), Step: s.WS.Step(), RunID: own.ID}
			err := step.Run(t.Context())
			if c.doubt == "" {
				cmdtest.Must(t, err)
			} else {
				cmdtest.Fails(t, err, c.doubt)
			}
			cmdtest.Equal(t, "the run", s.Outputs()["run-id"], c.want)
		})
	}
}
