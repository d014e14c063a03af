package artifact

import (
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"almanac/data"
	"almanac/harvest/testreport"
	"almanac/internal/collect"
	"almanac/internal/testid"
)

// This file folds the retries of runners that write a report for each try. The last try's report lies in some
// folder, and the earlier ones lie below it.

var (
	// bazelTry is where Bazel's --flaky_test_attempts leaves a try. Each try runs the whole target.
	bazelTry = regexp.MustCompile(`^(.*/)?test_attempts/[^/\d]*(\d{1,9})\.xml$`)
	// dotnetTry is where Microsoft.Testing.Platform's --retry-failed-tests leaves a try.
	// Each try runs only what failed in the one before.
	dotnetTry = regexp.MustCompile(`^(.*/)?Retries/[^/]+/(\d{1,9})/[^/]+$`)
)

// earlierTry is the place of a report that is not of the last try.
type earlierTry struct {
	folder     string // of the last try, with its final slash
	number     int    // from 1
	repeatsAll bool   // the next try runs the tests that passed in this one too
}

func earlierTryOf(name string) (try earlierTry, found bool) {
	var match []string
	if strings.Contains(name, "test_attempts/") {
		match = bazelTry.FindStringSubmatch(name)
		try.repeatsAll = true
	} else if strings.Contains(name, "Retries/") {
		match = dotnetTry.FindStringSubmatch(name)
	}
	if match == nil {
		return earlierTry{}, false
	}
	try.folder = match[1]
	try.number, _ = strconv.Atoi(match[2]) // the patterns allow only a short number
	return try, true
}

func (f File) folder() string {
	folder, _ := path.Split(f.Name)
	return folder
}

// tries is the executions of all the tries in one folder.
type tries struct {
	earlier    map[int][]testreport.Case // by the try's number
	last       []testreport.Case
	repeatsAll bool
}

// triesByFolder has only the folders that have an earlier try.
type triesByFolder map[string]*tries

// retriedFolders finds the folders, and leaves their executions to be filled in.
func retriedFolders(reports []File) triesByFolder {
	folders := triesByFolder{}
	for _, f := range reports {
		if try, found := earlierTryOf(f.Name); found {
			folders[try.folder] = &tries{earlier: map[int][]testreport.Case{}, repeatsAll: try.repeatsAll}
		}
	}
	return folders
}

func (t triesByFolder) has(f File) bool {
	return t[f.folder()] != nil
}

// foldTries joins the executions of the reports. It changes none of them.
func foldTries(reports []File) []testreport.Case {
	total := 0
	for _, f := range reports {
		total += len(f.Cases)
	}
	cases := make([]testreport.Case, 0, total)
	folders := retriedFolders(reports)
	for _, f := range reports {
		if try, found := earlierTryOf(f.Name); found {
			t := folders[try.folder]
			t.earlier[try.number] = append(t.earlier[try.number], f.Cases...)
		} else if t := folders[f.folder()]; t != nil {
			t.last = append(t.last, f.Cases...)
		} else {
			cases = append(cases, f.Cases...)
		}
	}
	for _, folder := range collect.SortedKeys(folders) {
		cases = append(cases, folders[folder].fold()...)
	}
	return cases
}

func (t *tries) fold() []testreport.Case {
	var cases []testreport.Case
	for _, number := range collect.SortedKeys(t.earlier) {
		cases = addTry(cases, t.earlier[number])
	}
	cases = addTry(cases, t.last)
	if !t.repeatsAll {
		return cases
	}
	// What the last try lacks is no test, but the name that Bazel gives to a try that wrote no report.
	inLast := map[testid.ID]bool{}
	for _, c := range t.last {
		inLast[c.ID] = true
	}
	return slices.DeleteFunc(cases, func(c testreport.Case) bool { return !inLast[c.ID] })
}

// addTry folds one more try into the executions so far.
func addTry(cases, try []testreport.Case) []testreport.Case {
	// Data rows can share an id, so an id has a list of indexes into cases.
	failing := map[testid.ID][]int{}
	settled := map[testid.ID][]int{}
	for i, c := range cases {
		if c.Outcome == data.TestFailed {
			failing[c.ID] = append(failing[c.ID], i)
		} else {
			settled[c.ID] = append(settled[c.ID], i)
		}
	}
	for _, next := range failuresFirst(try) {
		switch {
		case len(failing[next.ID]) > 0:
			cases[failing[next.ID][0]].Retry(&next)
			failing[next.ID] = failing[next.ID][1:]
		case len(settled[next.ID]) > 0:
			// It was only run again along with the others. That adds no pass, but a failure must not be lost.
			if before := &cases[settled[next.ID][0]]; next.Missed() && !before.Missed() {
				*before = next
			}
			settled[next.ID] = settled[next.ID][1:]
		default:
			cases = append(cases, next)
		}
	}
	return cases
}

// failuresFirst orders a try so that, of data rows with one id, one that still fails is matched with one that
// failed before, and the pass of another row is not taken for its recovery.
func failuresFirst(try []testreport.Case) []testreport.Case {
	var failures, others []testreport.Case
	for _, c := range try {
		if c.Outcome == data.TestFailed {
			failures = append(failures, c)
		} else {
			others = append(others, c)
		}
	}
	return append(failures, others...)
}
