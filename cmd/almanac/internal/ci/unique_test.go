package ci_test

import (
	"io"
	"os"
	"path/filepath"
	"testing"

	"almanac/cmd/almanac/internal/ci"
	"almanac/cmd/almanac/internal/cmdtest"
	"almanac/cmd/almanac/internal/demo/sample"
	"almanac/cmd/almanac/internal/fault"
	"almanac/data"
	"almanac/internal/config"
	"almanac/render/actions"
)

const smokeAllowed = `
[[unique.allow]]
jobs = ["a", "b"]
marker = "smoke"
reason = "the fast gate repeats the smoke tests"
issue = 7
`

func uniqueStep(s *cmdtest.Sandbox, jobs ...string) *ci.Unique {
	return &ci.Unique{Config: &s.WS.Config.Unique, Step: s.WS.Step(), Jobs: jobs}
}

func TestUnique(t *testing.T) {
	skipped := sample.Test{ID: "c::x", Outcome: data.TestSkipped}
	for _, c := range []struct {
		name   string
		a      string
		b      string
		config string
		base   string
		fault  string
	}{
		{name: "two lists apart", a: "c::x", b: "c::y"},
		{
			name:  "a list and a report",
			a:     "c::x",
			b:     junit(cmdtest.Passed("c::x")),
			fault: "both select 1 test: c::x",
		},
		{name: "a skipped test is not selected", a: "c::x", b: junit(skipped, cmdtest.Passed("c::y"))},
		{name: "two spellings of a path", a: `t\a.py::x`, b: "./t/a.py::x", fault: "both select 1 test"},
		{name: "an empty job", a: "c::x", b: "", fault: "would prove nothing"},
		{name: "a marker that is allowed", a: "c::x\tquick, smoke", b: "c::x", config: smokeAllowed},
		{name: "an entry that covers nothing", a: "c::x", b: "c::y", config: smokeAllowed, fault: "covers nothing"},
		{name: "the same entry", a: "c::x\tsmoke", b: "c::x", config: smokeAllowed, base: smokeAllowed},
		{
			name:   "a first entry",
			a:      "c::x\tsmoke",
			b:      "c::x",
			config: smokeAllowed,
			base:   "# none",
			fault:  "may only shrink",
		},
		{
			name:   "a raised ceiling",
			a:      "c::x",
			b:      "c::y",
			config: "[unique]\nceiling = 4",
			base:   "[unique]\nceiling = 3",
			fault:  "may only shrink",
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := cmdtest.NewSandbox(t, nil)
			s.Configure(c.config)
			s.Write("a", c.a)
			s.Write("b", c.b)
			step := uniqueStep(s, "a@ubuntu-latest=a", "b@self-hosted,linux=b")
			if c.base != "" {
				step.BaseConfigFile = "base.toml"
				s.Write(step.BaseConfigFile, c.base)
			}
			err := step.Run()
			if c.fault == "" {
				cmdtest.Must(t, err)
				cmdtest.Contains(t, s.Stdout(), "No two of the 2 jobs select the same test")
				return
			}
			cmdtest.FailsAs(t, err, fault.ErrViolated)
			cmdtest.Contains(t, s.Stdout(), c.fault)
		})
	}
}

func TestUniqueMistakes(t *testing.T) {
	s := cmdtest.NewSandbox(t, nil)
	s.Write("cut.xml", `<testsuite><testcase classname="c" name="a"/><testc`)
	cmdtest.FailsAs(t, uniqueStep(s, "a=cut.xml").Run(), fault.ErrUsage, "is not a job")
	cmdtest.FailsAs(t, uniqueStep(s, "a@big-box=cut.xml").Run(), fault.ErrUsage, "names no OS")
	cmdtest.Fails(t, uniqueStep(s, "a@ubuntu-latest=cut.xml").Run(), "job a", "its tests are not all known")
	cmdtest.Fails(t, uniqueStep(s, "a@ubuntu-latest=absent.txt").Run(), "job a", "absent.txt")
}

