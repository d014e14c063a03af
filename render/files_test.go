package render

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"path"
	"regexp"
	"strings"
	"testing"

	"almanac/analyze"
	"almanac/analyze/alert"
	"almanac/analyze/flakes"
	"almanac/analyze/history"
	"almanac/internal/collect"
	"almanac/internal/testid"
	"almanac/internal/utc"
	"almanac/render/internal/filled"
	"almanac/render/pages"
)

// filledSite has text in every string of its record, and that record as its one night.
func filledSite(text string, flag bool) *Site {
	site := &Site{Record: filled.Record(text, flag), URL: "https://acme.example/ci/"}
	site.Nights = []analyze.Night{site.Tonight()}
	return site
}

func filesOf(t *testing.T, site *Site) Files {
	t.Helper()
	files, err := site.Files()
	if err != nil {
		t.Fatal(err)
	}
	return files
}

// codeSpan matches the text in which no character means anything to markdown, and a backtick that starts none.
var codeSpan = regexp.MustCompile("(?m:^```yaml\n(?:[^`\n].*\n)*```$)|\\\\`|`` .*? ``|`[^`\n]+`")

func TestNoStringOfARecordComesAlive(t *testing.T) {
	for _, flag := range []bool{false, true} {
		for name, content := range filesOf(t, filledSite(awkward, flag)) {
			wantOnlyText(t, name, content)
		}
	}
}

// wantOnlyText takes a file of a site whose every string is awkward.
func wantOnlyText(t *testing.T, name string, content []byte) {
	t.Helper()
	switch path.Ext(name) {
	case ".html", ".svg", ".xml":
		wantNone(t, name, content, "<img src=x", ` "a"`, "</template></script>")
	case ".md":
		wantNone(t, name, codeSpan.ReplaceAll(content, nil), "<img", "[c](d)", "@e", `" | `)
	case ".csv":
		wantNoFormula(t, name, content)
	}
}

func wantNone(t *testing.T, name string, content []byte, forbidden ...string) {
	t.Helper()
	for _, text := range forbidden {
		if at := bytes.Index(content, []byte(text)); at >= 0 {
			t.Errorf("%s has %q after %q", name, text, collect.Last(content[:at], 80))
		}
	}
}

func wantNoFormula(t *testing.T, name string, content []byte) {
	t.Helper()
	rows, err := csv.NewReader(bytes.NewReader(content)).ReadAll()
	if err != nil {
		t.Errorf("%s: %v", name, err)
	}
	for _, row := range rows {
		for _, field := range row {
			if strings.HasPrefix(field, "=") {
				t.Errorf("%s has the formula %q", name, field)
			}
		}
	}
}

// localLink has two groups: a path, and an anchor. Either may be empty.
var localLink = regexp.MustCompile(`(?:href|src)="([^":#?]*)[^":#]*#?([^":]*)"`)

func TestEveryLinkLeadsSomewhere(t *testing.T) {
	pinned := filledSite("x", false)
	pinned.Pin = "cited"
	sites := map[string]*Site{"empty": emptySite(), "filled": filledSite("x", true), "pinned": pinned}
	for kind, site := range sites {
		wantLinksToLeadSomewhere(t, kind, filesOf(t, site))
	}
}

func wantLinksToLeadSomewhere(t *testing.T, kind string, files Files) {
	t.Helper()
	for name, content := range files {
		if path.Ext(name) != ".html" {
			continue
		}
		for _, link := range localLink.FindAllStringSubmatch(string(content), -1) {
			if !leadsSomewhere(files, name, link[1], link[2]) {
				t.Errorf("%s of the %s site has %s", name, kind, link[0])
			}
		}
	}
}

func leadsSomewhere(files Files, from, relativePath, anchor string) bool {
	name := from
	if relativePath != "" {
		name = path.Join(path.Dir(from), relativePath)
	}
	target, found := files[name]
	return found && (anchor == "" || bytes.Contains(target, []byte(` id="`+anchor+`"`)))
}

func TestAPinnedReportHasNothingThatFollowsThePresent(t *testing.T) {
	site := filledSite("x", true)
	live := filesOf(t, site)
	site.Pin = "cited"
	pinned := filesOf(t, site)
	liveOnly := []string{"feed.xml", "timings.json", "badges/health.svg", "assets/charts.js", pages.ArchivePath}
	for _, name := range liveOnly {
		if live[name] == nil || pinned[name] != nil {
			t.Errorf("want %s in the live site alone", name)
		}
	}
}

