package trx

import (
	"strings"
	"testing"

	"almanac/data"
	rt "almanac/harvest/testreport/reporttest"
)

// The examples are synthetic.
const dataRows = `<TestRun xmlns="http://microsoft.com/schemas/VisualStudio/TeamTest/2010">
<Results>
  <UnitTestResult testId="1" testName="Shop.Cart.Adds" outcome="Passed" duration="00:01:02.5"/>
  <UnitTestResult testId="2" testName="Rows" outcome="Failed"><InnerResults>
    <UnitTestResult testId="2" testName="Rows (0)" outcome="Timeout">
      <Output><ErrorInfo><Message>too slow</Message><StackTrace>at Rows</StackTrace></ErrorInfo></Output>
    </UnitTestResult>
    <UnitTestResult testId="2" testName="Rows (1)" outcome="NotExecuted"/>
  </InnerResults></UnitTestResult>
</Results>
<TestDefinitions><UnitTest id="1"><TestMethod className="Shop.Cart, Shop.Tests"/></UnitTest></TestDefinitions>
<ResultSummary><RunInfos>
  <RunInfo outcome="Error"><Text>Rows (0) [FAIL]</Text></RunInfo>
  <RunInfo outcome="Warning"><Text>no tests in Other.dll</Text></RunInfo>
  <RunInfo outcome="Error"><Text>The test host crashed</Text></RunInfo>
</RunInfos></ResultSummary>
</TestRun>`

var examples = []rt.Example{
	{Name: "data rows and errors of the run", Text: dataRows, Want: rt.Want{
		Tests: []rt.Test{
			rt.Passed("Shop.Cart::Adds"),
			{ID: "Rows (0)", Outcome: data.TestFailed, Message: "too slow"},
			rt.Skipped("Rows (1)"),
		},
		Problems:     []rt.Problem{{Message: "The test host crashed"}},
		HidesRetries: "trx",
	}},
	{
		Name: "cut off before the classes",
		Text: `<TestRun><UnitTestResult testName="Adds" outcome="Passed"/><UnitTestResult testName="Sums">`,
		Want: rt.Want{Tests: []rt.Test{rt.Passed("Adds")}, HidesRetries: "trx", Incomplete: true},
	},
}

func TestParse(t *testing.T) { rt.Run(t, Parse, examples) }

func FuzzParse(f *testing.F) { rt.Fuzz(f, Parse, examples) }

func TestDurations(t *testing.T) {
	report, err := Parse(strings.NewReader(dataRows))
	if err != nil {
		t.Fatal(err)
	}
	timed := report.Cases[0].DurationMS
	untimed := report.Cases[1].DurationMS
	if timed != 62_500 || untimed != data.NoDuration {
		t.Errorf("got %d and %d ms, want 62500 and none", timed, untimed)
	}
}
