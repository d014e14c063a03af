package artifact

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/zip"
	"golang.org/x/text/encoding/unicode"

	"almanac/data"
	"almanac/harvest/junit"
)

// describe writes each execution as id=outcome, with +retries, and then whatever else was found.
func describe(c *Contents) string {
	var parts []string
	for _, x := range Cases(c.Reports) {
		parts = append(parts, strings.TrimSuffix(fmt.Sprintf("%s=%s+%d", x.ID, x.Outcome, x.Retries), "+0"))
	}
	for _, f := range c.Reports {
		for _, p := range f.Problems {
			parts = append(parts, "problem:"+p.File)
		}
		if f.Incomplete != "" {
			parts = append(parts, "incomplete")
		}
		if f.HidesRetries != "" {
			parts = append(parts, "hides:"+f.HidesRetries)
		}
	}
	return strings.Join(parts, " ")
}

func read(t testing.TB, content string) *Contents {
	t.Helper()
	c, err := Read(&data.Artifact{Name: "report"}, []byte(content), junit.ByProducer)
	if err != nil {
		t.Fatalf("%q: %v", content, err)
	}
	return c
}

const (
	pass = `<testcase name="a"/>`
	fail = `<testcase name="a"><failure/></testcase>`
	skip = `<testcase name="a"><skipped/></testcase>`
)

func suite(name, cases string) string {
	return `<testsuite name="` + name + `">` + cases + `</testsuite>`
}

// events writes a Go test stream from words such as run:TestA, or fail for the package itself.
func events(words string) string {
	var stream strings.Builder
	for word := range strings.FieldsSeq(words) {
		action, test, _ := strings.Cut(word, ":")
		fmt.Fprintf(&stream, "{\"Action\":%q,\"Package\":\"p\",\"Test\":%q}\n", action, test)
	}
	return stream.String()
}

func ctrfOf(tests string) string { return `{"results":{"tool":{"name":"x"},"tests":[` + tests + `]}}` }

const trxSample = `<TestRun xmlns="http://microsoft.com/schemas/VisualStudio/TeamTest/2010"><Results>
<UnitTestResult testId="1" testName="Shop.Cart.Adds" outcome="Passed" duration="00:01:02.5"/>
<UnitTestResult testId="2" testName="Rows" outcome="Failed"><InnerResults>
<UnitTestResult testId="2" testName="Rows (0)" outcome="Timeout"><Output><ErrorInfo><Message>too slow&#x1B;</Message></ErrorInfo></Output></UnitTestResult>
<UnitTestResult testId="2" testName="Rows (1)" outcome="NotExecuted"/></InnerResults></UnitTestResult></Results>
<TestDefinitions><UnitTest id="1"><TestMethod className="Shop.Cart, Shop.Tests"/></UnitTest></TestDefinitions></TestRun>`

