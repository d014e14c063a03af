// Package sample makes up the synthetic repository of the demo, and the files that tests plant in others.
//
// The repository is as untidy as a real one, so that each rule has something to find. plot.go says what happens when.
package sample

import (
	_ "embed"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"almanac/cmd/almanac/internal/demo/fakehub"
)

const (
	// Repo is the demo repository's name.
	Repo = "synthetic/shop"
	// Days is the length of its history.
	Days = 62

	day          = 24 * time.Hour
	allowlistAge = 9 * day
	firstRunID   = 8100
)

//go:embed almanac.toml
var configuration string

// Config is the demo's almanac.toml.
func Config(end time.Time) string {
	return strings.ReplaceAll(configuration, "{{added}}", end.UTC().Add(-allowlistAge).Format(time.DateOnly))
}

// World makes up the weeks before end. The same things happen whatever the end, each as long before it.
func World(end time.Time) *fakehub.World {
	s := &story{world: &fakehub.World{Repo: Repo}, rng: rand.New(rand.NewPCG(3, 5))}
	s.main = commit{sha: s.newSHA(), title: "Release the shop", code: firstCode}
	end = end.UTC().Truncate(time.Second)
	for s.daysAgo = Days; s.daysAgo > 0; s.daysAgo-- {
		s.playDay(end.Add(-time.Duration(s.daysAgo) * day))
	}
	byCreation := func(a, b *fakehub.Run) int { return a.Created.Compare(b.Created) }
	slices.SortStableFunc(s.world.Runs, byCreation)
	for i, r := range s.world.Runs {
		r.ID = firstRunID + int64(i)
	}
	addWebRuns(s.world)
	addGuideRuns(s.world, end)
	slices.SortStableFunc(s.world.Runs, byCreation)
	return s.world
}

// story is a history that is being played, from its oldest day on.
type story struct {
	world *fakehub.World
	rng   *rand.Rand
	// now only moves forward. daysAgo is the day that is being played.
	now     time.Time
	daysAgo int
	// main is the head of the default branch.
	main commit
	// nextTitle, if there is one, is that of the next ordinary change.
	nextTitle string
}

func (s *story) wait(length time.Duration) {
	s.now = s.now.Add(length)
}

// waitUntil does nothing if the time has passed.
func (s *story) waitUntil(t time.Time) {
	if t.After(s.now) {
		s.now = t
	}
}

func (s *story) newSHA() string {
	return fmt.Sprintf("%016x%016x%08x", s.rng.Uint64(), s.rng.Uint64(), s.rng.Uint32())
}

func (s *story) chance(p float64) bool {
	return s.rng.Float64() < p
}

// between is a length in whole seconds.
func (s *story) between(least, most time.Duration) time.Duration {
	return (least + time.Duration(s.rng.Int64N(int64(most-least)))).Truncate(time.Second)
}

func pick[T any](s *story, choices []T) T {
	return choices[s.rng.IntN(len(choices))]
}
