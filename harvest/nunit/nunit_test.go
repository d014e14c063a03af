package nunit

import (
	"strings"
	"testing"

	"almanac/data"
	rt "almanac/harvest/testreport/reporttest"
)

// The examples are synthetic.
const outcomes = `<test-run result="Failed">
<test-suite type="Assembly" name="Shop.dll" result="Failed" site="Child">
  <failure><message>One or more child tests had errors</message></failure>
  <test-suite type="TestFixture" fullname="Shop.Cart(&quot;eur&quot;)" result="Failed" site="Child">
    <failure><message>One or more child tests had errors</message></failure>
    <test-case name="Adds(1.5)" fullname="Shop.Cart(&quot;eur&quot;).Adds(1.5)" classname="Shop.Cart"
      result="Passed" duration="0,250"/>
    <test-case name="Sums" classname="Shop.Cart" result="Failed" label="Error">
      <failure><message><![CDATA[Expected: 5]]></message><stack-trace>at Sums</stack-trace></failure>
      <assertions><assertion result="Failed"><message>Expected: 5</message></assertion></assertions>
    </test-case>
    <test-case name="Warns" classname="Shop.Cart" result="Warning"/>
    <test-case name="Waits" classname="Shop.Cart" result="Skipped"><reason><message>later</message></reason></test-case>
    <test-case name="Guesses" classname="Shop.Cart" result="Inconclusive"/>
  </test-suite>
</test-suite>
</test-run>`

var examples = []rt.Example{
	{Name: "each outcome", Text: outcomes, Want: rt.Want{Tests: []rt.Test{
		rt.Passed(`Shop.Cart("eur")::Adds(1.5)`),
		{ID: "Shop.Cart::Sums", Outcome: data.TestFailed, Message: "Expected: 5"},
		rt.Passed("Shop.Cart::Warns"),
		rt.Skipped("Shop.Cart::Waits"),
		rt.Skipped("Shop.Cart::Guesses"),
	}}},
	{
		Name: "a fixture's failed tear-down, and an assembly that does not load",
		Text: `<test-run><test-suite name="Shop" result="Failed" site="Child">
			<test-suite fullname="Shop.Cart" result="Failed" site="TearDown">
			<failure><message>still locked</message></failure><test-case name="Adds" result="Failed"/>
			</test-suite></test-suite>
			<test-suite name="Gone.dll" result="Failed"><failure><message>not found</message></failure></test-suite>
			</test-run>`,
		Want: rt.Want{
			Tests: []rt.Test{rt.Failed("Adds")},
			Problems: []rt.Problem{
				{Where: "Shop.Cart", Message: "still locked"},
				{Where: "Gone.dll", Message: "not found"},
			},
		},
	},
	{
		Name: "data rows that print alike are two tests",
		Text: `<test-run><test-suite><test-case name="Adds(Item)" result="Failed"/>` +
			`<test-case name="Adds(Item)" result="Passed"/></test-suite></test-run>`,
		Want: rt.Want{Tests: []rt.Test{rt.Failed("Adds(Item)"), rt.Passed("Adds(Item) [no. 2]")}},
	},
	{
		Name: "the Retry attribute",
		Text: `<test-run><test-case name="Adds" result="Passed">` +
			`<properties><property name="Retry" value="3"/></properties></test-case></test-run>`,
		Want: rt.Want{Tests: []rt.Test{rt.Passed("Adds")}, HidesRetries: "nunit"},
	},
	{
		Name: "cut off",
		Text: `<test-run><test-suite><test-case name="Adds" result="Passed"/><test-case name="Sums">`,
		Want: rt.Want{Tests: []rt.Test{rt.Passed("Adds")}, Incomplete: true},
	},
}

func TestParse(t *testing.T) { rt.Run(t, Parse, examples) }

func FuzzParse(f *testing.F) { rt.Fuzz(f, Parse, examples) }

func TestADurationAndAMessageAreReadOnce(t *testing.T) {
	report, err := Parse(strings.NewReader(outcomes))
	if err != nil {
		t.Fatal(err)
	}
	if got := report.Cases[0].DurationMS; got != 250 {
		t.Errorf("got %d ms, want 250", got)
	}
	if got := report.Cases[1].Message; got != "Expected: 5\nat Sums" {
		t.Errorf("got the message %q", got)
	}
}