var formatCases = map[string]string{
	suite("s", fail+pass):                      "a=flaky+1",
	suite("s", pass+pass):                      "a=passed a=passed",
	suite("s", pass+fail):                      "a=passed a=failed",
	suite("s", fail+fail+skip):                 "a=failed+2",
	suite("s", fail+suite("inner", pass)+pass): "a=flaky+1 a=passed",
	"<testsuites>" + suite("s", fail) + suite("s", pass) + "</testsuites>":                                       "a=failed a=passed",
	suite("s", `<testcase><failure/></testcase><testcase/>`):                                                     "(unnamed)=failed (unnamed)=passed",
	suite("s", fail+`<testcase name="a" file="other.py"/>`):                                                      "a=failed a=passed",
	suite("pytest", pass+pass):                                                                                   "a=flaky+1",
	suite("pytest", pass+pass+fail):                                                                              "a=failed+2",
	suite("pytest", fail+`<testcase name="a"><error message="failed on teardown with x"/></testcase>`):           "a=failed",
	`<testsuites name="jest tests">` + suite("s", fail+pass) + "</testsuites>":                                   "a=failed a=passed hides:jest",
	`<testsuites id="" name="" tests="1">` + suite("s", pass) + "</testsuites>":                                  "a=passed hides:playwright",
	suite("s", `<testcase name="a" classname="a" status="run"/><testcase name="b" status="disabled"/>`):          "a::a=passed b=skipped hides:ctest",
	suite("s", `<testcase classname="c" name="a"><failure/><flakyError/><flakyFailure/></testcase>`):             "c::a=flaky+2",
	suite("s", `<testcase name="a"><rerunFailure/><failure/><failure/></testcase>`):                              "a=failed+1",
	suite("s", `<testcase name="a"><system-out><![CDATA[<failure/>]]></system-out><!-- <error/> --></testcase>`): "a=passed",
	suite("s", `<error message="no database"/>`+pass):                                                            "a=passed problem:s",
	suite("s", `<testcase name='1 &lt; 2 & 3 > 2&#27;'/>`):                                                       "1 < 2 & 3 > 2\ufffd=passed",
	`<testsuite>` + pass + `<testcase name="b"><fail`:                                                            "a=passed incomplete",
	`<testsuite>` + pass + `<testcase name="b"></testsuite>`:                                                     "a=passed incomplete",
	"\ufeff" + suite("s", pass):                                                                                  "a=passed",
	`<?xml version="1.0" encoding="UTF-16"?>` + suite("s", pass):                                                 "a=passed",
	`<?xml version="1.0" encoding="ISO-8859-1"?>` + suite("s", "<testcase name=\"\xe9\"/>"):                      "é=passed",

	events("run:TestA fail:TestA fail run:TestA pass:TestA pass"):                 "p::TestA=flaky+1",
	events("run:TestA fail:TestA run:TestA pass:TestA fail"):                      "p::TestA=failed p::TestA=passed",
	events("run:TestA run:TestA/b fail:TestA/b fail:TestA fail"):                  "p::TestA/b=failed p::TestA=failed",
	`{"Action":"pass","Pack# vet: x` + "\n" + events("run:TestA pass:TestA pass"): "p::TestA=passed incomplete",
	events("run:TestA fail"):                   "p::TestA=failed",
	events("run:TestA run:BenchmarkB pass"):    "p::TestA=passed",
	events("run:TestA pass:TestA fail"):        "p::TestA=passed problem:p",
	events("run:TestA skip:TestA run:TestB"):   "p::TestA=skipped p::TestB=failed incomplete",
	`{"ImportPath":"q","Action":"build-fail"}`: "problem:q",
	strings.Repeat("go: downloading example.org/module v1.0.0\r\n", 1000) + events("run:TestA pass:TestA pass"): "p::TestA=passed",

	ctrfOf(`{"name":"a","status":"passed","flaky":true},{"name":"a","status":"pending"}`):                                "a=flaky+1 a=skipped",
	ctrfOf(`{"name":"a","suite":["x","y"],"status":"passed","retryAttempts":[{"status":"failed"},{"status":"passed"}]}`): "x > y::a=flaky+1",
	ctrfOf(`{"name":"a","status":"failed","retries":2,"duration":"soon"}`):                                               "a=failed+2",
	ctrfOf(`{"name":"a","status":"passed"},{"name":"b","status":"exploded"}`):                                            "a=passed incomplete",
	`{"results":{"tests":[{"name":"a","status":"passed"},{"na`:                                                           "a=passed incomplete",

	trxSample: "Shop.Cart::Adds=passed Rows (0)=failed Rows (1)=skipped hides:trx",

	`<coverage><testsuite/></coverage>`: "",
	`{"results":{"count":3}}`:           "",
}

func TestFormats(t *testing.T) {
	for content, want := range formatCases {
		if got := describe(read(t, content)); got != want {
			t.Errorf("%.200q:\n got %s\nwant %s", content, got, want)
		}
	}
}

func TestCTRFThatBreaksBeforeItsTestsIsUnreadable(t *testing.T) {
	if _, err := Read(&data.Artifact{}, []byte(`{"results":{"summary":{"start":NaN},"tests":[]}}`), junit.ByProducer); err == nil || !strings.Contains(err.Error(), "'N'") {
		t.Errorf("got %v", err)
	}
}

