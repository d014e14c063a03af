package artifact

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"almanac/data"
	"almanac/harvest/testreport"
	"almanac/internal/testid"
)

const goStream = `{"Action":"pass","Package":"p","Test":"TestÉ"}` + "\n" + `{"Action":"pass","Package":"p"}` + "\n"

// oneTestInEachFormat has reports whose one test has a name that is not ASCII.
var oneTestInEachFormat = []struct {
	format  string
	content string
	id      testid.ID
}{
	{format: testreport.JUnit, content: suite(`<testcase name="é"/>`), id: "é"},
	{format: testreport.GoTest, content: goStream, id: "p::TestÉ"},
	{
		format:  testreport.GoTest,
		content: strings.Repeat("go: downloading example.org/module v1.0.0\n", 1000) + goStream,
		id:      "p::TestÉ",
	},
	{format: testreport.CTRF, content: `{"results":{"tests":[{"name":"é","status":"passed"}]}}`, id: "é"},
	{format: testreport.TRX, content: `<TestRun><UnitTestResult testName="é" outcome="Passed"/></TestRun>`, id: "é"},
	{format: testreport.NUnit, content: `<test-run><test-case name="é" result="Passed"/></test-run>`, id: "é"},
	{format: testreport.XUnit, content: `<assemblies><test name="é" result="Pass"/></assemblies>`, id: "é"},
}

func TestAFormatIsKnownByItsContentInUTF8AndUTF16(t *testing.T) {
	for _, c := range oneTestInEachFormat {
		encoder := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder()
		wide, err := encoder.String(strings.ReplaceAll(c.content, "\n", "\r\n"))
		must(err)
		for _, content := range []string{c.content, "\ufeff" + c.content, wide} {
			reports := read(t, content).Reports
			if len(reports) != 1 || reports[0].Format != c.format || reports[0].Cases[0].ID != c.id {
				t.Errorf("%.60q is not read as %s with the test %s", content, c.format, c.id)
			}
		}
	}
}

func TestADeclaredCharsetIsHonouredUnlessItCannotBeRight(t *testing.T) {
	cases := []struct{ charset, name string }{
		{charset: "ISO-8859-1", name: "\xe9"},
		{charset: "UTF-16", name: "é"},
		{charset: "no-such-charset", name: "é"},
	}
	for _, c := range cases {
		content := `<?xml version="1.0" encoding="` + c.charset + `"?>` + suite(`<testcase name="`+c.name+`"/>`)
		if got := read(t, content).Reports[0].Cases[0].ID; got != "é" {
			t.Errorf("%s: got %q", c.charset, got)
		}
	}
}

func TestOtherFilesArePassedOver(t *testing.T) {
	for _, content := range []string{
		"",
		"plain text",
		`<coverage><testsuite/></coverage>`,
		`<assemblies><assembly name="Shop.dll"/></assemblies>`,
		`{"results":{"count":3}}`,
	} {
		if contents := read(t, content); !contents.Empty() || len(contents.Damage) > 0 {
			t.Errorf("%q gave %+v", content, contents)
		}
	}
}

func TestMeasurementsGetTheArtifactsIDs(t *testing.T) {
	contents, err := Read(&data.Artifact{RunID: 7, ID: 8}, []byte(`{"almanac_measurements":1,"job":"a\nb"}`), 0)
	if err != nil {
		t.Fatal(err)
	}
	m := contents.Measurements[0]
	if m.RunID != 7 || m.ArtifactID != 8 || m.Job != "a b" {
		t.Errorf("got %+v", m)
	}
	if _, err := tryToRead(
		`{"almanac_measurements":1,`,
	); err == nil ||
		!strings.Contains(err.Error(), "bad measurements") {
		t.Errorf("a file that is cut off gave %v", err)
	}
}

func TestABundleGivesItsTracesAndReportsAndNoLogs(t *testing.T) {
	rows := rowsOf(t, zipOf(file{name: "bundle.zip", content: zipOf(
		file{name: "bundle/traces/headroom-label", content: "slim-tier\n"},
		file{name: "bundle/old/traces/headroom-label", content: "other\n"},
		file{name: "bundle/logs/go.log", content: goStream},
		file{name: "bundle/results/r.xml", content: suite(fail)},
	)}))
	type outcome struct {
		Label, Reason  string
		Passed, Failed int32
	}
	a := rows.Artifacts[0]
	got := outcome{Label: rows.Bundles[0].Label, Reason: a.Reason, Passed: a.Passed, Failed: a.Failed}
	want := outcome{
		Label:  "slim-tier",
		Reason: "bundle.zip/bundle/old/traces/headroom-label: only the first file of this name was read",
		Failed: 1,
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}
