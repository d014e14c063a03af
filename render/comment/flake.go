package comment

import (
	"fmt"
	"maps"
	"regexp"
	"strconv"
	"strings"

	"almanac/analyze/flakes"
	"almanac/internal/clean"
	"almanac/internal/collect"
	"almanac/internal/testid"
	"almanac/internal/utc"
	"almanac/internal/words"
	"almanac/render/doc"
	"almanac/render/md"
	"almanac/render/pages"
)

// MarkedTests is how many tests of one cause an issue keeps track of.
const MarkedTests = 500

// These keep an issue within GitHub's limits on the length of a title and a body.
const (
	mostMarks          = 2 * MarkedTests // today's tests, and as many from before
	mostDescribedTests = 10
	longestIDInTitle   = 200 // bytes
	longestIDInBody    = 500
	longestMessage     = 300
)

// FlakeMarks is what a flake issue remembers: its cause, and when each of its tests last flaked.
type FlakeMarks struct {
	Cause string
	Tests map[string]utc.Time // by TestKey; an issue that is about no test has its cause as the one key
}

// TestKey stands for a test in a marker, where its own name could forge another.
func TestKey(id testid.ID) string { return doc.Hash(string(id)) }

// flakeMarker has two groups: the cause, and any number of " KEY=SECONDS".
var flakeMarker = regexp.MustCompile(`^<!-- almanac-flake-v1 cause=(\w+)((?: \w+=\d+)*) -->`)

// FlakeMarksIn reads the marker that starts a flake issue. Cause is empty for any other text.
func FlakeMarksIn(body string) FlakeMarks {
	marks := FlakeMarks{Tests: map[string]utc.Time{}}
	match := flakeMarker.FindStringSubmatch(body)
	if match == nil {
		return marks
	}
	marks.Cause = match[1]
	for mark := range strings.FieldsSeq(match[2]) {
		key, digits, _ := strings.Cut(mark, "=")
		seconds, _ := strconv.ParseInt(digits, 10, 64) // only an edit by hand can make the number too long
		marks.Tests[key] = utc.Time(seconds) * utc.Second
	}
	return marks
}

// marker writes what FlakeMarksIn reads.
func (m FlakeMarks) marker() string {
	var text strings.Builder
	text.WriteString("<!-- almanac-flake-v1 cause=" + m.Cause)
	for _, key := range collect.First(collect.SortedKeys(m.Tests), mostMarks) {
		fmt.Fprintf(&text, " %s=%d", key, m.Tests[key]/utc.Second)
	}
	text.WriteString(" -->")
	return text.String()
}

// FlakeTitle names the first test, and counts the others. An id that is too long loses its group first.
func FlakeTitle(tests []*flakes.Test) string {
	id := tests[0].ID
	name := string(id)
	if len(name) > longestIDInTitle && id.Name() != "" {
		name = id.Name()
	}
	title := "Flaky test: " + md.Title(clean.Cut(name, longestIDInTitle))
	if others := len(tests) - 1; others > 0 {
		title += fmt.Sprintf(" and %d more", others)
	}
	return title
}

const flakeFooter = "almanac rewrites this text when it happens again, closes the issue when it is over, " +
	"and reopens it on a relapse. Please write in comments.\n"

// FlakeIssue describes the tests of one cause, each of which must have a LastFlake.
// It keeps the marks of tests that were in the issue before.
func FlakeIssue(tests []*flakes.Test, before FlakeMarks, links Links) string {
	marks := FlakeMarks{Cause: before.Cause, Tests: map[string]utc.Time{}}
	maps.Copy(marks.Tests, before.Tests)
	for _, test := range collect.First(tests, MarkedTests) {
		marks.Tests[TestKey(test.ID)] = test.LastFlake.At
	}

	var text strings.Builder
	text.WriteString(marks.marker() + "\n")
	for _, test := range collect.First(tests, mostDescribedTests) {
		text.WriteString(describeTest(test, links) + "\n")
	}
	if more := len(tests) - mostDescribedTests; more > 0 {
		fmt.Fprintf(&text, "The same message comes from %s.\n\n", words.Count(more, "more test"))
		if owners := collect.Distinct(OwnersOf(tests[mostDescribedTests:])); len(owners) > 0 {
			fmt.Fprintf(&text, "Their owners: %s\n\n", mentionOwners(strings.Join(owners, " ")))
		}
	}
	text.WriteString(flakeFooter)
	return text.String()
}

// OwnersOf lists the owners of each test that has any.
func OwnersOf(tests []*flakes.Test) []string {
	var owners []string
	for _, test := range tests {
		if test.Owner != nil {
			owners = append(owners, *test.Owner)
		}
	}
	return owners
}

func describeTest(test *flakes.Test, links Links) string {
	var text strings.Builder
	item := func(format string, args ...any) { fmt.Fprintf(&text, "- "+format+"\n", args...) }

	fmt.Fprintf(&text, "### %s\n\n", md.Code(clean.Cut(string(test.ID), longestIDInBody)))
	fmt.Fprintf(&text, "%s\n\n", md.Text(test.Explanation))
	if test.Owner != nil {
		item("Owner: %s", mentionOwners(*test.Owner))
	}
	rolling := test.Rolling
	item("Rolling target: %d of the last %d missed (%s)", rolling.Misses, rolling.Executions, rolling.Status)
	if test.Since != 0 {
		item("First miss: %s", test.Since.Date())
	}
	last := test.LastFlake
	item("Last seen: %s, in %s of %s", last.At.Date(), links.run(last.RunID), md.Code(last.Lane))
	if last.Message != "" {
		item("Message: %s", md.Code(clean.Cut(strings.Join(strings.Fields(last.Message), " "), longestMessage)))
	}
	if onset := test.Onset; onset != nil {
		item("Began between %s and %s", links.run(onset.FromRun), links.run(onset.ToRun))
	}
	if links.Site != "" {
		item("[Its history](%s%s)", links.Site, pages.TestPath(test.ID))
	}
	return text.String()
}
