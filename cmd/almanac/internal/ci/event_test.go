package ci_test

import (
	"fmt"
	"testing"

	"almanac/cmd/almanac/internal/ci"
	"almanac/cmd/almanac/internal/cmdtest"
)

// pullPayload is an event of the first pull request of a world.
type pullPayload struct {
	action       string
	base         string
	changedFiles int
}

func (p pullPayload) String() string {
	return fmt.Sprintf(`{"action": %q, "pull_request": {"number": 1, "changed_files": %d,
		"head": {"ref": "topic-1", "sha": %q, "repo": {"full_name": "acme/widgets"}},
		"base": {"ref": "main", "sha": %q, "repo": {"full_name": "acme/widgets"}}}}`,
		p.action, p.changedFiles, cmdtest.SHA(1), p.base)
}

// newEvent writes an event's payload, and describes the first attempt of a run of ci.yml that it started.
func newEvent(s *cmdtest.Sandbox, name, sha, payload string) ci.Event {
	s.Write("event.json", payload)
	return ci.Event{Name: name, SHA: sha, Workflow: "ci.yml", RunID: 200, Attempt: 1, PayloadFile: "event.json"}
}

func TestEventFromEnv(t *testing.T) {
	for name, value := range map[string]string{
		"GITHUB_EVENT_NAME":   "pull_request",
		"GITHUB_EVENT_PATH":   "/runner/event.json",
		"GITHUB_SHA":          cmdtest.SHA(5),
		"GITHUB_WORKFLOW_REF": "acme/widgets/.github/workflows/ci.yml@refs/pull/1/merge",
		"GITHUB_JOB":          "required",
		"RUNNER_NAME":         "runner 7",
		"GITHUB_RUN_ID":       "36000000001",
		"GITHUB_RUN_ATTEMPT":  "2",
	} {
		t.Setenv(name, value)
	}
	cmdtest.Equal(t, "the event", ci.EventFromEnv(), ci.Event{
		Name:        "pull_request",
		SHA:         cmdtest.SHA(5),
		Workflow:    "ci.yml",
		Job:         "required",
		Runner:      "runner 7",
		RunID:       36_000_000_001,
		Attempt:     2,
		PayloadFile: "/runner/event.json",
	})
}
