package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"almanac/cmd/almanac/internal/demo/sample"
	"almanac/internal/collect"
	"almanac/internal/testid"
)

// steps times the commands that need neither a store nor GitHub, on the usual suite.
func steps(b *bench) {
	b.writeSuiteFiles()
	b.write("bundle.zip", bundleZip(5<<20)(0, 0))
	b.writePush()
	for _, line := range []string{
		"--version",
		"ci route",
		"ci route --lint",
		"ci green",
		"ci memory stop",
		"ci tests junit.xml",
		"ci shard --timings timings.json --shard 3/16",
		"ci unique a@ubuntu=a.txt b@ubuntu=b.txt",
		"ci unique a@ubuntu=a.xml b@ubuntu=b.pytest.txt",
		"inspect junit.xml",
		"inspect bundle.zip",
	} {
		best := bestOf3(func() usage { return b.almanac(strings.Fields(line)...) })
		b.printf("%s  almanac %s", brief(best), line)
	}
}

// writeSuiteFiles writes the suite's report and timings, and each half of it as a job would list or report it.
// All its ids go to stdin.
func (b *bench) writeSuiteFiles() {
	timings := map[string]float64{}
	for _, test := range suite() {
		timings[test.ID] = test.Seconds
	}
	b.write("timings.json", must(json.Marshal(timings)))
	b.write("junit.xml", sample.JUnit(suite()))

	list := func(tests []sample.Test, spell func(sample.Test) string) []byte {
		return []byte(strings.Join(collect.Map(tests, spell), "\n"))
	}
	asReported := func(test sample.Test) string { return test.ID }
	asInPytest := func(test sample.Test) string {
		id := testid.ID(test.ID)
		return string(testid.New(strings.ReplaceAll(id.Group(), ".", "/")+".py", id.Name()))
	}
	first, second := suite()[:suiteTests/2], suite()[suiteTests/2:]
	b.write("a.txt", list(first, asReported))
	b.write("b.txt", list(second, asReported))
	b.write("a.xml", sample.JUnit(first))
	b.write("b.pytest.txt", list(second, asInPytest))
	b.stdin = string(list(suite(), asReported))
}

// writePush makes the folder a checkout, in a workflow for a push that adds every file of the suite. The configuration
// routes each of the suite's folders to a job.
func (b *bench) writePush() {
	var groups, jobs strings.Builder
	for _, noun := range nouns {
		fmt.Fprintf(&groups, "%s = ['tests/%[1]s/**', '**/test_%[1]s_*.py']\n", noun)
		fmt.Fprintf(&jobs, "test-%s = ['%[1]s']\n", noun)
	}
	b.write("almanac.toml", fmt.Appendf(nil, "[route.groups]\n%s[route.jobs]\n%s", &groups, &jobs))
	commit := func() string {
		identity := []string{"-c", "user.name=bench", "-c", "user.email=bench@example.com"}
		b.measure("git", slices.Concat(identity, []string{"commit", "--quiet", "--allow-empty", "-m", "Synthetic"})...)
		return b.measure("git", "rev-parse", "HEAD").stdout
	}
	b.measure("git", "init", "--quiet")
	before := commit()
	for _, module := range collect.Distinct(collect.Map(suite(), moduleOf)) {
		b.write(strings.ReplaceAll(module, ".", "/")+".py", nil)
	}
	b.measure("git", "add", "tests")
	b.write("event.json", fmt.Appendf(nil, `{"before": %q}`, before))
	b.env = []string{"GITHUB_EVENT_NAME=push", "GITHUB_EVENT_PATH=event.json", "GITHUB_SHA=" + commit()}
}

func moduleOf(test sample.Test) string { return testid.ID(test.ID).Group() }
