package render

import (
	"path"

	"almanac/analyze"
	"almanac/analyze/coverage"
	"almanac/analyze/org"
	"almanac/internal/collect"
	"almanac/internal/words"
	"almanac/render/doc"
	"almanac/render/pages"
)

// OrgSite is an organisation's page, and the assets that the sites of its repositories share.
// Each of those belongs at repos/NAME/, and is a Site whose Org is set.
type OrgSite struct {
	Record *org.Record
	// URL is where the site is published, ending in a slash, or "".
	URL string
}

// frame lets the organisation's page be written as a repository's is. Its record holds only what stands around a page.
func (o *OrgSite) frame() *Site {
	r := o.Record
	around := &analyze.Record{
		Version:   r.Version,
		Repo:      r.Org,
		Synthetic: r.Synthetic,
		Window:    r.Window,
		Coverage:  coverage.Coverage{Harvested: r.Coverage.Harvested},
	}
	return &Site{Record: around, URL: o.URL, organisation: r}
}

// Files renders all of the site but the repositories' own.
func (o *OrgSite) Files() (Files, error) {
	s := o.frame()
	var p plan
	if err := s.addAssets(&p); err != nil {
		return nil, err
	}
	page := pages.Org(o.Record)
	all := []doc.Page{page}
	s.laterRows = findLaterRows(all)
	p.add("report.json", func() ([]byte, error) { return asJSON(o.Record) })
	p.addInfallible("report.md", func() []byte { return []byte(s.markdownFile(all)) })
	s.addSectionFiles(&p, all)
	s.addPages(&p, all, pages.OrgMenu(&page))
	return p.makeFiles()
}

// Markdown is the whole page, with no reference to another file.
func (o *OrgSite) Markdown() string {
	m := markdownWriter{site: o.frame(), charts: chartsLeftOut}
	return m.report(pages.Org(o.Record))
}

// Summary is the first rows of the page's chief tables, for the summary of a workflow step.
func (o *OrgSite) Summary() string {
	m := markdownWriter{site: o.frame(), charts: chartsLeftOut}
	return m.report(pages.OrgSummary(o.Record))
}

func orgNotices(record *org.Record) []notice {
	const namesShown = 3
	named := func(repos []string) string { return words.List(collect.Map(repos, path.Base), namesShown) }
	var all []notice
	if partial := record.Coverage.Partial; len(partial) > 0 {
		text := "Totals are too low, as the window is only partly harvested for " +
			words.Count(len(partial), "repository") + ":"
		all = append(all, notice{text: text, code: named(partial), tone: doc.Warn})
	}
	if unjudged := record.Coverage.Unjudged; len(unjudged) > 0 {
		text := "Totals leave out " + words.Count(len(unjudged), "repository") + " with no figures:"
		all = append(all, notice{text: text, code: named(unjudged), tone: doc.Warn})
	}
	if record.Filter.Any() {
		all = append(all, filterNotice(&record.Filter, record.Coverage.RunsFiltered))
	}
	if unselected := record.Coverage.RunsUnselected; unselected > 0 {
		all = append(all, unselectedNotice(unselected))
	}
	if record.Trial {
		all = append(all, notice{text: "Judged with constants that are not the configured ones.", tone: doc.Info})
	}
	if withheld := record.Coverage.LogsWithheld; len(withheld) > 0 {
		text := "Causes may be missing for " + words.Count(len(withheld), "repository") + ", judged without logs " +
			"until publish.make_private_logs_public is set:"
		all = append(all, notice{text: text, code: named(withheld), tone: doc.Info})
	}
	return all
}
