package config

import (
	"strings"
	"testing"
)

func TestSelectsArtifact(t *testing.T) {
	const bundle = "[[headroom.bundle]]\nartifact = 'cluster-*'\njob = 'Cluster'"
	cases := []struct {
		config string
		names  string
		size   int64
		want   bool
	}{
		{names: "junit-py311 test-results TestReports-linux-x64 surefire-reports ctrf-ui results.trx", want: true},
		{names: "gotest-1 gotestsum bundle-debian-12-slim-tier almanac-measurements-2", want: true},
		{names: "dist wheels app-bundle bundle-linux-amd64 bundle-release docker-image github-pages", want: false},
		{names: "nextest-archive coverage-html test-binaries pytest-html", want: false},
		{names: "test-results", size: 1 << 30, want: false},
		{config: bundle, names: "cluster-1", size: 1 << 30, want: true},
		{config: "harvest.artifacts = ['out-*']", names: "out-1 almanac-measurements", size: 1 << 30, want: true},
		{config: "harvest.artifacts = ['out-*']\n" + bundle, names: "junit cluster-1", want: false},
	}
	for _, c := range cases {
		for name := range strings.FieldsSeq(c.names) {
			if got := parse(t, c.config).SelectsArtifact(name, c.size); got != c.want {
				t.Errorf("%s of %d bytes, with %q: got %t, want %t", name, c.size, c.config, got, c.want)
			}
		}
	}
}

func TestSelectsRun(t *testing.T) {
	narrow := parse(t, "harvest.workflows = ['ci.yml']\nharvest.events = ['push']")
	equal(t, "any run, by default", true, Default().SelectsRun("docs.yml", "schedule"))
	equal(t, "a run that is named", true, narrow.SelectsRun("ci.yml", "push"))
	equal(t, "another workflow", false, narrow.SelectsRun("docs.yml", "push"))
	equal(t, "another event", false, narrow.SelectsRun("ci.yml", "schedule"))
}

// Stores keep this text. If its form changed, each would look again at all that it had finished.
func TestSelection(t *testing.T) {
	c := parse(
		t,
		"harvest.events = ['push']\nharvest.artifacts = ['a']\n[[headroom.bundle]]\nartifact = 'b'\njob = 'B'",
	)
	equal(t, "the default selection", "[] [] []", Default().Selection())
	equal(t, "a narrow selection", "[] [push] [a bundle:b]", c.Selection())
}
