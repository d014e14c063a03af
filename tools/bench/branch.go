package main

// nightsPublished is how many nights are measured. The rest of the year is taken to be like them.
const nightsPublished = 4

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
	var last float64
	for night := 1; night <= nightsPublished; night++ {
		last = publish(windowDays + night)
	}
	aNight := (last - first) / nightsPublished
	b.printf("5,000 runs a day: site %.0f MB, which packs to %.0f MB", b.sizes("site").total/megabyte, first)
	b.printf("the branch grows by %.2f MB a night, which would be %.0f MB a year", aNight, 365*aNight)
}
