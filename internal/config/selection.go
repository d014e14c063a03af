package config

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"almanac/internal/parallel"
)

// MeasurementsArtifact starts the name of the artifacts that `ci memory` fills. They are always selected.
const MeasurementsArtifact = "almanac-measurements"

// maxGuessedSize keeps a guess from downloading something far larger than any report.
const maxGuessedSize = 64 << 20

// SelectsRun reports whether the harvest fetches a run's jobs and artifacts.
func (c *Config) SelectsRun(workflow, event string) bool {
	return !c.IgnoresWorkflow(workflow) && allows(c.Harvest.Workflows, workflow) && allows(c.Harvest.Events, event)
}

// ownWorkflows are the files that `init` writes, without their extension.
var ownWorkflows = []string{"almanac", "almanac-harvest", "almanac-verdict", "almanac-sweep"}

// IgnoresWorkflow reports whether a workflow is one of almanac's own, which are no part of the repository's CI unless
// harvest.workflows names them.
func (c *Config) IgnoresWorkflow(file string) bool {
	name := strings.TrimSuffix(strings.TrimSuffix(file, ".yml"), ".yaml")
	return slices.Contains(ownWorkflows, name) && !slices.Contains(c.Harvest.Workflows, file)
}

// allows reports whether a list has a name. An empty list allows every name.
func allows(list []string, name string) bool {
	return len(list) == 0 || slices.Contains(list, name)
}

// SelectsArtifact reports whether the harvest downloads an artifact.
func (c *Config) SelectsArtifact(name string, size int64) bool {
	switch {
	case strings.HasPrefix(name, MeasurementsArtifact):
		return true
	case len(c.Harvest.Artifacts) > 0:
		return c.Harvest.Artifacts.Match(name)
	case c.Headroom.BundleFor(name) != nil:
		return true
	}
	return Suggestive(name) && size <= maxGuessedSize
}

// Selection is a text that changes whenever the answers of SelectsRun or SelectsArtifact may.
func (c *Config) Selection() string {
	artifacts := slices.Clone(c.Harvest.Artifacts)
	for _, bundle := range c.Headroom.Bundles {
		artifacts = append(artifacts, "bundle:"+bundle.Artifact)
	}
	return fmt.Sprint(c.Harvest.Workflows, c.Harvest.Events, artifacts)
}

var (
	reportWords = regexp.MustCompile(`(?i)junit|xunit|nunit|surefire|failsafe|ctrf|tests?[-_ .]?(results?|reports?)|` +
		anyWord("trx", "gotest", "gotestsum", "go-test", "nextest", "pytest", "rspec"))
	// outputWords name something that is no report, even if the name also has one of the reportWords.
	outputWords = regexp.MustCompile(`(?i)` + anyWord(
		"bin", "binary", "binaries", "archive", "wheels?", "sdist", "dist", "installer", "image",
		"html", "videos?", "screenshots?", "coverage",
		"jar", "exe", "apk", "aab", "ipa", "dmg", "msi", "nupkg", "whl",
	))
)

// anyWord is a pattern that matches any of the words, but not inside a longer word.
func anyWord(words ...string) string {
	return `(^|[^a-z])(` + strings.Join(words, "|") + `)($|[^a-z])`
}

// guesses has the answers of Suggestive by name, because a year of history asks about the same few names.
var guesses parallel.Memo[string, bool]

// Suggestive reports whether an artifact's name suggests test reports or a headroom bundle.
func Suggestive(name string) bool {
	return guesses.Get(name, func(name string) bool {
		return !outputWords.MatchString(name) && (reportWords.MatchString(name) || suggestsBundle(name))
	})
}
