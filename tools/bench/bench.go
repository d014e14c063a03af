package main

import (
	"bytes"
	_ "embed"
	"fmt"
	"io/fs"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"almanac/cmd/almanac/internal/demo/fakehub"
)

//go:embed baselines.py
var baselines string

const megabyte = 1e6

// bench is the temporary folder in which one benchmark runs its commands.
type bench struct {
	name   string
	binary string
	dir    string
	// stdin is given to every command.
	stdin string
	// env is added to the environment of every command.
	env []string
	// nowhere is GitHub for a command that is given no other. It answers everything with 404.
	nowhere *httptest.Server
}

func newBench(name, binary string) *bench {
	return &bench{
		name:    name,
		binary:  binary,
		dir:     must(os.MkdirTemp("", "almanac-bench-")),
		nowhere: httptest.NewServer(http.NotFoundHandler()),
	}
}

func (b *bench) close() {
	b.nowhere.Close()
	if os.Getenv("BENCH_KEEP") == "" {
		check(os.RemoveAll(b.dir))
	}
}

func (b *bench) printf(format string, args ...any) {
	fmt.Printf("%-8s %s\n", b.name, fmt.Sprintf(format, args...))
}

func (b *bench) measure(program string, args ...string) usage {
	var stderr bytes.Buffer
	cmd := exec.Command(must(os.Executable()), append([]string{meterFlag, program}, args...)...)
	cmd.Dir = b.dir
	cmd.Stdin = strings.NewReader(b.stdin)
	cmd.Stderr = &stderr
	cmd.Env = append(os.Environ(),
		"GH_TOKEN=none", "GITHUB_REPOSITORY="+repo, "GITHUB_API_URL="+b.nowhere.URL, "RUNNER_TEMP="+b.dir)
	cmd.Env = append(cmd.Env, b.env...)
	out, err := cmd.Output()
	if err != nil {
		log.Fatalf("%s %s: %v\n%s", program, args, err, &stderr)
	}
	return parseUsage(string(out))
}

func (b *bench) almanac(args ...string) usage { return b.measure(b.binary, args...) }

// python calls a function of baselines.py.
func (b *bench) python(function string, args ...string) usage {
	return b.measure("python3", append([]string{"-c", baselines, function}, args...)...)
}

func stamp(t time.Time) string { return t.Format(time.RFC3339) }

func (b *bench) harvest(hub *fakehub.Server, store string, flags ...string) usage {
	args := []string{"harvest", "--api-url", hub.URL, "--store", store, "--now", stamp(hub.Now)}
	return b.almanac(append(args, flags...)...)
}

// report writes a whole new site, in the folder "site", for all days up to end.
func (b *bench) report(store string, end time.Time, flags ...string) usage {
	b.remove("site")
	args := []string{"report", "--store", store, "--out", "site", "--since", stamp(start), "--now", stamp(end)}
	return b.almanac(append(args, flags...)...)
}

func (b *bench) path(name string) string { return filepath.Join(b.dir, name) }

func (b *bench) remove(name string) { check(os.RemoveAll(b.path(name))) }

func (b *bench) write(name string, content []byte) {
	check(os.MkdirAll(filepath.Dir(b.path(name)), 0o755))
	check(os.WriteFile(b.path(name), content, 0o644))
}

// writeArtifacts saves the artifacts of a history's first runs in a folder, for a baseline to read.
func (b *bench) writeArtifacts(folder string, h history, runs int) {
	for run := range runs {
		for leg := range h.legs {
			b.write(fmt.Sprintf("%s/%d-%d.zip", folder, run, leg), h.content(run, leg))
		}
	}
}

// sizes describes the files under a folder, in bytes.
type sizes struct {
	total   float64
	largest float64
}

func (b *bench) sizes(folder string) sizes {
	var found sizes
	check(filepath.WalkDir(b.path(folder), func(_ string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		size := float64(must(entry.Info()).Size())
		found.total += size
		found.largest = max(found.largest, size)
		return nil
	}))
	return found
}
