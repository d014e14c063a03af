package main

import (
	"context"
	"fmt"
	"math/rand/v2"

	"almanac/cmd/almanac/internal/demo/fakehub"
	"almanac/cmd/almanac/internal/demo/sample"
	"almanac/cmd/almanac/internal/report"
	"almanac/data"
	"almanac/internal/utc"
	"almanac/site"
)

// testsOfALeg keeps the stores of freshNights quick to build.
const testsOfALeg = 1500

// freshNights runs a night from an empty folder against a bare repository that allows filters, as GitHub does.
func freshNights(b *bench) {
	for _, years := range []int{1, 3} {
		freshNight(b, years)
	}
}

func freshNight(b *bench, years int) {
	// Both histories end on one day, as the cost of a night varies a little with the week.
	const lastDay = 3 * 365
	h := history{days: lastDay + 2, runsADay: 4, legs: 2, artifact: "junit"}
	h.content = func(run, leg int) []byte { return sample.JUnit(timedTests(run, leg)) }
	w := h.world()
	w.Retention = 90 * day
	firstDay := lastDay - years*365
	w.Runs = w.Runs[firstDay*h.runsADay:]
	hub := fakehub.Start(w, after(lastDay))
	defer hub.Close()
	night := func(store string) usage {
		b.remove("site")
		return b.almanac("run", "--api-url", hub.URL, "--remote", "remote.git",
			"--store", store, "--out", "site", "--now", stamp(hub.Now))
	}
	for _, name := range []string{"whole", "remote.git", "almanac.toml"} {
		b.remove(name)
	}
	b.measure("git", "init", "--quiet", "--bare", "remote.git")
	b.measure("git", "-C", "remote.git", "config", "uploadpack.allowFilter", "true")
	b.fill("whole", &fakehub.World{Runs: w.Runs[:years*365*h.runsADay]}, timedTests)
	night("whole")
	b.addPastNights("whole", firstDay+1, lastDay)
	b.almanac("store", "push", "--remote", "remote.git", "--store", "whole")
	b.measure("git", "-C", "remote.git", "gc", "--quiet")

	fromNothing := func(work func() usage) string {
		b.remove("fresh")
		took := work()
		return fmt.Sprintf("%.1f MB, %s", b.sizes("fresh/.work/git/objects/pack").total/megabyte, took)
	}
	nextNight := func() usage {
		hub.Do(func() { hub.Now = hub.Now.Add(day) })
		return night("fresh")
	}
	pull := fromNothing(func() usage {
		return b.almanac("store", "pull", "--remote", "remote.git", "--store", "fresh")
	})
	usual := fromNothing(nextNight)
	b.write("almanac.toml", []byte("[flakes]\nrolling = 100\n"))
	rejudged := fromNothing(nextNight)
	b.printf("%d × 365 days: a night %s; with a new constant %s; a whole pull alone %s", years, usual, rejudged, pull)
}

// timedTests is passing tests whose times differ from run to run, so that no two days have the same files.
func timedTests(run, leg int) []sample.Test {
	rng := rand.New(rand.NewPCG(uint64(run), uint64(leg)))
	tests := make([]sample.Test, testsOfALeg)
	for i := range tests {
		tests[i] = sample.Test{ID: suite()[leg*testsOfALeg+i].ID, Outcome: data.TestPassed, Seconds: 30 * rng.Float64()}
	}
	return tests
}

// addPastNights gives a store a copy of its one night for each of the days from first up to, but not including, end.
func (b *bench) addPastNights(store string, first, end int) {
	writer := must(data.OpenWriter(context.Background(), b.path(store), "bench"))
	defer writer.Close()
	night := must(report.ReadNights(writer.Store, repo))[0].Night
	night.Constants = nil
	night.Pages = nil
	for days := first; days < end; days++ {
		night.At = utc.At(after(days))
		check(site.KeepNight(writer, repo, night.At, must(report.EncodeNight(night))))
	}
}