func TestAPageThatANightPublishedKeepsAnswering(t *testing.T) {
	site := emptySite()
	site.Nights = filledSite("x", true).Nights
	page := string(filesOf(t, site)[pages.TestPath("x")])
	if !strings.Contains(page, `href="../archive/2026-09-04.html"`) {
		t.Errorf("the page does not lead to its night: %q", page)
	}
}

func TestEveryViewSaysHowManyRunsItLeavesOut(t *testing.T) {
	site := emptySite()
	site.Record.Filter = history.Filter{Events: []string{"push"}, Runs: []int64{7}}
	site.Record.Coverage.RunsFiltered = 120
	site.Record.Coverage.RunsUnselected = 1
	views := map[string]string{
		"the overview": string(filesOf(t, site)[pages.OverviewPath]),
		"the markdown": site.Markdown(),
		"the summary":  site.Summary(),
	}
	wanted := []string{"A filter leaves 120 runs out", "push, run 7", "leaves out 1 run of this window"}
	for name, view := range views {
		for _, want := range wanted {
			if !strings.Contains(view, want) {
				t.Errorf("%s lacks %q", name, want)
			}
		}
	}
}

func TestASecondRunOnOneDayShowsItsOwnAlertsAndConstants(t *testing.T) {
	site := emptySite()
	site.Record.Headline.Health = analyze.Healthy
	runAgain := func() {
		site.Nights = append(site.Nights, site.Tonight())
		site.Record.Generated += utc.Hour
	}
	site.Record.Constants.Flakes.Target = 0.91
	runAgain()
	runAgain()
	site.Record.Constants.Flakes.Target = 0.92
	site.Record.Headline = analyze.Headline{Health: analyze.Attention, Errors: 1}
	site.Record.Alerts.Raise(alert.Alert{Rule: alert.Budget, Subject: "the slow build"})
	runAgain()
	site.Record.Constants.Flakes.Target = 0.93
	files := filesOf(t, site)

	const second = "archive/2026-09-04T020000.html"
	if got := readFeed(t, site)[0].Link.Href; got != site.URL+second {
		t.Errorf("the feed leads to %s", got)
	}
	if files["archive/2026-09-04T010000.html"] != nil || site.Nights[1].Constants != nil {
		t.Error("a run with no news has a page, or stores its constants again")
	}
	constantsLink := regexp.MustCompile(`href="../([^"]*)">Constants`)
	for _, night := range []struct{ path, wantText, wantTarget string }{
		{path: "archive/2026-09-04.html", wantText: second, wantTarget: "0.91"},
		{path: second, wantText: "the slow build", wantTarget: "0.92"},
	} {
		page := string(files[night.path])
		constants := string(files[constantsLink.FindStringSubmatch(page)[1]])
		if !strings.Contains(page, night.wantText) || !strings.Contains(constants, "<code>"+night.wantTarget+"<") {
			t.Errorf("%s lacks %q, or its constants lack %s", night.path, night.wantText, night.wantTarget)
		}
	}
}

func TestPagesStaySmallWhateverTheRecordHolds(t *testing.T) {
	site := filledSite(strings.Repeat("long ", 200), true)
	record := site.Record
	for i := range 5000 {
		test := &flakes.Test{ID: testid.ID(fmt.Sprint("suite::test ", i)), State: flakes.Flaky}
		record.Flakes.Tests = append(record.Flakes.Tests, test)
		record.Alerts.Raise(alert.Alert{Rule: alert.TestBreach, Subject: string(test.ID)})
		record.FixFirst = append(record.FixFirst, record.FixFirst[0])
	}
	record.Changes.New = record.Alerts
	files := filesOf(t, site)
	mostBytes := map[string]int{pages.OverviewPath: 100_000, pages.FlakesPath: 200_000, pages.AlertsPath: 200_000}
	for name, most := range mostBytes {
		if size := len(files[name]); size > most {
			t.Errorf("%s has %d bytes, want at most %d", name, size, most)
		}
	}
	if !bytes.Contains(files["tables/tests.js"], []byte("suite::test 4999")) {
		t.Error("the last test is not among the rows that load on demand")
	}
}
