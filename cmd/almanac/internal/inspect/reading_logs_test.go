package inspect_test

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"almanac/cmd/almanac/internal/cmdtest"
	"almanac/cmd/almanac/internal/inspect"
	"almanac/internal/testid"
)

// stepLog is the synthetic log of a job with one step.
func stepLog(lines ...string) string {
	var log strings.Builder
	for _, line := range append([]string{"##[group]Run pytest", "##[endgroup]"}, lines...) {
		log.WriteString("2026-11-15T03:17:00.0000000Z " + line + "\n")
	}
	return log.String()
}

// pytestLog has so many failed tests, numbered from 0.
func pytestLog(failures int) string {
	lines := []string{"=========== short test summary info ==========="}
	for i := range failures {
		lines = append(lines, fmt.Sprintf("FAILED tests/test_a.py::test_%d - assert 1 == 2", i))
	}
	return stepLog(append(lines, "##[error]Process completed with exit code 1.")...)
}

func TestALogReadsTheSameHoweverItWasSaved(t *testing.T) {
	var zipped bytes.Buffer
	zipper := gzip.NewWriter(&zipped)
	_, err := zipper.Write([]byte(pytestLog(1)))
	cmdtest.Must(t, err)
	cmdtest.Must(t, zipper.Close())
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(pytestLog(1))
	cmdtest.Must(t, err)

	for name, content := range map[string]string{"plain": pytestLog(1), "gzip": zipped.String(), "UTF-16": wide} {
		t.Run(name, func(t *testing.T) {
			s := cmdtest.NewSandbox(t, nil)
			s.Write("job.log", content)
			readings, err := inspect.Path("job.log", s.WS.Config)
			cmdtest.Must(t, err)
			cmdtest.Equal(t, "the format", readings[0].Format, "log")
			cmdtest.Equal(t, "the failed tests", readings[0].FailedTests, []testid.ID{"tests.test_a::test_0"})
		})
	}
}

func TestWhatPeopleReadOfALog(t *testing.T) {
	s := cmdtest.NewSandbox(t, nil)
	s.Write("green.log", stepLog("3 passed in 0.01s"))
	s.Write("red.log", pytestLog(23))
	cmdtest.Must(t, inspect.Run(s.WS.Console, s.WS.Config, []string{"green.log", "red.log"}, false))
	cmdtest.Contains(t, s.Stdout(),
		"green.log: log, passed: it shows no failure\n",
		"\n  failed tests.test_a::test_0: assert 1 == 2\n",
		"\n  failed and 3 more\n")
}
