package main

import (
	"bytes"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/rogpeppe/go-internal/testscript"

	"almanac/analyze"
	"almanac/cmd/almanac/internal/demo/fakehub"
	"almanac/cmd/almanac/internal/demo/sample"
)

var update = flag.Bool("update", false, "rewrite the golden files")

// root is the repository's top folder.
var root, _ = filepath.Abs("../..")

// end is the clock of every test.
var end = time.Date(2026, 11, 15, 3, 17, 0, 0, time.UTC)

const day = 24 * time.Hour

// isolation keeps a test's commands from the machine's settings, and from any server but the test's own.
var isolation = []string{"GH_TOKEN=a-token-for-tests", "GITHUB_API_URL=http://127.0.0.1:1", "GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_GLOBAL=" + os.DevNull, "TZ=Pacific/Auckland"}

func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"almanac": main}) }

// recentDays is the sample repository's last days, which are quicker to harvest than all of it.
func recentDays(n int) *fakehub.World {
	w := sample.World(end)
	for len(w.Runs) > 0 && w.Runs[0].Created.Before(end.Add(-time.Duration(n)*day)) {
		w.Runs = w.Runs[1:]
	}
	w.URL = "https://github.example/" + w.Repo
	return w
}

func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir: filepath.Join(root, "testdata/scripts"), UpdateScripts: *update,
		Setup: func(env *testscript.Env) error {
			env.Vars = append(append(env.Vars, isolation...), "NOW="+end.Format(time.RFC3339), "TESTDATA="+filepath.Join(root, "testdata"))
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			// exits CODE ARGS... runs almanac, and wants that exit code.
			"exits": func(ts *testscript.TestScript, _ bool, args []string) {
				code := 0
				if failure, failed := ts.Exec("almanac", args[1:]...).(*exec.ExitError); failed { //nolint:errorlint // Exec does not wrap it
					code = failure.ExitCode()
				}
				if fmt.Sprint(code) != args[0] {
					ts.Fatalf("the exit code is %d", code)
				}
			},
			// hub [private] [workflow|legacy] serves the sample repository's last four days.
			"hub": func(ts *testscript.TestScript, _ bool, args []string) {
				w := recentDays(4)
				for _, arg := range args {
					if arg == "private" {
						w.Private = true
					} else {
						w.Pages = arg
					}
				}
				hub := fakehub.Start(w, end)
				ts.Defer(hub.Close)
				ts.Setenv("GITHUB_API_URL", hub.URL)
				ts.Setenv("GITHUB_REPOSITORY", w.Repo)
			},
		},
	})
}

// machine is an empty folder from which almanac runs as its own process.
type machine struct {
	*testing.T
	dir string
	env []string
}

func newMachine(t *testing.T, hub *fakehub.Server, configuration string) *machine {
	m := &machine{T: t, dir: t.TempDir(), env: append([]string{"PATH=" + os.Getenv("PATH"), "HOME=" + t.TempDir(), "TMPDIR=" + t.TempDir()}, isolation...)}
	if hub != nil {
		m.env = append(m.env, "GITHUB_API_URL="+hub.URL, "GITHUB_REPOSITORY="+hub.World.Repo)
	}
	if configuration != "" {
		m.write("almanac.toml", configuration)
	}
	return m
}

func serve(t *testing.T, w *fakehub.World) *fakehub.Server {
	hub := fakehub.Start(w, end)
	t.Cleanup(hub.Close)
	return hub
}

func (m *machine) must(err error) {
	if m.Helper(); err != nil {
		m.Fatal(err)
	}
}

func (m *machine) write(name, content string) {
	m.must(os.MkdirAll(filepath.Dir(filepath.Join(m.dir, name)), 0o755))
	m.must(os.WriteFile(filepath.Join(m.dir, name), []byte(content), 0o644))
}

func (m *machine) read(name string) string {
	content, err := os.ReadFile(filepath.Join(m.dir, name))
	m.must(err)
	return string(content)
}

func (m *machine) command(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Env = m.dir, m.env
	return cmd
}

// exec runs a program, wants an exit code, and returns its stdout. With code 1 or 2 it returns stderr.
func (m *machine) exec(code int, program string, args ...string) string {
	m.Helper()
	var stdout, stderr bytes.Buffer
	cmd := m.command(program, args...)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Run(); cmd.ProcessState.ExitCode() != code {
		m.Fatalf("%s %q: want exit code %d, got %v\n%.2000s\n%.2000s", program, args, code, err, &stdout, &stderr)
	}
	if code == exitFailed || code == exitUsage {
		return stderr.String()
	}
	return stdout.String()
}

// almanac runs a command line at the tests' time, unless the line names another.
func (m *machine) almanac(code int, line string) string {
	m.Helper()
	return m.exec(code, "almanac", append([]string{"--now", end.Format(time.RFC3339)}, strings.Fields(line)...)...)
}

func (m *machine) record() *analyze.Record {
	m.Helper()
	return m.parseRecord(m.almanac(0, "report --format json"))
}

func (m *machine) parseRecord(text string) *analyze.Record {
	m.Helper()
	var record analyze.Record
	m.must(json.Unmarshal([]byte(text), &record))
	return &record
}

func contains(t *testing.T, text string, wants ...string) {
	t.Helper()
	for _, want := range wants {
		if !strings.Contains(text, want) {
			t.Errorf("want %q in:\n%.3000s", want, text)
		}
	}
}

func figures(r *analyze.Record) string {
	return fmt.Sprint(r.Runs.Colours, r.Heads.Verdicts, r.Flakes.Executions, r.Flakes.Flaky, r.Flakes.Failed, r.Runtime.JobSeconds, len(r.Headroom.JobRuns), r.Coverage.ArtifactsRead, r.Coverage.Complete)
}
