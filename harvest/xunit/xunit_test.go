package xunit

import (
	"errors"
	"strings"
	"testing"

	"almanac/data"
	"almanac/harvest/testreport"
	rt "almanac/harvest/testreport/reporttest"
)

// The examples are synthetic.
const outcomes = `<assemblies><assembly name="D:\a\shop\Shop.Tests.dll" total="5">
<errors>
  <error type="test-class-cleanup" name="Shop.Cart"><failure><message>still locked</message></failure></error>
  <error type="fatal"><failure><message>out of memory</message></failure></error>
</errors>
<collection name="Test collection for Shop.Cart">
  <test name="Shop.Cart.Adds(item: \&quot;tea\&quot;)" type="Shop.Cart" time="0.25" result="Pass"/>
  <test name="Shop.Cart.Quotes(item: &quot;\&quot;&quot;)" type="Shop.Cart" result="Pass"/>
  <test name="sums a basket" type="Shop.Cart" method="Sums" result="Fail">
    <output>noise</output>
    <failure><message><![CDATA[Assert.Equal() Failure]]></message><stack-trace>at Sums</stack-trace></failure>
  </test>
  <test name="Shop.Cart.Waits" type="Shop.Cart" result="Skip"><reason>later</reason></test>
  <test name="Shop.Cart.Explicit" type="Shop.Cart" result="NotRun"/>
</collection>
</assembly></assemblies>`

var examples = []rt.Example{
	{Name: "each outcome", Text: outcomes, Want: rt.Want{
		Tests: []rt.Test{
			rt.Passed(`Shop.Cart::Adds(item: "tea")`),
			rt.Passed(`Shop.Cart::Quotes(item: "\"")`),
			{ID: "Shop.Cart::sums a basket", Outcome: data.TestFailed, Message: "Assert.Equal() Failure"},
			rt.Skipped("Shop.Cart::Waits"),
			rt.Skipped("Shop.Cart::Explicit"),
		},
		Problems: []rt.Problem{
			{Where: "Shop.Cart", Message: "still locked"},
			{Where: "Shop.Tests.dll", Message: "out of memory"},
		},
	}},
	{Name: "an assembly without tests", Text: `<assemblies><assembly total="0"/></assemblies>`},
	{
		Name: "cut off",
		Text: `<assemblies><assembly><test name="Adds" result="Pass"/><test name="Sums">`,
		Want: rt.Want{Tests: []rt.Test{rt.Passed("Adds")}, Incomplete: true},
	},
}

func TestParse(t *testing.T) { rt.Run(t, Parse, examples) }

func FuzzParse(f *testing.F) { rt.Fuzz(f, Parse, examples) }

func TestAnotherProgramsListOfAssembliesIsNoReport(t *testing.T) {
	_, err := Parse(strings.NewReader(`<assemblies><assembly name="Shop.dll"/></assemblies>`))
	if !errors.Is(err, testreport.ErrNotReport) {
		t.Errorf("got %v", err)
	}
}
