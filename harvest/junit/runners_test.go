package junit

import (
	"testing"

	"almanac/data"
	rt "almanac/harvest/testreport/reporttest"
)

// captured has the output of real runners. testdata/README.md says which made each file.
var captured = []rt.Example{
	{Name: "pytest with reruns", File: "pytest.xml", Want: rt.Want{Tests: []rt.Test{
		{ID: "tests.test_moon", Outcome: data.TestFailed, Message: "collection failure", IsProblem: true},
		rt.Passed("tests.test_tide::test_reads_metres"),
		{ID: "tests.test_tide::test_gauge_settles", Outcome: data.TestFlaky, Retries: 1},
		{
			ID:      "tests.test_tide::test_never_dry",
			Outcome: data.TestFailed,
			Retries: 2,
			Message: "AssertionError: the dock is dry",
		},
		rt.Skipped("tests.test_tide::test_spring_tide"),
		rt.Passed("tests.test_tide::test_floats[<test_tide.Buoy object at 0x…>]"),
		rt.Passed("tests.test_tide::test_floats[<test_tide.Buoy object at 0x…>] [no. 2]"),
		rt.Passed("tests.test_tide::test_loads[<tmp>/table.csv]"),
	}}},
	{Name: "Playwright with two projects", File: "playwright.xml", Want: rt.Want{
		HidesRetries: "playwright",
		Tests: []rt.Test{
			rt.Passed("locks/gate.spec.js::gate › opens [in chromium]"),
			{ID: "locks/gate.spec.js::gate › closes [in chromium]", Outcome: data.TestFlaky, Retries: 1},
			{ID: "locks/gate.spec.js::gate › opens [in webkit]", Outcome: data.TestFailed, Retries: 1},
			{ID: "locks/gate.spec.js::gate › closes [in webkit]", Outcome: data.TestFlaky, Retries: 1},
		},
	}},
	{Name: "Node 20, which gives every test one class", File: "node20.xml", Want: rt.Want{Tests: []rt.Test{
		rt.Failed("test::rejects an empty table [in parseTide]"),
		rt.Passed("test::reads metres"),
		rt.Passed("test::rejects an empty table [in parseMoon]"),
		rt.Skipped("test::reads phases"),
		{ID: "test::loads", Outcome: data.TestFailed, Message: "no table"},
		rt.Passed("test::loads [no. 2]"),
		rt.Skipped("test::predicts"),
		rt.Failed("test::/src/harbour/c.test.js"),
	}}},
	{Name: "Node 26, which names suites and files", File: "node26.xml", Want: rt.Want{Tests: []rt.Test{
		rt.Failed("parseTide::rejects an empty table"),
		rt.Passed("parseTide::reads metres"),
		rt.Passed("parseMoon::rejects an empty table"),
		rt.Skipped("parseMoon::reads phases"),
		rt.Failed("test::loads [in a.test.js]"),
		rt.Passed("test::loads [in b.test.js]"),
		rt.Skipped("test::predicts"),
		rt.Failed("test::c.test.js"),
	}}},
	{Name: "Jest", File: "jest.xml", Want: rt.Want{HidesRetries: "jest", Tests: []rt.Test{
		rt.Failed("fare is even::fare is even"),
		rt.Passed("fare is even::fare is even [no. 2]"),
		rt.Passed("fare settles::fare settles"),
		rt.Skipped("fare refunds::fare refunds"),
		{ID: "Test suite failed to run::broken.test.js", Outcome: data.TestFailed, IsProblem: true},
		{ID: "Test suite failed to run::broken.test.js", Outcome: data.TestFailed, IsProblem: true},
	}}},
	{Name: "Vitest", File: "vitest.xml", Want: rt.Want{HidesRetries: "vitest", Tests: []rt.Test{
		{ID: "broken.test.mjs::broken.test.mjs", Outcome: data.TestFailed, Message: "cannot start", IsProblem: true},
		rt.Failed("fare.test.mjs::fare > is even"),
		rt.Passed("fare.test.mjs::fare > is even [no. 2]"),
		rt.Passed("fare.test.mjs::fare > settles"),
	}}},
	{Name: "Mocha with failed hooks", File: "mocha.xml", Want: rt.Want{HidesRetries: "mocha", Tests: []rt.Test{
		{
			ID:        `"before each" hook for "opens a day"::Ledger "before each" hook for "opens a day"`,
			Outcome:   data.TestFailed,
			IsProblem: true,
		},
		rt.Passed("rounds::Tariff rounds"),
		{
			ID:        `"after all" hook: tidy for "rounds"::Tariff "after all" hook: tidy for "rounds"`,
			Outcome:   data.TestFailed,
			IsProblem: true,
		},
	}}},
	{Name: "Ginkgo with FlakeAttempts", File: "ginkgo.xml", Want: rt.Want{Tests: []rt.Test{
		rt.Passed("Sluice Suite::[It] Sluice opens"),
		{
			ID:      "Sluice Suite::[It] Sluice drains",
			Outcome: data.TestFlaky,
			Retries: 2,
			Message: "the level is still high",
		},
		{ID: "Sluice Suite::[It] Sluice seals", Outcome: data.TestFailed, Retries: 1, Message: "it leaks"},
		rt.Passed("Sluice Suite::[It] Sluice holds"),
		rt.Skipped("Sluice Suite::[It] Sluice freezes"),
	}}},
	{Name: "gotestsum with reruns", File: "gotestsum.xml", Want: rt.Want{Tests: []rt.Test{
		{
			ID:      "example.org/harbour/tide::TestSettles",
			Outcome: data.TestFlaky,
			Retries: 1,
			Message: "tide_test.go:16: the gauge still moves",
		},
		{ID: "example.org/harbour/tide::TestNeverDry", Outcome: data.TestFailed, Retries: 1},
		rt.Skipped("example.org/harbour/tide::TestSpring"),
		rt.Passed("example.org/harbour/tide::TestReads/0x…"),
		rt.Passed("example.org/harbour/tide::TestReads/<tmp>/001"),
		rt.Passed("example.org/harbour/tide::TestReads"),
	}}},
	{Name: "gotestsum with a failed build", File: "gotestsum-build-failure.xml", Want: rt.Want{Tests: []rt.Test{
		{ID: "TestMain", Outcome: data.TestFailed, IsProblem: true},
	}}},
	{Name: "RSpec", File: "rspec.xml", Want: rt.Want{Tests: []rt.Test{
		rt.Passed("spec.channel_spec::Channel is expected to equal #<Buoy:0x…>"),
		rt.Failed("spec.channel_spec::Channel masks 0x1F"),
	}}},
	{Name: "TestNG with a retry and data rows", File: "testng.xml", Want: rt.Want{
		HidesRetries: "testng",
		Tests: []rt.Test{
			rt.Passed("quay.CraneTest::lifts"),
			{ID: "quay.CraneTest::swings", Outcome: data.TestFlaky, Retries: 1},
			rt.Failed("quay.CraneTest::weighs"),
			rt.Passed("quay.CraneTest::weighs"),
			rt.Skipped("quay.CraneTest::worksInGale"),
		},
	}},
	{Name: "TestNG's report of one class", File: "testng-junitreports.xml", Want: rt.Want{
		HidesRetries: "testng",
		Tests: []rt.Test{
			rt.Passed("quay.CraneTest::swings"),
			rt.Skipped("quay.CraneTest::worksInGale"),
			rt.Failed("quay.CraneTest::swings"),
			rt.Passed("quay.CraneTest::lifts"),
			rt.Passed("quay.CraneTest::weighs"),
			rt.Failed("quay.CraneTest::weighs"),
		},
	}},
}

func TestTheOutputOfRealRunners(t *testing.T) {
	rt.Run(t, parse, captured)
}
