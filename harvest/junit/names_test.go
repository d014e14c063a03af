package junit

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"almanac/harvest/testreport"
)

// randomReport draws on few names, so that they repeat, and many differ only in one attribute.
func randomReport(rng *rand.Rand) string {
	pick := func(choices ...string) string { return choices[rng.IntN(len(choices))] }
	var cases strings.Builder
	for range rng.IntN(12) {
		fmt.Fprintf(&cases, `<testcase classname="%s" name="%s" file="%s">%s</testcase>`,
			pick("", "a", "a::b"),
			pick("", "b", "&#98;", "at 0x7f3a2c1d9e40"),
			pick("", "a.py"),
			pick("", "<failure/>"))
	}
	return inSuite("s", cases.String())
}

func TestEarlierReportsDoNotChangeHowOneIsRead(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	var used Parser
	for range 500 {
		text := randomReport(rng)
		want, err := parse(strings.NewReader(text))
		if err != nil {
			t.Fatal(err)
		}
		got, err := used.Parse(strings.NewReader(text), ByProducer)
		if err != nil {
			t.Fatal(err)
		}
		options := cmp.Options{cmpopts.EquateEmpty(), cmpopts.IgnoreUnexported(testreport.Scope{})}
		if diff := cmp.Diff(want.Cases, got.Cases, options); diff != "" {
			t.Fatalf("%s (-alone +after others):\n%s", text, diff)
		}
		got.Release()
	}
}
