package gotest

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"almanac/data"
	"almanac/harvest/testreport"
	rt "almanac/harvest/testreport/reporttest"
)

// events writes the stream of a package "p" from words such as run:TestA, or fail for the package itself.
func events(words string) string {
	var stream strings.Builder
	for word := range strings.FieldsSeq(words) {
		action, test, _ := strings.Cut(word, ":")
		fmt.Fprintf(&stream, "{\"Action\":%q,\"Package\":\"p\",\"Test\":%q}\n", action, test)
	}
	return stream.String()
}

var examples = []rt.Example{
	{Name: "gotestsum with reruns", File: "rerun-fails.jsonl", Want: rt.Want{Tests: []rt.Test{
		rt.Passed("example.org/harbour/tide::TestReads/0x…"),
		rt.Passed("example.org/harbour/tide::TestReads/<tmp>/001"),
		rt.Passed("example.org/harbour/tide::TestReads"),
		{
			ID:      "example.org/harbour/tide::TestSettles",
			Outcome: data.TestFlaky,
			Retries: 1,
			Message: "tide_test.go:16: the gauge still moves",
		},
		{ID: "example.org/harbour/tide::TestNeverDry", Outcome: data.TestFailed, Retries: 1},
		rt.Skipped("example.org/harbour/tide::TestSpring"),
	}}},
	{Name: "a package that does not build", File: "build-failure.jsonl", Want: rt.Want{Problems: []rt.Problem{
		{
			Where:   "example.org/harbour/broken",
			Message: "# example.org/harbour/broken [example.org/harbour/broken.test]",
		},
	}}},
	{
		Name: "a failed build that no package claims",
		Text: `{"ImportPath":"q","Action":"build-fail"}`,
		Want: rt.Want{Problems: []rt.Problem{{Where: "q", Message: "[build failed]"}}},
	},
	{
		Name: "a repeat within a round comes from -count",
		Text: events("run:TestA fail:TestA run:TestA pass:TestA fail"),
		Want: rt.Want{Tests: []rt.Test{rt.Failed("p::TestA"), rt.Passed("p::TestA")}},
	},
	{
		Name: "a subtest and its parent both count",
		Text: events("run:TestA run:TestA/b fail:TestA/b fail:TestA fail"),
		Want: rt.Want{Tests: []rt.Test{rt.Failed("p::TestA/b"), rt.Failed("p::TestA")}},
	},
	{
		Name: "subtests that differ only in an address stay two",
		Text: events("run:TestA/0xc000012000 run:TestA/0xc000012040 pass:TestA/0xc000012000 fail"),
		Want: rt.Want{Tests: []rt.Test{rt.Passed("p::TestA/0x…"), rt.Failed("p::TestA/0x… [no. 2]")}},
	},
	{
		Name: "a test with no end passes with its package, and a benchmark is no test",
		Text: events("run:TestA run:BenchmarkB pass"),
		Want: rt.Want{Tests: []rt.Test{rt.Passed("p::TestA")}},
	},
	{
		Name: "a package that fails after its tests passed",
		Text: events("run:TestA pass:TestA fail"),
		Want: rt.Want{Tests: []rt.Test{rt.Passed("p::TestA")}, Problems: []rt.Problem{{Where: "p"}}},
	},
	{
		Name: "other output in the middle of an event",
		Text: `{"Action":"pass","Pack# vet: x` + "\n" + events("run:TestA pass:TestA pass"),
		Want: rt.Want{Tests: []rt.Test{rt.Passed("p::TestA")}, Incomplete: true},
	},
	{
		Name: "a stream that is cut off",
		Text: events("run:TestA skip:TestA run:TestB"),
		Want: rt.Want{Tests: []rt.Test{rt.Skipped("p::TestA"), rt.Failed("p::TestB")}, Incomplete: true},
	},
}

func TestParse(t *testing.T) { rt.Run(t, Parse, examples) }

func FuzzParse(f *testing.F) { rt.Fuzz(f, Parse, examples) }

func TestTextWithoutEventsIsNoReport(t *testing.T) {
	_, err := Parse(strings.NewReader("go: downloading example.org/module v1.0.0\n{}\n"))
	if !errors.Is(err, testreport.ErrNotReport) {
		t.Errorf("got %v", err)
	}
}
