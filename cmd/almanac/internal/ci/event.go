package ci

import (
	"errors"
	"fmt"
	"os"
	"path"
	"regexp"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"

	"almanac/internal/gh"
)

// The events that the steps tell apart.
const (
	pullRequestEvent = "pull_request"
	pushEvent        = "push"
)

var fullSHA = regexp.MustCompile(`^[0-9a-f]{40}$`)

// Event is the workflow run that a step is part of, as the runner describes it. Outside a workflow it is empty.
type Event struct {
	// Name is the kind of event, such as "push".
	Name string
	// SHA is the commit under test. For a pull request, that is its merge with the base branch.
	SHA string
	// Workflow is the workflow's file name.
	Workflow string
	// Job is the job's key in the workflow, and Runner the name of the machine that it runs on.
	Job     string
	Runner  string
	RunID   int64
	Attempt int
	// PayloadFile holds the event itself, as JSON.
	PayloadFile string
}

// EventFromEnv reads the runner's variables.
func EventFromEnv() Event {
	workflowPath, _, _ := strings.Cut(os.Getenv("GITHUB_WORKFLOW_REF"), "@")
	runID, _ := strconv.ParseInt(os.Getenv("GITHUB_RUN_ID"), 10, 64) // 0 if it is not set
	attempt, _ := strconv.Atoi(os.Getenv("GITHUB_RUN_ATTEMPT"))
	return Event{
		Name:        os.Getenv("GITHUB_EVENT_NAME"),
		SHA:         os.Getenv("GITHUB_SHA"),
		Workflow:    path.Base(workflowPath),
		Job:         os.Getenv("GITHUB_JOB"),
		Runner:      os.Getenv("RUNNER_NAME"),
		RunID:       runID,
		Attempt:     attempt,
		PayloadFile: os.Getenv("GITHUB_EVENT_PATH"),
	}
}

// payload is the part of an event that the steps read.
type payload struct {
	Action string `json:"action"`
	// Before is a push's previous tip. It is all zeros for a new branch.
	Before string `json:"before"`
	// Pull is never nil for a pull request's event.
	Pull *gh.Pull `json:"pull_request"`
}

func (e *Event) readPayload() (payload, error) {
	if e.PayloadFile == "" {
		return payload{}, errors.New("GITHUB_EVENT_PATH is not set; run this step inside a workflow")
	}
	p, err := e.parsePayload()
	if err != nil {
		return payload{}, fmt.Errorf("read the event in GITHUB_EVENT_PATH: %w", err)
	}
	return p, nil
}

func (e *Event) parsePayload() (payload, error) {
	text, err := os.ReadFile(e.PayloadFile)
	if err != nil {
		return payload{}, err
	}
	var p payload
	if err := json.Unmarshal(text, &p); err != nil {
		return payload{}, err
	}
	if e.Name == pullRequestEvent && (p.Pull == nil || p.Pull.Number == 0) {
		return payload{}, errors.New("it names no pull request")
	}
	return p, nil
}
