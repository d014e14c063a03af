package cmdtest

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"almanac/cmd/almanac/internal/console"
	"almanac/cmd/almanac/internal/demo/fakehub"
	"almanac/cmd/almanac/internal/workspace"
	"almanac/internal/gh"
)

// Sandbox is a Machine that the test's own process has moved into, so that it can call a command's package directly.
// A test that has one cannot be parallel. Of several, only the newest may run a command.
type Sandbox struct {
	*Machine
	// WS has the default flags, but that the clock is Now.
	WS *workspace.Workspace

	stdout stream
	stderr stream
}

// NewSandbox returns a sandbox whose GitHub is hub, which may be nil. It has the files of a workflow's step.
func NewSandbox(t testing.TB, hub *fakehub.Server) *Sandbox {
	s := &Sandbox{Machine: NewMachine(t, hub)}
	s.WS = workspace.New(console.Console{Stdout: &s.stdout, Stderr: &s.stderr}, "test")
	s.WS.Flags.Now = Stamp(Now)

	t.Chdir(s.Dir)
	unsetRunnerVariables(t)
	for _, variable := range s.env {
		name, value, _ := strings.Cut(variable, "=")
		t.Setenv(name, value)
	}
	stepFiles := t.TempDir()
	t.Setenv("GITHUB_OUTPUT", filepath.Join(stepFiles, "outputs"))
	t.Setenv("GITHUB_STEP_SUMMARY", filepath.Join(stepFiles, "summary.md"))
	return s
}

// unsetRunnerVariables hides the workflow run, or the git hook, that the tests themselves may be part of.
func unsetRunnerVariables(t testing.TB) {
	for _, variable := range os.Environ() {
		name, _, _ := strings.Cut(variable, "=")
		switch family, _, _ := strings.Cut(name, "_"); family {
		case "ALMANAC", "AWS", "GITHUB", "GH", "GIT", "RUNNER", "SHAKENFIST":
			t.Setenv(name, "") // so that it is restored
			Must(t, os.Unsetenv(name))
		}
	}
}

// Configure writes almanac.toml, and reads it into the workspace.
func (s *Sandbox) Configure(toml string) {
	s.t.Helper()
	s.Machine.Configure(toml)
	Must(s.t, s.WS.Configure())
}

// Client talks to the sandbox's GitHub.
func (s *Sandbox) Client() *gh.Client {
	s.t.Helper()
	client, err := s.Connect()
	Must(s.t, err)
	return client
}

// Connect is Client for a step that connects only if it has to.
func (s *Sandbox) Connect() (*gh.Client, error) { return s.WS.Client(s.t.Context()) }

// Stdout is the result that was printed since the last call.
func (s *Sandbox) Stdout() string { return s.stdout.take() }

// Stderr is the progress that was printed since the last call.
func (s *Sandbox) Stderr() string { return s.stderr.take() }

// Summary is the markdown that was added to the step's summary since the last call.
func (s *Sandbox) Summary() string {
	s.t.Helper()
	return s.takeFile(os.Getenv("GITHUB_STEP_SUMMARY"))
}

// Outputs is the step's outputs that were set since the last call. Each must be of one line.
func (s *Sandbox) Outputs() map[string]string {
	s.t.Helper()
	outputs := map[string]string{}
	for line := range strings.Lines(s.takeFile(os.Getenv("GITHUB_OUTPUT"))) {
		name, value, _ := strings.Cut(strings.TrimSuffix(line, "\n"), "=")
		outputs[name] = value
	}
	return outputs
}

func (s *Sandbox) takeFile(path string) string {
	s.t.Helper()
	content, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return ""
	}
	Must(s.t, err)
	Must(s.t, os.Remove(path))
	return string(content)
}

// stream collects what any goroutine prints.
type stream struct {
	mu   sync.Mutex
	text strings.Builder
}

func (s *stream) Write(p []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.text.Write(p)
}

func (s *stream) take() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	text := s.text.String()
	s.text.Reset()
	return text
}
