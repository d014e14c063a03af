package main

import (
	"context"
	"fmt"
	"time"

	"almanac/data"
)

const plantedOrg = "synthetic"

// organisation reports on 10 and on 100 busy repositories, and on 100 and 1,000 small ones.
func organisation(b *bench) {
	b.compareOrgs("90 days of 100 runs a day", busyProject, 10)
	small := project{days: 5, runsADay: 10, jobs: 4, reportingJobs: 1, testsAJob: 100}
	b.compareOrgs("5 days of 10 runs a day", small, 100)
}

// orgUsage is what each way to write an organisation's site takes.
type orgUsage struct {
	report usage
	// night also keeps a snapshot of each repository in the store.
	night usage
	// siteBytes is the size of the report's site.
	siteBytes float64
}

// compareOrgs times the whole site of some repositories, and of ten times as many.
func (b *bench) compareOrgs(description string, p project, repos int) {
	few := b.timeOrg(p, repos)
	many := b.timeOrg(p, 10*repos)
	b.printf("%d and %d repositories with %s; their sites have %.0f and %.0f MB",
		repos, 10*repos, description, few.siteBytes/megabyte, many.siteBytes/megabyte)
	b.printGrowth("report", few.report, many.report)
	b.printGrowth("run --skip-harvest", few.night, many.night)
}

func (b *bench) printGrowth(command string, few, many usage) {
	b.printf("  %s: %s and %s, so %.1fx the time", command, few, many, many.wall/few.wall)
}

func (b *bench) timeOrg(p project, repos int) orgUsage {
	b.plantOrg("store", p, repos)
	now := after(p.days)
	writeSite := func(command ...string) usage {
		b.remove("site")
		flags := []string{"--org", plantedOrg, "--store", "store", "--out", "site", "--now", stamp(now)}
		return b.almanac(append(command, flags...)...)
	}
	var used orgUsage
	used.report = bestOf3(func() usage { return writeSite("report") })
	used.siteBytes = b.sizes("site").total
	used.night = bestOf3(func() usage {
		now = now.Add(time.Second) // a night that is kept already would not be written again
		return writeSite("run", "--skip-harvest")
	})
	return used
}

func (b *bench) plantOrg(store string, p project, repos int) {
	b.remove(store)
	writer := must(data.OpenWriter(context.Background(), b.path(store), "bench"))
	defer writer.Close()
	for i := range repos {
		p.plantIn(writer, fmt.Sprint(plantedOrg, "/service-", i))
	}
}
