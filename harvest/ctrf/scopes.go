package ctrf

import (
	"slices"
	"strings"

	"almanac/harvest/testreport"
)

// toolsThatRunEachOnce list a file's tests in the order of their source, and none twice.
var toolsThatRunEachOnce = []string{"jest", "mocha", "vitest"}

// scopes gives the tests of one report a scope for each browser, and one for those that name none.
type scopes struct {
	tool      string
	byBrowser map[string]*testreport.Scope
}

func (s *scopes) of(t *test, report *testreport.Report) *testreport.Scope {
	browser := withoutVersion(string(t.Browser))
	if s.byBrowser[browser] == nil {
		const sizeOfAScope = 100
		report.Hold(sizeOfAScope + len(t.Browser))
		s.byBrowser[browser] = &testreport.Scope{
			Name:         browser,
			Declared:     browser != "",
			RunsEachOnce: slices.Contains(toolsThatRunEachOnce, strings.ToLower(s.tool)),
		}
	}
	return s.byBrowser[browser]
}

// withoutVersion cuts "chrome 131.0.6778" to "chrome", so that an upgrade makes no new tests.
func withoutVersion(browser string) string {
	if digit := strings.IndexAny(browser, "0123456789"); digit >= 0 {
		browser = browser[:digit]
	}
	return strings.TrimSpace(browser)
}
