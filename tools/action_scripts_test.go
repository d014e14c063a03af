package tools

import (
	"crypto/sha256"
	"fmt"
	"os"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"almanac/cmd/almanac/internal/cmdtest"
)

// addProgram puts a shell script first on a machine's PATH.
func addProgram(t *testing.T, m *cmdtest.Machine, name, script string) {
	t.Helper()
	m.Write("bin/"+name, "#!/bin/sh\n"+script+"\n")
	cmdtest.Must(t, os.Chmod(m.Path("bin/"+name), 0o755))
	m.Setenv("PATH", m.Path("bin")+string(os.PathListSeparator)+os.Getenv("PATH"))
}

func TestArgsAreSplitAsByAShell(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		name, args string
		words      string // each between angle brackets
		complaint  string
	}{
		{name: "spaces and lines", args: " ci\ttests\n a.xml\r\n", words: "<ci><tests><a.xml>"},
		{name: "quotes", args: `--job='test (1)' "it's" a\ b né`, words: "<--job=test (1)><it's><a b><né>"},
		{name: "empty words", args: `'' a ""`, words: "<><a><>"},
		{name: "backslashes", args: `"a \"b\" \\ \c" 'd\'`, words: `<a "b" \ \c><d\>`},
		{name: "a continued line", args: "a \\\n b\\\nc", words: "<a><bc>"},
		{name: "a quoted line break", args: "'a\nb'", words: "<a\nb>"},
		{name: "no expansion", args: "$HOME * $(id) `id` ; #", words: "<$HOME><*><$(id)><`id`><;><#>"},
		{name: "no words", args: " \n"},
		{name: "an open single quote", args: "a it's.xml", complaint: "has a ' that is never closed"},
		{name: "an open double quote", args: `a "b\"`, complaint: `has a " that is never closed`},
		{name: "a last backslash", args: `a \`, complaint: "ends in a backslash"},
	} {
		t.Run(c.name, func(t *testing.T) {
			m := cmdtest.NewMachine(t, nil)
			addProgram(t, m, "almanac", `printf '<%s>' "$@"`)
			m.Setenv("ALMANAC_ARGS", c.args)
			if c.complaint == "" {
				cmdtest.Equal(t, "the words", m.Run("bash", cmdtest.Project("action/run.sh")), c.words)
				return
			}
			printed := m.Exits(1, "bash", cmdtest.Project("action/run.sh")).Stdout
			cmdtest.Contains(t, printed, c.complaint)
			cmdtest.Lacks(t, printed, "<a>")
		})
	}
}

// newBuilder is a machine on which build.sh builds into the folder out, and finds Go's archives on the host's site.
func newBuilder(t *testing.T, h *host) *cmdtest.Machine {
	m := cmdtest.NewMachine(t, nil)
	h.confine(t, m)
	m.Setenv("RUNNER_TEMP", t.TempDir())
	m.Setenv("ALMANAC_FOLDER", m.Path("out"))
	m.Setenv("ALMANAC_VERSION", "a-branch")
	m.Setenv("ALMANAC_GO_MIRROR", h.url+"/pages")
	return m
}

// The jobs under act build a small program. This builds the real one where TestMain did, and so only links it.
func TestTheActionsScriptBuildsAlmanac(t *testing.T) {
	t.Parallel()
	m := newBuilder(t, newHost(t, cmdtest.NewWorld()))
	m.Setenv("GOCACHE", goSetting(t, "GOCACHE"))
	m.Setenv("GOMODCACHE", goSetting(t, "GOMODCACHE"))
	m.Setenv("GOFLAGS", "-mod=vendor")
	m.Setenv("GOARCH", "riscv64")
	m.Run("bash", cmdtest.Project("action/build.sh"))
	cmdtest.Contains(t, m.Run(m.Path("out/almanac"), "--version"), "a-branch")
}

func TestARunnerWithNoUsableGoDownloadsOne(t *testing.T) {
	t.Parallel()
	h := newHost(t, cmdtest.NewWorld())
	m := newBuilder(t, h)
	addProgram(t, m, "go", "exit 1")
	version := regexp.MustCompile(`(?m)^go (\S+)`).FindStringSubmatch(cmdtest.ReadProject(t, "go.mod"))[1]
	archive := fmt.Sprintf("pages/go%s.%s-%s.tar.gz", version, runtime.GOOS, runtime.GOARCH)
	script := cmdtest.Project("action/build.sh")
	cmdtest.Contains(t, m.Exits(1, "bash", script).Stdout, "Building almanac needs Go "+version)

	toolchain := cmdtest.NewMachine(t, nil)
	addProgram(t, toolchain, "go", `echo "the downloaded go was told to $1"`)
	h.storage.Write(archive+".sha256", strings.Repeat("0", 64))
	toolchain.Run("sh", "-c", `mkdir go && mv bin go && tar -czf "$0" go`, h.storage.Path(archive))
	cmdtest.Contains(t, m.Exits(1, "bash", script).Stdout, "Nothing was installed.")

	h.storage.Write(archive+".sha256", fmt.Sprintf("%x", sha256.Sum256([]byte(h.storage.Read(archive)))))
	cmdtest.Contains(t, m.Run("bash", script), "the downloaded go was told to build")
}

func TestShellcheckPassesTheActionsScripts(t *testing.T) {
	t.Parallel()
	cmdtest.NewMachine(t, nil).Run("sh", "-c", `cd "$0" && shellcheck action/*.sh`, cmdtest.Project("."))
}
