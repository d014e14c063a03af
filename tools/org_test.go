package tools

import (
	"fmt"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"almanac/analyze"
	"almanac/analyze/cost"
	"almanac/analyze/org"
	"almanac/cmd/almanac/internal/cmdtest"
	"almanac/cmd/almanac/internal/demo"
	"almanac/render"
	"almanac/site"
)

func TestChromiumUsesAnOrganisationFromDisk(t *testing.T) {
	m := cmdtest.NewMachine(t, nil)
	m.Run("almanac", "demo")
	dir := m.Path(demo.OrgDir + "/site")
	b := openSite(t, dir).fromDisk(dir)
	for _, width := range []int64{390, 1440} {
		b.resize(width)
		for _, page := range []string{"index.html", "repos/mobile/cost.html", "repos/handbook/index.html"} {
			b.visit(page)
			b.await("audit()", "")
		}
	}

	b.visit("index.html")
	b.await(column("repositories", 2), "attention,attention,attention,healthy,quiet,Actions off")
	b.enter(".tiles a")
	b.awaitPage("repositories.q=")
	b.await(column("repositories", 2), "attention,attention,attention")

	// A repository is also found by its whole name, as the commands print it.
	b.visit("index.html")
	b.typeInto("form.search input", "Synthetic-Co/storefront"+kb.Enter)
	b.await(column("repositories", 1), "storefront")

	// An outage leads to its row, that to a repository's log, and that back up.
	b.enter(`#fix-first td a[href*="#shared-"]`)
	b.await(inView("#shared-causes tr.wanted"), "true")
	b.enter("#shared-causes tr.wanted a")
	b.awaitPage("/failures/")
	b.await(`document.querySelector("#log mark") !== null && audit() === ""`, "true")
	b.enter("a[rel=up]")
	b.await(`document.querySelector("h1").innerText`, "All repositories")

	// A repository's own data is loaded from its own folder.
	b.visit("repos/api/search.html?q=TokenRefresh")
	b.await(`document.querySelector("main").innerText.includes("session::TestTokenRefresh")`, "true")
	b.await("audit()", "")
}

// recordOfManyRepositories has a thousand, of which the last costs most. The first has an awkward reason.
func recordOfManyRepositories() *org.Record {
	record := org.Build(org.Query{Name: "acme"}, nil)
	record.Repos = []org.Repo{{Name: "acme/damaged", State: org.Unknown, Unjudged: cmdtest.AwkwardTag}}
	for i := 1; i < 1000; i++ {
		record.Repos = append(record.Repos, org.Repo{
			Name:     fmt.Sprint("acme/service-", i),
			State:    org.Healthy,
			Headline: &analyze.Headline{Health: analyze.Healthy, Complete: true},
			Cost:     &org.RepoCost{Amount: cost.Amount{BilledMinutes: i, Dollars: new(float64(i))}, Complete: true},
		})
	}
	return record
}

func TestChromiumFindsOneOfAThousandRepositories(t *testing.T) {
	files, err := (&render.OrgSite{Record: recordOfManyRepositories()}).Files()
	cmdtest.Must(t, err)
	dir := t.TempDir()
	cmdtest.Must(t, site.Write(dir, site.Label{}, files))
	b := openSite(t, dir).fromDisk(dir)
	b.resize(1440)
	b.visit("index.html")
	b.await(`document.querySelector("#repositories [role=status]").innerText`, "15 of 1,000 rows")
	cmdtest.Contains(t, b.text(), cmdtest.AwkwardTag)

	b.click("#repositories th:nth-child(6) .sort")
	b.await(column("repositories", 1)+"[0]", "service-999")

	b.typeInto("form.search input", "service-777"+kb.Enter)
	b.awaitPage("repositories.q=service-777")
	b.await(column("repositories", 1), "service-777")
	b.await("audit()", "")
}
