package artifact

import (
	"testing"
	"unicode/utf8"

	"almanac/data"
	"almanac/harvest/testreport/reporttest"
)

// FuzzRead checks that whatever is read can be stored, and that an artifact's counts are those of its rows.
func FuzzRead(f *testing.F) {
	for _, c := range oneTestInEachFormat {
		f.Add(c.content[max(len(c.content)-200, 0):])
	}
	tries := []file{{name: "Retries/k/1/r.xml", content: suite(fail + pass)}, report}
	f.Add(zipOf(file{name: "a.zip", content: zipOf(tries...)}, file{name: "m", content: `{"almanac_measurements":1}`}))
	f.Add(tarOf(tries...))
	f.Add(gzipOf(tarOf(tries...)))
	f.Fuzz(func(t *testing.T, content string) {
		contents, err := tryToRead(content)
		if err != nil {
			return
		}
		for _, c := range Cases(contents.Reports) {
			if !reporttest.IsStorable(c) {
				t.Errorf("bad case %+v", c)
			}
		}
		var rows data.Rows
		contents.AddTo(&rows, data.Artifact{})
		a := rows.Artifacts[0]
		if a.Executions()+int(a.Skipped) != rows.Results.Len() || !utf8.ValidString(a.Reason) {
			t.Errorf("%d results in %+v", rows.Results.Len(), a)
		}
	})
}
