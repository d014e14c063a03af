package main

import (
	"cmp"
	"fmt"
	"log"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"
)

// meterFlag makes this program run the command that follows, and print what that used.
const meterFlag = "-meter"

// exitViolated is almanac's exit code for a gate that says no, which is work well done.
const exitViolated = 3

// usage is what a command used. Times are in seconds.
type usage struct {
	wall      float64
	cpu       float64
	mebibytes float64
	stdout    string
}

func (u usage) String() string {
	return fmt.Sprintf("%.2f s (%.2f s of CPU, %.0f MiB)", u.wall, u.cpu, u.mebibytes)
}

// meter runs a command, and adds a last line to its output. On Linux a child's peak memory starts from its parent's,
// so this small process stands between a benchmark, which holds much data, and the command.
func meter(args []string) {
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Stdin = os.Stdin
	cmd.Stdout = os.Stdout
	cmd.Stderr = os.Stderr
	began := time.Now()
	if err := cmd.Run(); err != nil && cmd.ProcessState.ExitCode() != exitViolated {
		log.Fatal(err)
	}
	wall := time.Since(began)
	cpu := cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
	fmt.Printf("\n%f %f %f", wall.Seconds(), cpu.Seconds(), peakMebibytes(cmd.ProcessState))
}

// parseUsage reads the output of meter.
func parseUsage(output string) usage {
	lastLine := strings.LastIndexByte(output, '\n')
	u := usage{stdout: strings.TrimSpace(output[:lastLine])}
	must(fmt.Sscan(output[lastLine:], &u.wall, &u.cpu, &u.mebibytes))
	return u
}

func bestOf3(run func() usage) usage {
	return slices.MinFunc([]usage{run(), run(), run()}, func(a, b usage) int { return cmp.Compare(a.wall, b.wall) })
}
