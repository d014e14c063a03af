package render

import (
	"bytes"
	"fmt"
	"maps"
	"path"
	"strings"
	"testing"

	"almanac/analyze/org"
	"almanac/render/internal/filled"
	"almanac/render/pages"
)

func orgFiles(t *testing.T, record *org.Record) Files {
	t.Helper()
	files, err := (&OrgSite{Record: record, URL: "https://acme.example/ci/"}).Files()
	if err != nil {
		t.Fatal(err)
	}
	return files
}

func emptyOrg() *org.Record {
	return org.Build(org.Query{Name: "acme", Now: someDay, Window: emptySite().Record.Window}, nil)
}

func TestNoStringOfAnOrganisationComesAlive(t *testing.T) {
	for _, flag := range []bool{false, true} {
		for name, content := range orgFiles(t, filled.Org(awkward, flag)) {
			wantOnlyText(t, name, content)
		}
	}
}

func TestARepositoryUsesTheAssetsOfItsOrganisation(t *testing.T) {
	const folder = "repos/widgets/"
	member := filledSite("x", true)
	member.Org = "acme"
	member.Nights[0].Pages = append(member.Nights[0].Pages, "tests/former.html")
	own := filesOf(t, member)
	whole := orgFiles(t, emptyOrg())
	for name, content := range own {
		if strings.HasPrefix(name, "assets/") {
			t.Errorf("the repository has its own %s", name)
		}
		whole[folder+name] = content
	}
	wantLinksToLeadSomewhere(t, "organisation's", whole)
	if page := own[pages.TestPath("x")]; !bytes.Contains(page, []byte(`<a href="../../../index.html" rel="up"`)) {
		t.Error("a test's page does not lead up to the organisation")
	}
}

func TestAPinStandsAloneInAnOrganisation(t *testing.T) {
	pin := filledSite("x", true)
	pin.Pin = "cited"
	alone := filesOf(t, pin)
	pin.Org = "acme"
	if !maps.EqualFunc(alone, filesOf(t, pin), bytes.Equal) {
		t.Error("the pin differs from that of the repository alone")
	}
}

func TestEveryViewOfAnOrganisationSaysWhatItsTotalsLack(t *testing.T) {
	record := emptyOrg()
	record.Synthetic = true
	record.Coverage = org.Coverage{
		Partial:        []string{"acme/api", "acme/web"},
		Unjudged:       []string{"acme/damaged"},
		LogsWithheld:   []string{"acme/closed"},
		RunsFiltered:   120,
		RunsUnselected: 7,
	}
	record.Filter.Events = []string{"push"}
	record.Trial = true
	site := &OrgSite{Record: record}
	views := map[string]string{
		"the page":     string(orgFiles(t, record)[pages.OverviewPath]),
		"the markdown": site.Markdown(),
		"the summary":  site.Summary(),
	}
	wanted := []string{
		"synthetic", "partly harvested for 2 repositories", "api, web", "leave out 1 repository", "closed",
		"A filter leaves 120 runs out", "leaves out 7 runs", "not the configured ones",
	}
	for name, view := range views {
		for _, want := range wanted {
			if !strings.Contains(view, want) {
				t.Errorf("%s lacks %q", name, want)
			}
		}
	}
}

func TestThePageOfAThousandRepositoriesStaysSmall(t *testing.T) {
	record := filled.Org(strings.Repeat("long ", 10), true)
	for i := range 1000 {
		repo := record.Repos[0]
		repo.Name = fmt.Sprint("acme/service-", i)
		record.Repos = append(record.Repos, repo)
		record.Cost.ByRepo = append(record.Cost.ByRepo, org.RepoCost{Repo: repo.Name})
		record.Shared[0].Repos = append(record.Shared[0].Repos, org.Struck{Repo: repo.Name, Jobs: 1})
	}
	files := orgFiles(t, record)
	if size := len(files[pages.OverviewPath]); size > 400_000 {
		t.Errorf("the page has %d bytes", size)
	}
	if size := len((&OrgSite{Record: record}).Summary()); size > 20_000 {
		t.Errorf("the summary has %d bytes", size)
	}
	for _, name := range []string{"repositories.js", "repositories.csv"} {
		if !bytes.Contains(files[path.Join("tables", name)], []byte("service-999")) {
			t.Errorf("%s lacks the last repository", name)
		}
	}
}
