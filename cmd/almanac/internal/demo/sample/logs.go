package sample

import (
	"fmt"
	"strings"
	"time"

	"almanac/cmd/almanac/internal/demo/fakehub"
	"almanac/internal/testid"
)

// What the steps that set up print when they fail.
const (
	mirrorOutput = `go: downloading synthetic.example/money v1.4.0
go: synthetic.example/money@v1.4.0: Get "https://mirror.synthetic.example/money/@v/v1.4.0.zip": ` +
		`dial tcp 192.0.2.7:443: i/o timeout`
	badRunnerOutput = `Creating the disk of node 1
qemu-img: /var/lib/cluster/node-1.qcow2: error while writing: No space left on device`
	bootOutput = "Waiting for the cluster to boot"
)

// FailWith gives a job the log of a script that printed some output and failed.
func FailWith(job *fakehub.Job, script, output string) {
	setLog(job, script, output, exitedWithError)
}

// setLog gives a job a log in the form that a runner writes. ending is the runner's own last word.
func setLog(job *fakehub.Job, script, output, ending string) {
	job.Log = func() []byte {
		var log strings.Builder
		write := func(at time.Time, text string) {
			for line := range strings.SplitSeq(text, "\n") {
				log.WriteString(at.UTC().Format("2006-01-02T15:04:05.0000000Z ") + line + "\n")
			}
		}
		write(job.Started, "##[group]Run "+script+"\n"+script+"\nshell: /usr/bin/bash -e {0}\n##[endgroup]")
		write(job.Completed, output+"\n##[error]"+ending)
		return []byte(log.String())
	}
}

// GoTestOutput is what go test prints for some tests of one package, of which one at least failed.
func GoTestOutput(tests []Test) string {
	var output strings.Builder
	for _, test := range tests {
		if test.failed() {
			fmt.Fprintf(&output, "--- FAIL: %s (%.2fs)\n", testid.ID(test.ID).Name(), test.Seconds)
		}
		if test.failed() && test.Message != "" {
			output.WriteString("    " + test.Message + "\n")
		}
	}
	return output.String() + "FAIL\nFAIL\t" + testid.ID(tests[0].ID).Group() + "\t31.204s"
}

// mavenOutput is the end of what Maven prints when some tests failed.
func mavenOutput(tests []Test) string {
	var output strings.Builder
	output.WriteString("[INFO]  T E S T S\n")
	failures := 0
	for _, test := range tests {
		if test.failed() {
			id := testid.ID(test.ID)
			fmt.Fprintf(
				&output,
				"[ERROR] %s.%s -- Time elapsed: %.3f s <<< FAILURE!\n",
				id.Group(),
				id.Name(),
				test.Seconds,
			)
			output.WriteString("java.lang.AssertionError: " + test.Message + "\n")
			failures++
		}
	}
	fmt.Fprintf(&output, "[ERROR] Tests run: %d, Failures: %d, Errors: 0, Skipped: 0\n", len(tests), failures)
	return output.String() + "[INFO] BUILD FAILURE"
}