func TestUTF16GivesTheSameAsUTF8(t *testing.T) {
	for _, content := range []string{suite("s", fail+pass), events("run:TestÉ pass:TestÉ pass"), ctrfOf(`{"name":"é","status":"failed"}`), trxSample} {
		wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(content, "\n", "\r\n"))
		if got, want := describe(read(t, wide)), describe(read(t, content)); got != want || got == "" {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestTheSettingForRepeatsOverridesTheProducer(t *testing.T) {
	for repeats, want := range map[junit.Repeats]string{junit.Separate: "a=passed a=failed a=passed", junit.Retries: "a=flaky+2", junit.ByProducer: "a=passed a=flaky+1"} {
		c, err := Read(&data.Artifact{}, []byte(suite("s", pass+fail+pass)), repeats)
		if err != nil || describe(c) != want {
			t.Errorf("%d: got %q and %v, want %q", repeats, describe(c), err, want)
		}
	}
}

func TestDurations(t *testing.T) {
	for text, want := range map[string]int32{"1.5": 1500, "1,234.56": 1234560, "1.234,5": 1234500, "0,25": 250, "0.": 0, "-0.000000": 0, "12ms": 12, "2 s": 2000,
		"": data.NoDuration, "-1": data.NoDuration, "NaN": data.NoDuration, "1e99": data.NoDuration} {
		if got := read(t, suite("s", `<testcase name="a" time="`+text+`"/>`)).Reports[0].Cases[0].DurationMS; got != want {
			t.Errorf("time=%q: got %d, want %d", text, got, want)
		}
	}
	if got := read(t, trxSample).Reports[0].Cases[0].DurationMS; got != 62500 {
		t.Errorf("TRX: got %d", got)
	}
}

func TestTheFirstFailureGivesTheMessage(t *testing.T) {
	for content, want := range map[string]string{
		suite("s", `<testcase name="a"><flakyFailure message="first">trace</flakyFailure><flakyFailure message="second"/></testcase>`):                       "first\ntrace",
		suite("s", `<testcase name="a"><failure message="Failed">=== RUN   a&#xA;    a_test.go:5: 3 left&#xA;--- FAIL: a (0.00s)&#xA;</failure></testcase>`): "a_test.go:5: 3 left",
		suite("s", `<testcase name="a"><failure message="Failed"><![CDATA[a_test.go:3: boom]]></failure></testcase>`+pass):                                   "a_test.go:3: boom",
		events("run:TestA") + `{"Action":"output","Package":"p","Test":"TestA","Output":"=== RUN TestA\n"}` + "\n" +
			`{"Action":"output","Package":"p","Test":"TestA","Output":"    boom\n"}` + "\n" + events("fail:TestA fail"): "boom",
	} {
		if got := read(t, content).Reports[0].Cases[0].Message; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func zipOf(files ...string) string {
	members := map[string][]byte{}
	for i := 0; i < len(files); i += 2 {
		members[files[i]] = []byte(files[i+1])
	}
	return string(zipFiles(members))
}

func TestSeveralFiles(t *testing.T) {
	for name, c := range map[string][2]string{
		"a pass in one file is no retry of another": {zipOf("1.xml", suite("s", fail), "x/../../2.txt", suite("s", pass)), "a=failed a=passed"},
		"two formats of one test count once": {zipOf("r.xml", suite("s", `<testcase classname="p" name="TestA"/>`+pass), "r.json", events("run:TestA fail:TestA fail run:TestA pass:TestA pass")),
			"p::TestA=flaky+1 a=passed"},
		"Bazel's attempts fold": {zipOf("t/test.xml", suite("s", pass), "t/test_attempts/attempt_1.xml", suite("s", fail), "t/test_attempts/attempt_2.xml", suite("s", fail), "u/test.xml", suite("s", pass)),
			"a=flaky+2 a=passed"},
		"a zip inside is read, and a jar is not": {zipOf("in.zip", zipOf("r.xml", suite("s", pass)), "lib.jar", zipOf("r.xml", suite("s", fail))), "a=passed"},
	} {
		if got := describe(read(t, c[0])); got != c[1] {
			t.Errorf("%s: got %q, want %q", name, got, c[1])
		}
	}
}

func zipFiles(files map[string][]byte) []byte {
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		member, _ := archive.Create(name) // writing to memory cannot fail
		_, _ = member.Write(files[name])
	}
	_ = archive.Close()
	return packed.Bytes()
}
