package config

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// MeasurementsArtifact starts the name of the artifacts that `ci memory` fills. They are always selected.
const MeasurementsArtifact = "almanac-measurements"

// maxGuessedSize keeps a guess from downloading something far larger than any report.
const maxGuessedSize = 64 << 20

var (
	reportWords = regexp.MustCompile(`(?i)junit|xunit|nunit|surefire|failsafe|ctrf|(^|[^a-z])(trx|gotest(sum)?|go-test|nextest|pytest|rspec)($|[^a-z])|tests?[-_ .]?(results?|reports?)`)
	bundleWords = regexp.MustCompile(`(?i)^bundle-|headroom`)
	// A report may be named for its platform or its build type, but not for a kind of output.
	outputWords = regexp.MustCompile(`(?i)(^|[^a-z])(bin|binary|binaries|archive|wheels?|sdist|dist|installer|image|html|videos?|screenshots?|coverage|jar|exe|apk|aab|ipa|dmg|msi|nupkg|whl)($|[^a-z])`)
	targetWords = regexp.MustCompile(`(?i)(^|[^a-z])(build|release|debug|prod|production|app|web|js|size|stats|assets|linux|windows|macos|darwin|android|ios|x64|x86|amd64|arm64|aarch64)($|[^a-z])`)
	guesses     sync.Map // by name; a year of history asks about the same few names
)

// Suggestive reports whether an artifact's name suggests test reports or a headroom bundle.
func Suggestive(name string) bool {
	if guess, found := guesses.Load(name); found {
		return guess.(bool)
	}
	guess := !outputWords.MatchString(name) &&
		(reportWords.MatchString(name) || bundleWords.MatchString(name) && !targetWords.MatchString(name))
	guesses.Store(name, guess)
	return guess
}

// SelectsRun reports whether the harvest fetches a run's jobs and artifacts.
func (c *Config) SelectsRun(workflow, event string) bool {
	h := &c.Harvest
	return (len(h.Workflows) == 0 || slices.Contains(h.Workflows, workflow)) &&
		(len(h.Events) == 0 || slices.Contains(h.Events, event))
}

// SelectsArtifact reports whether the harvest downloads an artifact.
func (c *Config) SelectsArtifact(name string, size int64) bool {
	switch {
	case strings.HasPrefix(name, MeasurementsArtifact):
		return true
	case len(c.Harvest.Artifacts) > 0:
		return c.Harvest.Artifacts.Match(name)
	}
	return c.Headroom.BundleFor(name) != nil || Suggestive(name) && size <= maxGuessedSize
}

// Selection is a text that changes whenever the answers of SelectsRun or SelectsArtifact may.
func (c *Config) Selection() string {
	artifacts := slices.Clone(c.Harvest.Artifacts)
	for _, b := range c.Headroom.Bundles {
		artifacts = append(artifacts, "bundle:"+b.Artifact)
	}
	return fmt.Sprint(c.Harvest.Workflows, c.Harvest.Events, artifacts)
}

// BundleFor returns the first entry that names an artifact, or nil.
func (h *Headroom) BundleFor(artifact string) *Bundle {
	for i := range h.Bundles {
		if h.Bundles[i].Artifact.Match(artifact) {
			return &h.Bundles[i]
		}
	}
	return nil
}

// Defers reports whether a pull request's labels hold it at running.
func (v *Verdicts) Defers(labels []string) bool {
	return slices.ContainsFunc(labels, func(label string) bool { return slices.Contains(v.DeferralLabels, label) })
}
