package main

import (
	"context"
	"fmt"

	"almanac/data"
)

// organisation reports on 10 and on 100 busy repositories, on 100 with plainer runs, and on 100 and 1,000 small ones.
func organisation(b *bench) {
	b.compareOrgs("90 days of 100 runs a day", busyProject, 10)
	plain := project{days: 90, runsADay: 100, jobs: 2, testsAJob: 20}
	b.printf("100 of them with 2 jobs a run and no test reports: %s", b.reportOnOrg(plain, 100))
	small := project{days: 5, runsADay: 10, jobs: 4, reportingJobs: 1, testsAJob: 100}
	b.compareOrgs("5 days of 10 runs a day", small, 100)
}

// compareOrgs times the whole site of some repositories, and of ten times as many.
func (b *bench) compareOrgs(description string, p project, repos int) {
	few := b.reportOnOrg(p, repos)
	b.printf("%d repositories with %s: %s", repos, description, few)
	many := b.reportOnOrg(p, 10*repos)
	b.printf("%d of them: %s, so %.1fx the time; the site has %.0f MB",
		10*repos, many, many.wall/few.wall, b.sizes("site").total/megabyte)
}

func (b *bench) reportOnOrg(p project, repos int) usage {
	const org = "synthetic"
	const store = "store"
	b.remove(store)
	writer := must(data.OpenWriter(context.Background(), b.path(store), "bench"))
	for i := range repos {
		p.plantIn(writer, fmt.Sprint(org, "/service-", i))
	}
	writer.Close()
	return bestOf3(func() usage {
		b.remove("site")
		return b.almanac("report", "--org", org, "--store", store, "--out", "site", "--now", stamp(after(p.days)))
	})
}
