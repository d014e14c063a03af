package joblog_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"almanac/data"
	"almanac/harvest/artifact"
	"almanac/harvest/junit"
	"almanac/internal/joblog"
	"almanac/internal/testid"
)

var update = flag.Bool("update", false, "rewrite the golden file")

const (
	stamp  = "2026-11-02T10:00:00.1234567Z "
	exited = "##[error]Process completed with exit code 1."
)

// step is what the runner writes for a step that runs a script, without timestamps.
func step(script string, output ...string) string {
	first, _, _ := strings.Cut(script, "\n")
	lines := []string{"##[group]Run " + first}
	for line := range strings.SplitSeq(script, "\n") {
		lines = append(lines, "\x1b[36;1m"+line+"\x1b[0m")
	}
	lines = append(lines, "shell: /usr/bin/bash -e {0}", "##[endgroup]")
	return strings.Join(append(lines, output...), "\n")
}

// jobLog frames steps as a whole log.
func jobLog(steps ...string) string {
	text := "Current runner version: '2.331.0'\n" + strings.Join(steps, "\n") + "\nPost job cleanup.\nCleaning up"
	return "\ufeff" + stamp + strings.ReplaceAll(text, "\n", "\n"+stamp) + "\n"
}

func excerptOf(t testing.TB, log string, rules ...joblog.Rule) string {
	t.Helper()
	excerpt, err := joblog.Excerpt(strings.NewReader(log), rules...)
	if err != nil {
		t.Fatal(err)
	}
	return excerpt
}

func explainLog(t testing.TB, log string) joblog.Explanation {
	t.Helper()
	return joblog.Explain(joblog.Job{Excerpt: excerptOf(t, log)}, nil)
}

// fixture is a file of testdata: "$ " and a command, and then what the command printed.
type fixture struct{ name, command, output string }

func fixtures(t testing.TB) []fixture {
	t.Helper()
	paths, err := filepath.Glob("testdata/*.txt")
	if err != nil || len(paths) == 0 {
		t.Fatalf("no fixtures: %v", err)
	}
	var all []fixture
	for _, path := range paths {
		content, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		command, output, _ := strings.Cut(strings.TrimPrefix(string(content), "$ "), "\n")
		name := strings.TrimSuffix(filepath.Base(path), ".txt")
		all = append(all, fixture{name: name, command: command, output: strings.TrimSuffix(output, "\n")})
	}
	return all
}

func (f fixture) log() string { return jobLog(step(f.command, f.output, exited)) }

func describe(e joblog.Explanation) string {
	text := fmt.Sprintf("%s (%s): %s\n", e.Kind, e.Label, e.Headline)
	for _, test := range e.Failed {
		text += fmt.Sprintf("failed %s %q\n", test.ID, test.Message)
	}
	for _, test := range e.Flaky {
		text += fmt.Sprintf("flaky  %s %q\n", test.ID, test.Message)
	}
	return text
}

func ids(tests []joblog.TestFailure) []testid.ID {
	var all []testid.ID
	for _, test := range tests {
		all = append(all, test.ID)
	}
	slices.Sort(all)
	return all
}

func TestTheOutputOfRealTools(t *testing.T) {
	const golden = "testdata/explanations.golden"
	var got strings.Builder
	for _, f := range fixtures(t) {
		fmt.Fprintf(&got, "== %s\n%s", f.name, describe(explainLog(t, f.log())))
	}
	if *update {
		if err := os.WriteFile(golden, []byte(got.String()), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	want, err := os.ReadFile(golden)
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(string(want), got.String()); diff != "" {
		t.Errorf("(-want +got; -update accepts)\n%s", diff)
	}
}

func TestWhatAnExplainerHasSeenChangesNoExplanation(t *testing.T) {
	explainer := joblog.NewExplainer(nil)
	for _, f := range slices.Repeat(fixtures(t), 2) {
		job := joblog.Job{Excerpt: excerptOf(t, f.log())}
		if diff := cmp.Diff(joblog.Explain(job, nil), explainer.Explain(job)); diff != "" {
			t.Errorf("%s (-alone +after others):\n%s", f.name, diff)
		}
	}
}

// A fixture with an XML file beside it was run with its JUnit reporter too.
func TestALogGivesTheIDsOfItsReport(t *testing.T) {
	differences := map[string]struct {
		report testid.ID
		log    []testid.ID
	}{
		// jest-junit leaves out a file that does not load.
		"jest": {log: []testid.ID{"Test suite failed to run::jest/broken.test.js"}},
		// PHPUnit 9 reports a risky test as an error, though it fails nothing.
		"phpunit": {report: "Shop.Tests.CartTest::testRisky"},
		// The report's paths start in the folder of the tests, which the log does not name.
		"playwright": {report: "cart.spec.js::cart › adds up", log: []testid.ID{"pw/cart.spec.js::cart › adds up"}},
		// A file that cannot be collected is named by its path.
		"pytest-collect": {report: "broken.test_import", log: []testid.ID{"broken/test_import.py"}},
	}
	for _, f := range fixtures(t) {
		contents, err := artifact.ReadPath(filepath.Join("testdata", f.name+".xml"), junit.ByProducer)
		if os.IsNotExist(err) {
			continue
		} else if err != nil {
			t.Fatal(err)
		}
		var want []testid.ID
		for _, c := range contents.Reports[0].Cases {
			if c.Outcome == data.TestFailed {
				want = append(want, c.ID)
			}
		}
		got := ids(explainLog(t, f.log()).Failed)
		known := differences[f.name]
		want = append(slices.DeleteFunc(want, func(id testid.ID) bool { return id == known.report }), known.log...)
		slices.Sort(want)
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s (-report +log)\n%s", f.name, diff)
		}
	}
}

func TestWrappersAndLineEndsChangeNothing(t *testing.T) {
	prefixes := []string{"#12 3.456 ", "tests-1  | ", "packages/shop test: ", "@acme/shop:test: ", "[0] "}
	for _, f := range fixtures(t) {
		want := describe(explainLog(t, f.log()))
		logs := map[string]string{"CRLF": strings.ReplaceAll(f.log(), "\n", "\r\n")}
		for _, prefix := range prefixes {
			wrapped := f
			wrapped.output = prefix + strings.ReplaceAll(f.output, "\n", "\n"+prefix)
			logs[prefix] = wrapped.log()
		}
		for variant, log := range logs {
			if diff := cmp.Diff(want, describe(explainLog(t, log))); diff != "" {
				t.Errorf("%s with %q (-plain +got)\n%s", f.name, variant, diff)
			}
		}
	}
}

// Nothing may depend on a failure being among the last lines of its step.
func TestTestsAreFoundFarFromTheEnd(t *testing.T) {
	for _, f := range fixtures(t) {
		want := explainLog(t, f.log())
		f.output += strings.Repeat("\nUploaded another page of the site", 6000)
		got := explainLog(t, f.log())
		if !slices.Equal(ids(want.Failed), ids(got.Failed)) || !slices.Equal(ids(want.Flaky), ids(got.Flaky)) {
			t.Errorf("%s: got\n%swant\n%s", f.name, describe(got), describe(want))
		}
	}
}
