// Package pages lays a record out as pages. It formats figures; analyze computes and judges them.
//
// A page is a function that lists its sections. A section is a function too, and its table is a list of columns,
// each with its heading, its definition and its cell. The files named headroom* are all that is about Shaken Fist.
package pages

import (
	"slices"
	"strings"

	"almanac/analyze"
	"almanac/analyze/failures"
	"almanac/analyze/flakes"
	"almanac/analyze/history"
	"almanac/internal/testid"
	"almanac/render/doc"
)

// The paths of the main pages, and of the archive.
const (
	OverviewPath  = "index.html"
	AlertsPath    = "alerts.html"
	FailuresPath  = "failures.html"
	FlakesPath    = "flakes.html"
	HeadroomPath  = "headroom.html"
	RuntimePath   = "runtime.html"
	CostPath      = "cost.html"
	VerdictsPath  = "verdicts.html"
	CoveragePath  = "coverage.html"
	ConstantsPath = "constants.html"
	ArchivePath   = "archive/index.html"
)

// The folders of the detail pages.
const (
	testsFolder    = "tests/"
	failuresFolder = "failures/"
	jobRunsFolder  = "job-runs/"
)

// layout is a record, with a method for each of its pages and sections.
type layout struct {
	*analyze.Record
	tests  map[testid.ID]*flakes.Test
	groups map[string]*failures.Group // by id
	// shown has the addresses of the sections and rows that have been laid out, and show something.
	shown map[string]bool
	// profiled has the workflows and the jobs that have a page.
	profiled map[history.JobKey]bool
}

func newLayout(record *analyze.Record) layout {
	l := layout{
		Record:   record,
		tests:    map[testid.ID]*flakes.Test{},
		groups:   map[string]*failures.Group{},
		shown:    map[string]bool{},
		profiled: map[history.JobKey]bool{},
	}
	for _, p := range profiles(record) {
		l.profiled[keyOf(p)] = true
	}
	for _, g := range record.Failures.Groups {
		l.groups[g.ID] = g
	}
	for _, t := range record.Flakes.Tests {
		l.tests[t.ID] = t
	}
	return l
}

// Main lays out the pages of the navigation, in its order. The overview is first.
func Main(record *analyze.Record) []doc.Page {
	l := newLayout(record)
	topics := []doc.Page{l.flakesPage(), l.headroomPage(), l.runtimePage(), l.costPage(), l.verdictsPage()}
	reference := []doc.Page{l.coveragePage(), l.constantsPage()}
	l.noteShown(slices.Concat(topics, reference)...)
	// These link to the rows of the others, and so are laid out after them.
	summaries := []doc.Page{l.overviewPage(), l.alertsPage(), l.failuresPage()}
	return slices.Concat(summaries, topics, reference)
}

// Detail is a page that is laid out only when it is needed, since there can be thousands.
type Detail struct {
	Path string
	Page func() doc.Page
}

// Details lists the pages of single tests, causes, job-runs, workflows and jobs.
func Details(record *analyze.Record) []Detail {
	l := newLayout(record)
	return slices.Concat(l.testPages(), l.groupPages(), l.jobRunPages(), l.profilePages())
}

// IsDetailPath reports whether a path is in one of the folders that Details fills.
func IsDetailPath(path string) bool {
	folders := []string{testsFolder, failuresFolder, jobRunsFolder, jobsFolder}
	return slices.ContainsFunc(folders, func(folder string) bool { return strings.HasPrefix(path, folder) })
}
