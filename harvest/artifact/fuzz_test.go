package artifact

import (
	"bytes"
	"encoding/xml"
	"errors"
	"io"
	"strings"
	"testing"
	"unicode/utf8"

	"almanac/analyze"
	"almanac/analyze/headroom"
	"almanac/data"
	"almanac/harvest/headroom/records"
	"almanac/harvest/junit"
	"almanac/internal/config"
)

// storable holds for whatever is read: every text is valid, and the counts are those of the rows.
func storable(t *testing.T, content []byte) {
	c, err := Read(&data.Artifact{Name: "file"}, content, junit.ByProducer)
	if err != nil {
		return
	}
	for _, x := range Cases(c.Reports) {
		if x.ID == "" || strings.ContainsAny(string(x.ID), "\n\x00") || !utf8.ValidString(string(x.ID)+x.File+x.Message) || x.Retries < 0 || x.DurationMS < data.NoDuration {
			t.Errorf("bad case %+v", x)
		}
	}
	var rows data.Rows
	c.AddTo(&rows, data.Artifact{})
	if a := rows.Artifacts[0]; a.Executions()+int(a.Skipped) != rows.Results.Len() || !utf8.ValidString(a.Reason) {
		t.Errorf("%d results in %+v", rows.Results.Len(), a)
	}
}

func fuzzFormat(f *testing.F, start string) {
	for content := range formatCases {
		if strings.HasPrefix(content, start) {
			f.Add([]byte(content))
		}
	}
	f.Fuzz(storable)
}

func FuzzJUnit(f *testing.F)  { fuzzFormat(f, "<testsuite") }
func FuzzTRX(f *testing.F)    { fuzzFormat(f, "<TestRun") }
func FuzzGoTest(f *testing.F) { fuzzFormat(f, `{"Action"`) }
func FuzzCTRF(f *testing.F)   { fuzzFormat(f, `{"results"`) }

func FuzzZip(f *testing.F) {
	f.Add([]byte(zipOf("a.zip", zipOf("r.xml", suite("s", fail+pass)), "m.json", `{"almanac_measurements":1}`)))
	f.Fuzz(storable)
}

// FuzzAgainstEncodingXML checks that a well-formed report has as many test cases as the standard parser finds.
func FuzzAgainstEncodingXML(f *testing.F) {
	f.Add(fail + `<testsuite a='>'><testcase name="b"><system-out><![CDATA[<testcase/>]]></system-out></testcase></testsuite><!-- <testcase/> -->`)
	f.Fuzz(func(t *testing.T, body string) {
		document := []byte("<testsuites>" + body + "</testsuites>")
		want, inside := 0, 0
		for tokens := xml.NewDecoder(bytes.NewReader(document)); ; {
			token, err := tokens.Token()
			if errors.Is(err, io.EOF) {
				break
			}
			switch token := token.(type) {
			case nil, xml.Directive, xml.ProcInst: // the standard parser takes more of these than XML has
				return
			case xml.StartElement:
				if inside > 0 || token.Name.Local == "testcase" {
					inside++
				}
			case xml.EndElement:
				if inside--; inside == 0 {
					want++
				}
				inside = max(inside, 0)
			}
		}
		report, err := new(junit.Parser).Parse(bytes.NewReader(document), junit.Separate)
		if err == nil && (len(report.Cases) != want || report.Incomplete != "") {
			t.Errorf("got %d cases (%s), want %d", len(report.Cases), report.Incomplete, want)
		}
	})
}

// FuzzBundle checks that any traces give a summary which can be written.
func FuzzBundle(f *testing.F) {
	f.Add(`{"sampled_at":1,"resources":{"total":{},"per_node":{"a":{"cpu_limit":1e-99,"cpu_measured":NaN,"ram_max":1e99,"ram_available":-1e99}}},"nodes":[{"uuid":"a","is_hypervisor":true}]}`,
		`{"data":{"result":[{"values":[["1","{\"message\":\"instance placement denied\",\"extra\":{\"dimensions\":[{\"exceeded\":true}]}}"]]}]}}`)
	f.Fuzz(func(t *testing.T, series, census string) {
		c := read(t, string(zipFiles(map[string][]byte{"headroom.jsonl": []byte(series), "headroom-census.json": []byte(census), "instance-waits.jsonl": []byte(series)})))
		constants := &config.Default().Headroom
		s := headroom.Measure(c.Traces, 10)
		s.Judge(constants)
		if err := analyze.WriteJSON(io.Discard, []any{s, headroom.MeasureWaits(c.Traces), headroom.JudgeStructure(c.Traces, &constants.Minimum)}, false); err != nil {
			t.Error(err)
		}
	})
}

// FuzzRecords checks that whatever is accepted for import can be judged later.
func FuzzRecords(f *testing.F) {
	series := `{"sampled_at":1,"resources":{"per_node":{"a":{"cpu_committed":3,"cpu_limit":6}}}}`
	var summary bytes.Buffer
	if err := analyze.WriteJSON(&summary, headroom.Measure(read(f, string(zipFiles(map[string][]byte{"headroom.jsonl": []byte(series)}))).Traces, 10), false); err != nil {
		f.Fatal(err)
	}
	f.Add(`{"repo":"a/b","run_id":1,"artifact_id":2,"artifact_name":"x","run_created_at":"2026-09-01T00:00:00Z","summary":` + strings.TrimSpace(summary.String()) + "}")
	f.Fuzz(func(t *testing.T, text string) {
		found, _ := records.Parse(strings.NewReader(text), func(string) error { return nil })
		for _, r := range found {
			if s, err := headroom.ParseSummary(r.Summary); err == nil {
				constants := &config.Default().Headroom
				if s.Judge(constants); len(headroom.Jobs([]*headroom.JobRun{{Summary: s}}, constants)) != 1 {
					t.Error("the record gave no job")
				}
			}
		}
	})
}
