// Package pages lays a record out as pages. It formats figures; analyze computes and judges them.
//
// A page is a function that lists its sections. A section is a function too, and its table is a list of columns,
// each with its heading, its definition and its cell. The files named headroom* are all that is about Shaken Fist.
package pages

import (
	"strings"

	"almanac/analyze"
	"almanac/analyze/flakes"
	"almanac/internal/testid"
	"almanac/render/doc"
)

// The paths of the main pages, and of the archive.
const (
	OverviewPath  = "index.html"
	AlertsPath    = "alerts.html"
	FlakesPath    = "flakes.html"
	HeadroomPath  = "headroom.html"
	RuntimePath   = "runtime.html"
	VerdictsPath  = "verdicts.html"
	CoveragePath  = "coverage.html"
	ConstantsPath = "constants.html"
	ArchivePath   = "archive/index.html"
)

// The folders of the detail pages.
const (
	testsFolder   = "tests/"
	jobRunsFolder = "job-runs/"
)

// layout is a record, with a method for each of its pages and sections.
type layout struct {
	*analyze.Record
	tests map[testid.ID]*flakes.Test
}

func newLayout(record *analyze.Record) layout {
	l := layout{Record: record, tests: map[testid.ID]*flakes.Test{}}
	for _, t := range record.Flakes.Tests {
		l.tests[t.ID] = t
	}
	return l
}

// Main lays out the pages of the navigation, in its order. The overview is first.
func Main(record *analyze.Record) []doc.Page {
	l := newLayout(record)
	topics := []doc.Page{l.flakesPage(), l.headroomPage(), l.runtimePage(), l.verdictsPage()}

	all := []doc.Page{l.overviewPage(topics), l.alertsPage()}
	all = append(all, topics...)
	return append(all, l.coveragePage(), l.constantsPage())
}

// Detail is a page that is laid out only when it is needed, since there can be thousands.
type Detail struct {
	Path string
	Page func() doc.Page
}

// Details lists the pages of single tests and job-runs.
func Details(record *analyze.Record) []Detail {
	l := newLayout(record)
	return append(l.testPages(), l.jobRunPages()...)
}

// IsDetailPath reports whether a path is in one of the folders that Details fills.
func IsDetailPath(path string) bool {
	return strings.HasPrefix(path, testsFolder) || strings.HasPrefix(path, jobRunsFolder)
}
