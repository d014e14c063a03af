package inspect_test

import (
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"almanac/cmd/almanac/internal/cmdtest"
	"almanac/cmd/almanac/internal/demo/sample"
	"almanac/cmd/almanac/internal/inspect"
)

var mixedReport = string(sample.JUnit([]sample.Test{
	cmdtest.Passed("c::a"),
	cmdtest.Flaky("c::b", "port in use\nat line 3"),
	cmdtest.Failed("c::c", "want 2"),
}))

const cutReport = `<testsuite><testcase classname="c" name="a"/><testc`

func TestWhatPeopleRead(t *testing.T) {
	const sampleLine = `{"sampled_at": 1, "resources": {"per_node": {"a": {"cpu_measured": 5, "cpu_limit": 10}}}}`
	for _, c := range []struct {
		name    string
		file    string
		content string
		want    []string
	}{
		{
			name:    "a report",
			file:    "junit.xml",
			content: mixedReport,
			want: []string{
				"junit.xml: junit, 3 tests: 1 passed, 1 flaky, 1 failed, 0 skipped; 1 retry\n",
				"\n  flaky  c::b: port in use\n",
				"\n  failed c::c: want 2\n",
			},
		},
		{name: "one that is cut off", file: "cut.xml", content: cutReport, want: []string{"\n  incomplete: "}},
		{
			name: "one that may hide retries",
			file: "jest.xml",
			content: `<testsuites name="jest tests"><testsuite name="a.test.js">
				<testcase classname="t" name="a"/></testsuite></testsuites>`,
			want: []string{"jest reports can show a retried pass as a plain pass"},
		},
		{
			name: "a package that does not build",
			file: "go.json",
			content: `{"Action":"start","Package":"p"}
{"Action":"output","Package":"p","Output":"FAIL\tp [build failed]\n"}
{"Action":"fail","Package":"p"}
`,
			want: []string{"failed outside any test, in p"},
		},
		{
			name:    "a measurement",
			file:    "almanac-measurements.json",
			content: `{"almanac_measurements": 1, "job": "unit", "peak_bytes": 4096}`,
			want:    []string{"measurements, job unit peaked at 4096 bytes"},
		},
		{
			name:    "a headroom series",
			file:    "traces/headroom.jsonl",
			content: sampleLine + "\n{\n",
			want:    []string{"headroom, 1 sample in 2 lines", "cluster-wide p90 0.500"},
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := cmdtest.NewSandbox(t, nil)
			s.Write("found/"+c.file, c.content)
			cmdtest.Must(t, inspect.Run(s.WS.Console, s.WS.Config, []string{"found"}, false))
			cmdtest.Contains(t, s.Stdout(), c.want...)
		})
	}
}

func TestJSONHasOneObjectALine(t *testing.T) {
	type line struct {
		File       string `json:"file"`
		Format     string `json:"format"`
		Tests      int    `json:"tests"`
		Passed     int    `json:"passed"`
		Failed     int    `json:"failed"`
		Flaky      int    `json:"flaky"`
		Retries    int    `json:"retries"`
		Incomplete bool   `json:"incomplete"`
	}
	s := cmdtest.NewSandbox(t, nil)
	s.Write("mixed.xml", mixedReport)
	s.Write("cut.xml", cutReport)
	cmdtest.Must(t, inspect.Run(s.WS.Console, s.WS.Config, []string{"mixed.xml", "cut.xml"}, true))
	var got []line
	for text := range strings.Lines(s.Stdout()) {
		var parsed line
		cmdtest.Must(t, json.Unmarshal([]byte(text), &parsed))
		got = append(got, parsed)
	}
	cmdtest.Equal(t, "the lines", got, []line{
		{File: "mixed.xml", Format: "junit", Tests: 3, Passed: 1, Failed: 1, Flaky: 1, Retries: 1},
		{File: "cut.xml", Format: "junit", Tests: 1, Passed: 1, Incomplete: true},
	})
}

func TestOneBadPathHidesNoOther(t *testing.T) {
	s := cmdtest.NewSandbox(t, nil)
	s.Write("notes.txt", "nothing to read")
	s.Write("some/good.xml", mixedReport)
	s.Write("some/bad.zip", "PK\x03\x04 and no more")
	err := inspect.Run(s.WS.Console, s.WS.Config, []string{"absent.xml", "notes.txt", "some"}, false)
	cmdtest.Fails(t, err, "absent.xml", "notes.txt has no test report", "1 file cannot be read", "bad.zip")
	cmdtest.Contains(t, s.Stdout(), "good.xml: junit, 3 tests")
}
