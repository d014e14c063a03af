package ci

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"

	"almanac/internal/gh"
)

// Event is the workflow run that a step is part of, as the runner describes it.
type Event struct {
	Name, SHA, Workflow, Job, Runner string
	RunID                            int64
	Attempt                          int
	payloadFile                      string
}

// EventFromEnv reads the runner's variables.
func EventFromEnv() Event {
	workflow, _, _ := strings.Cut(os.Getenv("GITHUB_WORKFLOW_REF"), "@")
	id, _ := strconv.ParseInt(os.Getenv("GITHUB_RUN_ID"), 10, 64) // 0 outside a workflow
	attempt, _ := strconv.Atoi(cmp.Or(os.Getenv("GITHUB_RUN_ATTEMPT"), "0"))
	return Event{os.Getenv("GITHUB_EVENT_NAME"), os.Getenv("GITHUB_SHA"), path.Base(workflow), os.Getenv("GITHUB_JOB"), os.Getenv("RUNNER_NAME"),
		id, attempt, os.Getenv("GITHUB_EVENT_PATH")}
}

type payload struct {
	Action string   `json:"action"`
	Before string   `json:"before"`
	Pull   *gh.Pull `json:"pull_request"`
}

func (e *Event) payload() (payload, error) {
	var p payload
	text, err := os.ReadFile(e.payloadFile)
	if err == nil {
		err = json.Unmarshal(text, &p)
	}
	if err == nil && e.Name == "pull_request" && (p.Pull == nil || p.Pull.Number == 0) {
		err = errors.New("it names no pull request")
	}
	if err != nil {
		return p, fmt.Errorf("read the event in GITHUB_EVENT_PATH: %w", err)
	}
	return p, nil
}

func asJSON(value any) string {
	text, _ := json.Marshal(value) // it holds only strings
	return string(text)
}
