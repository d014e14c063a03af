package comment

import (
	"fmt"
	"maps"
	"regexp"
	"strconv"
	"strings"

	"almanac/analyze/flakes"
	"almanac/analyze/verdict"
	"almanac/internal/clean"
	"almanac/internal/collect"
	"almanac/internal/testid"
	"almanac/internal/utc"
	"almanac/internal/words"
	"almanac/render/doc"
	"almanac/render/md"
	"almanac/render/pages"
)

// Links says where the runs and the site are. Either may be empty.
type Links struct{ Repo, Site string }

func (l Links) run(id int64) string {
	if l.Repo == "" {
		return fmt.Sprint("run ", id)
	}
	return fmt.Sprintf("[run %d](%s/actions/runs/%[1]d)", id, l.Repo)
}

// FlakeMarks is what a flake issue remembers: its cause, and when each of its tests last flaked.
type FlakeMarks struct {
	Cause string
	Tests map[string]utc.Time // by TestKey
}

// TestKey stands for a test in a marker, where its own name could forge another.
func TestKey(id testid.ID) string {
	slug := doc.Slug(string(id))
	return slug[strings.LastIndexByte(slug, '-')+1:]
}

var flakeMarker = regexp.MustCompile(`^<!-- almanac-flake-v1 cause=(\w+)((?: \w+=\d+)*) -->`)

// FlakeMarksIn reads the marker that starts a flake issue. Cause is empty for any other text.
func FlakeMarksIn(body string) FlakeMarks {
	marks := FlakeMarks{Tests: map[string]utc.Time{}}
	if m := flakeMarker.FindStringSubmatch(body); m != nil {
		marks.Cause = m[1]
		for _, pair := range strings.Fields(m[2]) {
			key, at, _ := strings.Cut(pair, "=")
			seconds, _ := strconv.ParseInt(at, 10, 64) // too long a number is as good as never
			marks.Tests[key] = utc.Time(seconds) * utc.Second
		}
	}
	return marks
}

// MarkedTests is how many tests of one cause an issue keeps track of.
const MarkedTests = 500

const describedTests = 10

// FlakeTitle names the first test.
func FlakeTitle(tests []*flakes.Test) string {
	id := string(tests[0].ID)
	if name := tests[0].ID.Name(); name != "" && len(id) > 200 {
		id = name
	}
	title := "Flaky test: " + md.Title(clean.Cut(id, 200))
	if len(tests) > 1 {
		title += fmt.Sprintf(" and %d more", len(tests)-1)
	}
	return title
}

// FlakeIssue describes the tests of one cause. It keeps the marks of tests that were in the issue before.
func FlakeIssue(tests []*flakes.Test, before FlakeMarks, links Links) string {
	marks := maps.Clone(before.Tests)
	for _, t := range collect.First(tests, MarkedTests) {
		marks[TestKey(t.ID)] = t.LastFlake.At
	}
	var text strings.Builder
	text.WriteString("<!-- almanac-flake-v1 cause=" + before.Cause)
	for _, key := range collect.First(collect.SortedKeys(marks), 2*MarkedTests) {
		fmt.Fprintf(&text, " %s=%d", key, marks[key]/utc.Second)
	}
	text.WriteString(" -->\n")
	for _, t := range collect.First(tests, describedTests) {
		last := t.LastFlake
		fmt.Fprintf(&text, "### %s\n\n%s\n\n", md.Code(clean.Cut(string(t.ID), 500)), md.Text(t.Explanation))
		if t.Owner != nil {
			fmt.Fprintf(&text, "- Owner: %s\n", md.Code(*t.Owner))
		}
		fmt.Fprintf(&text, "- Rolling target: %d of the last %d missed (%s)\n", t.Rolling.Misses, t.Rolling.Executions, t.Rolling.Status)
		fmt.Fprintf(&text, "- Last seen: %s, in %s of %s\n", last.At.Date(), links.run(last.RunID), md.Code(last.Lane))
		if last.Message != "" {
			fmt.Fprintf(&text, "- Message: %s\n", md.Code(last.Message))
		}
		if o := t.Onset; o != nil {
			fmt.Fprintf(&text, "- Began between %s and %s\n", links.run(o.FromRun), links.run(o.ToRun))
		}
		if links.Site != "" {
			fmt.Fprintf(&text, "- [Its history](%s%s)\n", links.Site, pages.TestPath(t.ID))
		}
		text.WriteString("\n")
	}
	if more := len(tests) - describedTests; more > 0 {
		fmt.Fprintf(&text, "The same message comes from %s.\n\n", words.Count(more, "more test"))
	}
	return text.String() + "almanac rewrites this text when the flake returns, and reopens the issue if it was closed. Please write in comments.\n"
}

// EscalationKey starts the issue of a nightly suite.
func EscalationKey(suite string) string { return "<!-- nightly-escalation-key: " + suite + " -->" }

// EscalationEvent identifies what a post about a nightly reports, so that it is reported once.
func EscalationEvent(b *verdict.Backstop) string {
	return "<!-- nightly-escalation-event: " + doc.Slug(b.Status, b.Reason) + " -->"
}

// Escalation reports a nightly's latest night.
func Escalation(b *verdict.Backstop, links Links) string {
	text := fmt.Sprintf("%s\n%s\nThe nightly %s: **%s**. %s", EscalationKey(b.Workflow), EscalationEvent(b), md.Code(b.Workflow), b.Status, md.Text(b.Reason))
	if len(b.Nights) > 0 {
		text += " The latest is " + links.run(b.Nights[len(b.Nights)-1].RunID) + "."
	}
	return text + "\n"
}
