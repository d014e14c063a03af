package main

import (
	"strings"

	"github.com/go-json-experiment/json"

	"almanac/cmd/almanac/internal/demo/sample"
	"almanac/internal/collect"
)

// steps times the commands that run inside a job, on the usual suite.
func steps(b *bench) {
	timings := map[string]float64{}
	for _, test := range suite() {
		timings[test.ID] = test.Seconds
	}
	ids := collect.SortedKeys(timings)
	b.write("timings.json", must(json.Marshal(timings)))
	b.write("junit.xml", sample.JUnit(suite()))
	b.write("a.txt", []byte(strings.Join(ids[:suiteTests/2], "\n")))
	b.write("b.txt", []byte(strings.Join(ids[suiteTests/2:], "\n")))
	b.write("bundle.zip", bundleZip(5<<20)(0, 0))
	b.write("almanac.toml", []byte("[route.groups]\napi = ['src/**']\n[route.jobs]\nunit = ['api']\n"))
	b.stdin = strings.Join(ids, "\n")

	for _, line := range []string{
		"--version",
		"ci route",
		"ci green",
		"ci memory stop",
		"ci tests junit.xml",
		"ci shard --timings timings.json --shard 3/16",
		"ci unique a@ubuntu=a.txt b@ubuntu=b.txt",
		"inspect junit.xml",
		"inspect bundle.zip",
	} {
		best := bestOf3(func() usage { return b.almanac(strings.Fields(line)...) })
		b.printf("%4.0f ms  almanac %s", 1000*best.wall, line)
	}
}
