package artifact_test

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"

	"almanac/data"
	"almanac/harvest/artifact"
	"almanac/harvest/junit"
	"almanac/harvest/testreport"
)

// repetitive is a file with a part that is repeated. The part may have a place for its number.
type repetitive struct {
	start, part, end string
	times            int
}

func (f repetitive) read(t *testing.T) (*artifact.Contents, error) {
	t.Helper()
	var content bytes.Buffer
	archive := zip.NewWriter(&content)
	w, err := archive.CreateHeader(&zip.FileHeader{Name: "report", Method: zip.Store})
	if err != nil {
		t.Fatal(err)
	}
	_, _ = io.WriteString(w, f.start)
	before, after, numbered := strings.Cut(f.part, "%d")
	for i := range f.times {
		_, _ = io.WriteString(w, before)
		if numbered {
			_, _ = fmt.Fprint(w, i, after)
		}
	}
	_, _ = io.WriteString(w, f.end)
	if err := archive.Close(); err != nil {
		t.Fatal(err)
	}
	return artifact.Read(&data.Artifact{}, content.Bytes(), junit.ByProducer)
}

func TestWhatWouldFillTheMemoryIsRefused(t *testing.T) {
	long := strings.Repeat(" x", 30_000)
	enough := testreport.MaxHeld/len(long) + 100
	const goEvent = `{"Action":"run","Package":"p","Test":"T"}` + "\n"
	for name, file := range map[string]repetitive{
		"Go tests that never end": {
			start: goEvent,
			part:  `{"Package":"p","Test":"T%d` + long + `"}` + "\n",
			times: enough,
		},
		"a Go event of many values": {
			start: goEvent + `{"Output":[`,
			part:  "0,",
			end:   "0]}",
			times: testreport.MaxValues,
		},
		"TRX classes": {
			start: "<TestRun>",
			part:  `<UnitTest id="%d"><TestMethod className="` + long + `"/></UnitTest>`,
			times: enough,
		},
		"JUnit suites": {
			start: "<testsuites>",
			part:  `<testsuite name="%d` + long + `"><testcase name="t"/></testsuite>`,
			times: enough,
		},
	} {
		if _, err := file.read(t); !errors.Is(err, testreport.ErrLimit) {
			t.Errorf("%s: got %v, want a refusal", name, err)
		}
	}
}

func TestEndlessTriesAreOneFlakyTest(t *testing.T) {
	file := repetitive{
		start: `{"results":{"tests":[{"name":"t","status":"passed","retryAttempts":[`,
		part:  `{"status":"failed"},`,
		end:   `{}]}]}}`,
		times: 50_000,
	}
	contents, err := file.read(t)
	if err != nil {
		t.Fatal(err)
	}
	if got := contents.Reports[0].Cases[0]; got.Outcome != data.TestFlaky || got.Retries != 1000 {
		t.Errorf("got %+v, want a flaky test with the 1000 retries that are kept", got)
	}
}

func TestAForkMayFailOnlySoManyTests(t *testing.T) {
	for times, refused := range map[int]bool{10_000: false, 10_001: true} {
		file := repetitive{
			start: "<testsuite>",
			part:  `<testcase name="t%d"><failure/></testcase>`,
			end:   "</testsuite>",
			times: times,
		}
		contents, err := file.read(t)
		if err != nil {
			t.Fatal(err)
		}
		if err := artifact.ForkMisses.Check(contents); errors.Is(err, testreport.ErrLimit) != refused {
			t.Errorf("%d failures: got %v", times, err)
		}
	}
}
