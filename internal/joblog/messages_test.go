package joblog_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"
)

// Each case of the archive is a step: "$ " and its script, its output, "=>" on a line of its own, and the answer.
func TestMessagesOfToolsThatWereNotRun(t *testing.T) {
	archive, err := txtar.ParseFile("testdata/synthetic.txtar")
	if err != nil {
		t.Fatal(err)
	}
	for _, file := range archive.Files {
		t.Run(file.Name, func(t *testing.T) {
			input, want, _ := strings.Cut(string(file.Data), "\n=>\n")
			command, output, _ := strings.Cut(strings.TrimPrefix(input, "$ "), "\n")
			lines := strings.Split(output, "\n")
			if !strings.HasPrefix(lines[len(lines)-1], "##[error]") {
				lines = append(lines, exited)
			}
			failed := step(command, lines...)
			if strings.HasPrefix(command, "actions/") {
				failed = "##[group]Run " + command + "\n##[endgroup]\n" + output
			}
			e := explainLog(t, jobLog(failed))
			got := string(e.Kind) + ": " + e.Headline + "\n"
			for _, test := range e.Failed {
				got += "failed " + string(test.ID) + "\n"
			}
			for _, test := range e.Flaky {
				got += "flaky " + string(test.ID) + "\n"
			}
			if diff := cmp.Diff(strings.TrimSpace(want), strings.TrimSpace(got)); diff != "" {
				t.Errorf("(-want +got)\n%s", diff)
			}
		})
	}
}
