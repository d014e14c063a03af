package inspect_test

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"golang.org/x/text/encoding/unicode"

	"almanac/cmd/almanac/internal/cmdtest"
	"almanac/cmd/almanac/internal/inspect"
	"almanac/internal/config"
	"almanac/internal/joblog"
)

const (
	failedTest = "FAILED tests/test_cart.py::test_total - assert 4 == 5"
	exited     = "##[error]Process completed with exit code 1."
)

func jobLog(lines ...string) string {
	const stamp = "2026-11-02T10:00:00.1234567Z "
	return stamp + strings.Join(lines, "\n"+stamp) + "\n"
}

func TestALogInEachFormThatPeopleSave(t *testing.T) {
	log := jobLog("tests/test_cart.py::test_wobbly RERUN [ 50%]", failedTest, exited)
	var zipped bytes.Buffer
	w := gzip.NewWriter(&zipped)
	_, err := w.Write([]byte(log))
	cmdtest.Must(t, err)
	cmdtest.Must(t, w.Close())
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(log)
	cmdtest.Must(t, err)
	const columns = "unit tests\tRun pytest\t" // gh run view --log starts each line with its job and its step
	viewed := columns + strings.ReplaceAll(strings.TrimSpace(log), "\n", "\n"+columns)

	for form, content := range map[string]string{"plain": log, "gzip": zipped.String(), "UTF-16": wide, "gh": viewed} {
		t.Run(form, func(t *testing.T) {
			s := cmdtest.NewSandbox(t, nil)
			s.Write("job", content)
			cmdtest.Must(t, inspect.Run(s.WS.Console, s.WS.Config, []string{"job"}, false))
			cmdtest.Contains(t, s.Stdout(),
				"job: log, test: "+failedTest+"\n",
				"\n  failed tests.test_cart::test_total: assert 4 == 5\n",
				"\n  flaky  tests.test_cart::test_wobbly\n")
		})
	}
}

func TestLogsAsJSON(t *testing.T) {
	type line struct {
		Format      string   `json:"format"`
		Kind        string   `json:"kind"`
		Label       string   `json:"label"`
		Headline    string   `json:"headline"`
		FailedTests []string `json:"failed_tests"`
	}
	s := cmdtest.NewSandbox(t, nil)
	s.WS.Config.Failures.Rules = []config.FailureRule{
		{Pattern: config.Regexp{Regexp: regexp.MustCompile("no board free")}, Kind: joblog.Runner, Label: "lab"},
	}
	s.Write("red.log", jobLog(failedTest, exited))
	s.Write("green.log", jobLog("all is well"))
	s.Write("lab.log", jobLog("no board free", exited))
	cmdtest.Must(t, inspect.Run(s.WS.Console, s.WS.Config, []string{"red.log", "green.log", "lab.log"}, true))
	var got []line
	for text := range strings.Lines(s.Stdout()) {
		var parsed line
		cmdtest.Must(t, json.Unmarshal([]byte(text), &parsed))
		got = append(got, parsed)
	}
	cmdtest.Equal(t, "the lines", got, []line{
		{
			Format: "log", Kind: "test", Label: "pytest", Headline: failedTest,
			FailedTests: []string{"tests.test_cart::test_total"},
		},
		{Format: "log", Kind: "passed", FailedTests: []string{}},
		{Format: "log", Kind: "runner", Label: "lab", Headline: "no board free", FailedTests: []string{}},
	})
}

func TestALogWithTooManyTestsSaysSo(t *testing.T) {
	var lines []string
	for i := range 3000 {
		lines = append(lines, fmt.Sprintf("FAILED tests/test_cart.py::test_total[%d]", i))
	}
	s := cmdtest.NewSandbox(t, nil)
	s.Write("job.log", jobLog(append(lines, exited)...))
	cmdtest.Must(t, inspect.Run(s.WS.Console, s.WS.Config, []string{"job.log"}, false))
	cmdtest.Contains(t, s.Stdout(), "\n  failed and ", "\n  incomplete: the log names more tests")
}
