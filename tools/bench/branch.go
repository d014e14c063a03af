package main

import (
	"slices"
	"strconv"
)

// nightsPublished is enough for the branch's history to start anew. The rest of a year repeats that.
const nightsPublished = 6

// pagesBranch publishes a busy repository's site on some nights in a row, and measures what a Pages branch then holds.
func pagesBranch(b *bench) {
	b.fillBusy("store", windowDays+nightsPublished)
	b.write("almanac.toml", []byte("[publish]\nmake_private_data_public = true\nmake_private_logs_public = true\n"))
	b.measure("git", "init", "--quiet", "--bare", "remote.git")
	publish := func(day int) (packed float64) {
		b.reportNight(day)
		b.almanac("publish", "--store", "store", "--out", "site", "--remote", "remote.git")
		b.measure("git", "-C", "remote.git", "gc", "--quiet", "--prune=now")
		return b.sizes("remote.git").total / megabyte
	}
	first := publish(windowDays)
	b.printf("5,000 runs a day: site %.0f MB, which packs to %.0f MB", b.sizes("site").total/megabyte, first)
	var sizes []float64
	for night := 1; night <= nightsPublished; night++ {
		sizes = append(sizes, publish(windowDays+night))
	}
	commits := must(strconv.Atoi(b.measure("git", "-C", "remote.git", "rev-list", "--count", "gh-pages").stdout))
	b.printf("the branch on the next nights, in MB: %.0f; at most %.0f MB; %d of its %d commits are left",
		sizes, slices.Max(sizes), commits, nightsPublished+1)
}
