package pages

// This file lists the pages that show a record's detail. A record without it has none of them.

import (
	"slices"

	"almanac/analyze"
	"almanac/render/doc"
)

// The paths of the pages that show detail.
const (
	CommitsPath   = "commits.html"
	JobsPath      = "jobs.html"
	SlowTestsPath = "slow-tests.html"
	TrendsPath    = "trends.html"
	RunPath       = "run.html"
	SearchPath    = "search.html"
)

const (
	jobsFolder    = "jobs/"
	commitsFolder = "commits/"
)

// Views lays out the pages of the navigation that only a site has.
func Views(record *analyze.Record) []doc.Page {
	if record.Detail == nil {
		return nil
	}
	l := newLayout(record)
	return []doc.Page{l.commitsPage(0), l.jobsPage(), l.slowTestsPage(), l.trendsPage()}
}

// Menu puts the views among the main pages, before those that are for reference.
func Menu(mainPages, views []doc.Page) []doc.Page {
	reference := slices.IndexFunc(mainPages, func(page doc.Page) bool { return page.Path == CoveragePath })
	return slices.Insert(slices.Clone(mainPages), reference, views...)
}

// Unlisted lays out the pages that only links and the search box lead to.
func Unlisted(record *analyze.Record) []doc.Page {
	if record.Detail == nil {
		return nil
	}
	const needsScripts = "This page is drawn by a script, which has not run."
	drawn := []doc.Page{
		{Path: RunPath, Title: "Run", Lead: needsScripts, Scripts: []string{"runs.js", "run.js"}},
		{Path: SearchPath, Title: "Search", Lead: needsScripts, Scripts: []string{"runs.js", "search.js"}},
	}
	return append(drawn, newLayout(record).olderCommitsPages()...)
}
