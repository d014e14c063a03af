package artifact

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"github.com/klauspost/compress/zip"

	"almanac/data"
	"almanac/harvest/junit"
	"almanac/harvest/testreport"
)

func TestWhatCannotBeUsedIsRefusedWithItsReason(t *testing.T) {
	var crowded bytes.Buffer
	archive := zip.NewWriter(&crowded)
	for i := range MaxEntries + 1 {
		if _, err := archive.CreateRaw(&zip.FileHeader{Name: fmt.Sprint(i)}); err != nil {
			t.Fatal(err)
		}
	}
	if err := archive.Close(); err != nil {
		t.Fatal(err)
	}
	whole := zipOf("r.xml", suite("s", strings.Repeat(pass, 500)))
	for want, content := range map[string]string{
		"corrupt or cut off":        whole[:len(whole)/2],
		"r.xml: ":                   whole[:45] + "\xff\xff\xff\xff" + whole[49:],
		"nested more than 3 deep":   zipOf("a.zip", zipOf("b.zip", zipOf("c.zip", whole))),
		"more than 200000 entries":  crowded.String(),
		"nested more than 256 deep": strings.Repeat("<testsuite>", 300),
		"XML is cut off":            `<testsuite name="s`,
		"longer than 128 MiB":       zipOf("r.xml", "<testsuite>"+strings.Repeat("x", testreport.MaxToken+1<<20)),
	} {
		if _, err := Read(&data.Artifact{}, []byte(content), junit.ByProducer); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestRowsKeepEveryMissButOnlySomeText(t *testing.T) {
	var cases strings.Builder
	for i := range 2000 {
		fmt.Fprintf(&cases, `<testcase name="t%d"><failure message="password=hunter22 %s"/></testcase>`, i, strings.Repeat("long ", 500))
	}
	var rows data.Rows
	read(t, zipOf("r.xml", suite("s", cases.String()), "cut.xml", "<testsuite>"+pass)).AddTo(&rows, data.Artifact{ID: 1})
	text := 0
	for _, m := range rows.Misses {
		if text += len(m.Message); strings.Contains(m.Message, "hunter22") {
			t.Fatal("a password was kept")
		}
	}
	if a := rows.Artifacts[0]; a.Failed != 2000 || a.Passed != 1 || len(rows.Misses) != 2000 || rows.Results.Len() != 2001 || text != 250*600 || !strings.HasPrefix(a.Reason, "cut.xml: ") {
		t.Errorf("got %+v, %d misses, %d results and %d bytes of text", a, len(rows.Misses), rows.Results.Len(), text)
	}
}
