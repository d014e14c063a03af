package cmdtest

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"almanac/cmd/almanac/internal/demo/fakehub"
	"almanac/internal/config"
)

// Isolation is the variables that keep a test's commands from the user's settings, and from any server but the test's.
func Isolation(t testing.TB) []string {
	nowhere := Nowhere(t)
	return []string{
		"GH_TOKEN=a-token-for-tests",
		"GITHUB_API_URL=" + nowhere,
		"SHAKENFIST_API_URL=" + nowhere,
		"AWS_ENDPOINT_URL=" + nowhere,
		"GIT_CONFIG_NOSYSTEM=1",
		"GIT_CONFIG_GLOBAL=" + os.DevNull,
		"TZ=Pacific/Auckland",
	}
}

// Machine is an empty folder in which programs run as processes. For Almanac, the test must have put it on the PATH.
type Machine struct {
	Dir string

	t   testing.TB
	env []string
}

// NewMachine returns a machine whose GitHub is hub, which may be nil. It has no configuration.
func NewMachine(t testing.TB, hub *fakehub.Server) *Machine {
	m := &Machine{Dir: t.TempDir(), t: t, env: Isolation(t)}
	m.Setenv("PATH", os.Getenv("PATH"))
	m.Setenv("HOME", t.TempDir())
	m.Setenv("TMPDIR", t.TempDir())
	// `go test -cover` sets this, and counts what a process leaves there.
	if dir := os.Getenv("GOCOVERDIR"); dir != "" {
		m.Setenv("GOCOVERDIR", dir)
	}
	if hub != nil {
		m.Setenv("GITHUB_API_URL", hub.URL)
		m.Setenv("GITHUB_REPOSITORY", hub.World.Repo)
	}
	return m
}

// Setenv sets a variable for the programs that are started from now on.
func (m *Machine) Setenv(name, value string) { m.env = append(m.env, name+"="+value) }

// Path is the full path of a file in the folder.
func (m *Machine) Path(name string) string { return filepath.Join(m.Dir, name) }

// Write writes a file, and makes the folders that it needs.
func (m *Machine) Write(name, content string) {
	m.t.Helper()
	Must(m.t, os.MkdirAll(filepath.Dir(m.Path(name)), 0o755))
	Must(m.t, os.WriteFile(m.Path(name), []byte(content), 0o644))
}

// Configure writes almanac.toml.
func (m *Machine) Configure(toml string) {
	m.t.Helper()
	m.Write(config.FileName, toml)
}

// Read reads a file, which must exist.
func (m *Machine) Read(name string) string {
	m.t.Helper()
	content, err := os.ReadFile(m.Path(name))
	Must(m.t, err)
	return string(content)
}

// Has reports whether a file or a folder exists.
func (m *Machine) Has(name string) bool {
	_, err := os.Stat(m.Path(name))
	return err == nil
}

// Command prepares a program to run here.
func (m *Machine) Command(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Dir = m.Dir
	cmd.Env = m.env
	return cmd
}

// Output is what a program printed.
type Output struct {
	Stdout string
	Stderr string
}

// Exits runs a program, and wants an exit code.
func (m *Machine) Exits(code int, program string, args ...string) Output {
	m.t.Helper()
	var stdout, stderr bytes.Buffer
	cmd := m.Command(program, args...)
	cmd.Stdout = &stdout
	cmd.Stderr = &stderr
	err := cmd.Run()
	if cmd.ProcessState.ExitCode() != code {
		m.t.Fatalf("%s %q: want exit code %d, got %v\n%.2000s\n%.2000s", program, args, code, err, &stdout, &stderr)
	}
	return Output{Stdout: stdout.String(), Stderr: stderr.String()}
}

// Run runs a program that must succeed, and returns its stdout without the space around it.
func (m *Machine) Run(program string, args ...string) string {
	m.t.Helper()
	return strings.TrimSpace(m.Exits(0, program, args...).Stdout)
}

// AlmanacExits runs the words of a command line, and wants an exit code. The clock is Now, unless the line sets it.
func (m *Machine) AlmanacExits(code int, line string) Output {
	m.t.Helper()
	return m.Exits(code, "almanac", strings.Fields("--now "+Stamp(Now)+" "+line)...)
}

// Almanac is AlmanacExits for a command that must succeed. It returns its stdout.
func (m *Machine) Almanac(line string) string {
	m.t.Helper()
	return m.AlmanacExits(0, line).Stdout
}

// Commit commits every file of a checkout, and returns the commit.
func (m *Machine) Commit() string {
	m.t.Helper()
	m.Run("git", "add", "--all")
	m.Run("git", "-c", "user.name=a", "-c", "user.email=a@example.org", "commit", "--quiet", "--message", "change")
	return m.Run("git", "rev-parse", "HEAD")
}

// NewRemote is a machine whose folder is an empty bare repository.
func NewRemote(t testing.TB) *Machine {
	t.Helper()
	remote := NewMachine(t, nil)
	remote.Run("git", "init", "--quiet", "--bare")
	return remote
}
