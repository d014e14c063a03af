// Command bench reproduces the figures of docs/performance.md. All its data is synthetic.
//
//	go run ./cmd/almanac/internal/bench BINARY [NAME...]
package main

import (
	"bytes"
	_ "embed"
	"fmt"
	"io/fs"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"almanac/cmd/almanac/internal/demo/fakehub"
)

//go:embed baselines.py
var baselines string

var benchmarks = []struct {
	name string
	run  func(*bench)
}{
	{"link", slowLink}, {"ingest", ingest}, {"report", report}, {"night", oneMoreNight}, {"bundles", rejudge},
	{"demo", demo}, {"steps", steps}, {"shapes", shapes}, {"year", yearOfNights},
}

func main() {
	log.SetFlags(0)
	if len(os.Args) < 2 {
		log.Fatal("usage: bench BINARY [NAME...]")
	}
	if os.Args[1] == "-meter" {
		meter(os.Args[2:])
		return
	}
	for _, each := range benchmarks {
		if len(os.Args) == 2 || slices.Contains(os.Args[2:], each.name) {
			b := &bench{name: each.name, binary: must(filepath.Abs(os.Args[1])), dir: must(os.MkdirTemp("", "almanac-bench-"))}
			each.run(b)
			if os.Getenv("BENCH_KEEP") == "" {
				check(os.RemoveAll(b.dir))
			}
		}
	}
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

type bench struct {
	name, binary, dir string
	stdin             string
}

func (b *bench) printf(format string, args ...any) {
	fmt.Printf("%-8s %s\n", b.name, fmt.Sprintf(format, args...))
}

type usage struct {
	wall, cpu, mebibytes float64
	output               string
}

func (u usage) String() string {
	return fmt.Sprintf("%.2f s (%.2f s of CPU, %.0f MiB)", u.wall, u.cpu, u.mebibytes)
}

// meter runs a command and prints what it used. A child's peak memory starts from its parent's,
// so this small process stands between the two.
func meter(args []string) {
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	start := time.Now()
	if err := cmd.Run(); err != nil && cmd.ProcessState.ExitCode() != 3 { // a gate may say no
		log.Fatal(err)
	}
	fmt.Printf("\n%f %f %f", time.Since(start).Seconds(), (cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()).Seconds(), peakMebibytes(cmd.ProcessState))
}

func (b *bench) measure(args ...string) usage {
	cmd := exec.Command(must(os.Executable()), append([]string{"-meter"}, args...)...)
	var stderr bytes.Buffer
	cmd.Dir, cmd.Stdin, cmd.Stderr = b.dir, strings.NewReader(b.stdin), &stderr
	cmd.Env = append(os.Environ(), "GH_TOKEN=none", "GITHUB_REPOSITORY="+repo, "GITHUB_API_URL=http://127.0.0.1:1", "RUNNER_TEMP="+b.dir)
	out, err := cmd.Output()
	if err != nil {
		log.Fatalf("%s: %v\n%s", args, err, &stderr)
	}
	last := bytes.LastIndexByte(out, '\n')
	u := usage{output: strings.TrimSpace(string(out[:last]))}
	must(fmt.Sscan(string(out[last:]), &u.wall, &u.cpu, &u.mebibytes))
	return u
}

func (b *bench) almanac(args ...string) usage {
	return b.measure(append([]string{b.binary}, args...)...)
}

func (b *bench) python(args ...string) usage {
	return b.measure(append([]string{"python3", "-c", baselines}, args...)...)
}

func bestOf3(run func() usage) usage {
	return slices.MinFunc([]usage{run(), run(), run()}, func(a, b usage) int { return int((a.wall - b.wall) * 1e6) })
}

func stamp(t time.Time) string { return t.Format(time.RFC3339) }

func (b *bench) harvest(hub *fakehub.Server, store string, more ...string) usage {
	return b.almanac(append([]string{"harvest", "--api-url", hub.URL, "--store", store, "--now", stamp(hub.Now)}, more...)...)
}

// report writes a whole new site for all days up to end.
func (b *bench) report(store string, end time.Time, more ...string) usage {
	check(os.RemoveAll(filepath.Join(b.dir, "site")))
	return b.almanac(append([]string{"report", "--store", store, "--out", "site", "--since", stamp(start), "--now", stamp(end)}, more...)...)
}

// size adds up the files under a folder, and finds the largest.
func (b *bench) size(folder string) (total, largest float64) {
	check(fs.WalkDir(os.DirFS(filepath.Join(b.dir, folder)), ".", func(_ string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			size := float64(must(entry.Info()).Size())
			total, largest = total+size, max(largest, size)
		}
		return err
	}))
	return total, largest
}

func (b *bench) write(name string, content []byte) {
	check(os.MkdirAll(filepath.Dir(filepath.Join(b.dir, name)), 0o755))
	check(os.WriteFile(filepath.Join(b.dir, name), content, 0o644))
}