// The listings are in the forms that each runner prints.
func TestUniqueReadsAListingAsItsReport(t *testing.T) {
	for _, c := range []struct {
		name     string
		listing  string
		reported string
		other    string // a test that the listing does not select
	}{
		{
			name: "pytest",
			listing: "tests/test_a.py::TestB::test_c[a::b-1.5]\n\n=== warnings summary ===\n" +
				"tests/test_a.py::test_d\n\n1/2 tests collected (1 deselected) in 0.01s\n",
			reported: "tests.test_a.TestB::test_c[a::b-1.5]",
			other:    "tests.test_a::test_d",
		},
		{
			name:     "a file",
			listing:  "./tests/test_a.py\r\n",
			reported: "tests.test_a.TestB::test_c",
			other:    "tests.test_ab::test_c",
		},
		{
			name:     "go test",
			listing:  "TestA\nok  \texample.com/m/a\t0.002s\n?   \texample.com/m/c\t[no test files]\n",
			reported: "example.com/m/a::TestA/empty",
			other:    "example.com/m/b::TestA",
		},
		{
			name:     "go test, with spaces at the ends of lines",
			listing:  "TestA  \nok  \texample.com/m/a\t0.002s  \n",
			reported: "example.com/m/a::TestA",
			other:    "example.com/m/b::TestA",
		},
		{
			name:     "nextest",
			listing:  "shop::cart:\n    tests::adds\n    tests::slow (skipped)\n",
			reported: "shop::cart::tests::adds",
			other:    "shop::cart::tests::slow",
		},
		{
			name:     "nextest on one line",
			listing:  "shop::cart tests::adds\n",
			reported: "shop::cart::tests::adds",
			other:    "shop::tests::adds",
		},
		{
			name:     "nextest, verbose",
			listing:  "shop adds [bin: /a] [cwd: /b]\nshop slow [bin: /a] [cwd: /b] (skipped)\n",
			reported: "shop::adds",
			other:    "shop::slow",
		},
		{
			name:     "a Java file",
			listing:  "src/test/java/shop/CartTest.java",
			reported: "shop.CartTest::adds",
			other:    "shop.Cart::adds",
		},
		{
			name:     "cargo test",
			listing:  "tests::adds: test\n\n1 test, 0 benchmarks\n",
			reported: "shop::tests::adds",
			other:    "shop::adds",
		},
		{
			name:     "dotnet test",
			listing:  "The following Tests are available:\n    Shop.CartTests.Adds\n",
			reported: "Shop.CartTests::Adds",
			other:    "Shop.CartTests::AddsTwo",
		},
		{
			name:     "surefire",
			listing:  "shop.CartTest#adds",
			reported: "shop.CartTest::adds",
			other:    "shop.CartTest::adds two",
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := cmdtest.NewSandbox(t, nil)
			s.Write("list", c.listing)
			s.Write("same", junit(cmdtest.Passed(c.reported)))
			s.Write("other", junit(cmdtest.Passed(c.other)))
			cmdtest.FailsAs(t, uniqueStep(s, "a@linux=list", "b@linux=same").Run(), fault.ErrViolated)
			cmdtest.Contains(t, s.Stdout(), "both select 1 test")
			cmdtest.FailsAs(t, uniqueStep(s, "a@linux=list", "b@linux=list").Run(), fault.ErrViolated)
			cmdtest.Contains(t, s.Stdout(), "both select 1 test")
			cmdtest.Must(t, uniqueStep(s, "a@linux=list", "b@linux=other").Run())
		})
	}
}

func TestUniqueTakesNoWordsForATest(t *testing.T) {
	s := cmdtest.NewSandbox(t, nil)
	s.Write("a", "c::x")
	for _, listing := range []string{
		"\nno tests collected (2 deselected) in 0.01s\n",
		"0 tests, 0 benchmarks\n",
		"ok  \texample.com/m/a\t0.002s\n",
		"No tests found, exiting with code 1\n",
		"shop:\n    (no tests)\n",
	} {
		s.Write("b", listing)
		cmdtest.FailsAs(t, uniqueStep(s, "a@linux=a", "b@linux=b").Run(), fault.ErrViolated)
		cmdtest.Contains(t, s.Stdout(), "b selects no test")
	}
	for listing, want := range map[string]string{
		"t/a.py::x\nERROR t/b.py\n1 test collected, 1 error in 0.05s\n": "not all known",
		"TestA\nok  \tm/a\t0.002s\nFAIL\tm/b [build failed]\n":          "not all known",
		"<Dir t>\n  <Module test_a.py>\n    <Function test_x>\n":        "has no test ids",
		"tests/test_a.py: 2\n": "has no test ids",
	} {
		s.Write("b", listing)
		cmdtest.Fails(t, uniqueStep(s, "a@linux=a", "b@linux=b").Run(), "job b", want)
	}
}

func TestUniqueComparesListsOfTwoRunners(t *testing.T) {
	s := cmdtest.NewSandbox(t, nil)
	s.Write("nextest", "shop-x tests::adds\n")
	s.Write("cargo", "tests::adds: test\n")
	cmdtest.FailsAs(t, uniqueStep(s, "a@linux=nextest", "b@linux=cargo").Run(), fault.ErrViolated)
	cmdtest.Contains(t, s.Stdout(), "both select 1 test")
}

func TestUniqueCannotCompareFilesWithAReportThatNamesNone(t *testing.T) {
	s := cmdtest.NewSandbox(t, nil)
	s.Write("files", "src/cart.test.ts\n")
	s.Write("report", junit(cmdtest.Passed("Cart::adds")))
	cmdtest.FailsAs(t, uniqueStep(s, "a@linux=files", "b@linux=report").Run(), fault.ErrViolated)
	cmdtest.Contains(t, s.Stdout(), "a lists files, and the reports of b name none")
}

func FuzzUniqueListing(f *testing.F) {
	f.Add("tests/test_a.py::test_x[1]\nshop:\n    adds\nTestA\nok  \tm\t0.1s\n")
	f.Fuzz(func(t *testing.T, listing string) {
		file := filepath.Join(t.TempDir(), "list")
		cmdtest.Must(t, os.WriteFile(file, []byte(listing), 0o600))
		step := ci.Unique{
			Config: &config.Unique{},
			Step:   actions.Step{Out: io.Discard},
			Jobs:   []string{"a@linux=" + file, "b@linux=" + file},
		}
		if step.Run() == nil {
			t.Error("two jobs with the same list passed")
		}
	})
}
