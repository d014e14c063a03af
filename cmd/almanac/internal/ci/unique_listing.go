package ci

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"almanac/analyze/unique"
	"almanac/internal/clean"
	"almanac/internal/joblog/literal"
	"almanac/internal/testid"
)

var (
	terminalColour = regexp.MustCompile(`\x1b\[[0-9;]*m`)

	// listingFailed is how pytest, Go and Cargo say that they could not list every test.
	listingFailed = literal.NewPattern(
		`^(ERROR[: ]|FAIL(\s|$)|error(\[E\d+\])?: |!+ Interrupted)|\bcollected\b[^:]*\b\d+ errors? in [\d.]+s`)
	// notIDs is the forms of listing that do not spell out ids: pytest's without -q and with -qq, and JSON.
	notIDs = literal.NewPattern(`^\s*<(Module|Function) |^\S+\.py: \d+$|^[{\[]("|\{|$)`)

	pytestLine  = literal.NewPattern(`^\S.*\.py::|\b(no|\d+) tests? (collected|ran)\b`)
	goPackage   = literal.NewPattern(`^ok\s+(\S+)\s+(\(cached\)|[\d.]+s)`)
	goTest      = literal.NewPattern(`^(Test|Example|Fuzz)[^\s:]*$`)
	libtestLine = literal.NewPattern(`^(.+): test$`)
	// nextestLine is a binary and one of its tests, as nextest lists them when it writes to no terminal.
	nextestLine = literal.NewPattern(`^([\w-]+(?:::[\w/-]+)?) ([\w:]+)(?: \[bin: .*| \(skipped\))?$`)

	// remark is a rule, a count or a result.
	remark = literal.NewPattern(`^(?:[=_-]{3,}[^:]*$|(?i:no|\d+) tests?\b|\?\s|PASS$|\(no tests\)$)`)
	// sourceFile is a path that ends as a file of tests does.
	sourceFile = literal.NewPattern(`\.(py|[cm]?[jt]sx?|rb|go|rs|java|kt|scala|cs|php|exs|feature|swift|dart)$`)
)

// parseListing reads the list that a runner prints, or one id or file a line. After a tab may come the markers of a
// test, between commas or spaces.
func parseListing(text string) (selection, error) {
	text = terminalColour.ReplaceAllString(strings.ReplaceAll(text, "\r", ""), "")
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		lines[i] = strings.TrimRight(line, " ")
	}
	if i := slices.IndexFunc(lines, listingFailed.Match); i >= 0 {
		return nil, fmt.Errorf("its list says %q, so its tests are not all known", clean.Name(lines[i]))
	}
	if slices.ContainsFunc(lines, notIDs.Match) {
		return nil, errors.New("its list has no test ids; print one a line, as `pytest --collect-only -q` does")
	}
	switch {
	case slices.ContainsFunc(lines, pytestLine.Match):
		return parsePytestListing(lines), nil
	case slices.ContainsFunc(lines, goPackage.Match):
		return parseGoListing(lines), nil
	}
	return parseLines(lines), nil
}

// parsePytestListing stops at the warnings that follow the ids, as they name tests too.
func parsePytestListing(lines []string) selection {
	tests := selection{}
	for _, line := range lines {
		if strings.HasPrefix(line, "==") && len(tests) > 0 {
			break
		}
		item, _, _ := strings.Cut(strings.TrimSpace(line), "\t")
		if testid.ID(item).HasGroup() || sourceFile.Match(item) && !strings.Contains(item, " ") {
			tests.addLine(line)
		}
	}
	return tests
}

// parseGoListing reads `go test -list`, which names each package after its tests.
func parseGoListing(lines []string) selection {
	tests := selection{}
	var names []string
	for _, line := range lines {
		if goTest.Match(line) {
			names = append(names, line)
		}
		if match := goPackage.Find(line); match != nil {
			for _, name := range names {
				tests[testid.New(match[1], name)] = unique.Test{}
			}
			names = nil
		}
	}
	return tests
}

// parseLines reads plain lists, and those of nextest and of `cargo test -- --list`.
func parseLines(lines []string) selection {
	tests := selection{}
	binary := "" // the heading that the indented lines are under
	for _, line := range lines {
		item := strings.TrimSpace(line)
		if item == line {
			binary = ""
		}
		libtest := libtestLine.Find(line)
		nextest := nextestLine.Find(line)
		switch {
		case isBinaryHeading(line):
			binary = strings.TrimSuffix(line, ":")
		case libtest != nil:
			tests[testid.ID(libtest[1])] = unique.Test{Unqualified: true}
		case item == "" || isRemark(item):
		case nextest != nil && !strings.HasSuffix(line, "(skipped)"):
			tests[testid.New(nextest[1], nextest[2])] = unique.Test{}
		case binary != "" && !strings.Contains(item, " "):
			tests[testid.New(binary, item)] = unique.Test{}
		case binary != "" || nextest != nil: // a test that is skipped, or a detail of its binary
		case isSentence(item):
		default:
			tests.addLine(line)
		}
	}
	return tests
}

// isBinaryHeading reports whether a line starts the tests of one binary in the listing of nextest.
func isBinaryHeading(line string) bool {
	binary, hasColon := strings.CutSuffix(line, ":")
	return hasColon && binary != "" && !strings.ContainsAny(binary, " \t\f")
}

// isRemark reports whether a line is something that a runner says around its list.
func isRemark(line string) bool {
	isHeading := strings.HasSuffix(line, ":") && strings.Count(line, ":") == 1
	return isHeading || strings.HasSuffix(line, ": benchmark") || remark.Match(line)
}

// isSentence takes three words or more for a sentence, unless they have the group of an id or end as a file does.
func isSentence(line string) bool {
	item, _, _ := strings.Cut(line, "\t")
	if testid.ID(item).HasGroup() {
		return false
	}
	name, _, _ := strings.Cut(item, "(") // a test's arguments may have spaces
	return len(strings.Fields(name)) >= 3 && !sourceFile.Match(item)
}

// addLine adds an id or a file, with the markers that follow it.
func (s selection) addLine(line string) {
	item, markers, _ := strings.Cut(strings.TrimSpace(line), "\t")
	id := testid.ID(clean.Name(canonical(item)))
	isSeparator := func(r rune) bool { return r == ',' || r == ' ' }
	test := unique.Test{Markers: strings.FieldsFunc(markers, isSeparator)}
	if sourceFile.Match(id.Group()) {
		test.File = id.Group()
		test.WholeFile = !id.HasGroup()
	} else {
		test.Unqualified = !id.HasGroup()
	}
	s[id] = test
}
