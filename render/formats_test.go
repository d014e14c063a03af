package render

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"html"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"almanac/analyze"
	"almanac/internal/utc"
	"almanac/render/doc"
	"almanac/render/internal/golden"
	"almanac/render/md"
)

const (
	someDay = 20_700 * utc.Day
	// awkward means something to HTML, to markdown and to a spreadsheet.
	awkward = "=<img src=x> \"a\" | `b` [c](d) @e\n</template></script>"
)

// emptySite is a site about a week in which nothing happened.
func emptySite() *Site {
	record := &analyze.Record{
		Version:   "1.0",
		Repo:      "acme/widgets",
		RepoURL:   "https://github.example/acme/widgets",
		Generated: someDay,
		Window:    utc.Span{Since: someDay - 7*utc.Day, Until: someDay},
	}
	record.Coverage.Complete = true
	return &Site{Record: record, URL: "https://acme.example/ci/"}
}

// tableOf has one column, with the given cells.
func tableOf(cells ...doc.Cell) *doc.Table {
	columns := doc.Columns[doc.Cell]{
		{Heading: "Value", Definition: "Any value.", Cell: func(c doc.Cell) doc.Cell { return c }},
	}
	return columns.Table(cells)
}

func chartOf(name string) *doc.Chart {
	series := doc.Series{Name: name}
	series.Add(float64(someDay-utc.Day), 0)
	series.Add(float64(someDay), 0.5)
	return &doc.Chart{Kind: doc.Bars, Unit: doc.UnitPercent, Series: []doc.Series{series}}
}

func gridOf(lane string) *doc.Grid {
	return &doc.Grid{
		RunIDs: []int64{1, 2, 3, 4},
		Times:  []utc.Time{someDay - utc.Day, someDay, someDay, someDay},
		Rows:   []doc.GridRow{{Lane: lane, Outcomes: []doc.Outcome("py f")}},
	}
}

// pageOfEverything has every kind of section and of cell, with text in each place that can hold some.
func pageOfEverything(text string) *doc.Page {
	cells := tableOf(
		doc.Text(text).With(text),
		doc.Name(text).To("flakes.html#tests"),
		doc.Status(text, doc.Bad),
		doc.Runs(1, 2, 3),
		doc.List(slices.Repeat([]doc.Line{{doc.Name(text).To("flakes.html"), doc.Int(1)}}, shownLines+1)...),
	)
	numbers := tableOf(doc.Int(1200).AtMost(), doc.MaybeInt(nil))
	numbers.Headers[0] = doc.Header{Heading: text, Definition: text}
	numbers.Rows[0].ID = "first"
	return &doc.Page{
		Path:  "all.html",
		Title: text,
		Lead:  text,
		Tiles: []doc.Tile{{Label: text, Value: text, Detail: text, Link: "flakes.html"}},
		Sections: []doc.Section{
			{ID: "cells", Title: text, Note: text, Half: true, Table: cells},
			{ID: "numbers", Title: "Numbers", Half: true, More: "flakes.html", Table: numbers},
			{ID: "chart", Title: text, Half: true, Chart: chartOf(text)},
			{ID: "grid", Title: "Grid", Grid: gridOf(text)},
			{ID: "log", Title: "Log", Log: &doc.Log{Lines: []string{"before", text}, Headline: text}},
			{ID: "none", Title: "None", IfEmpty: text, Table: tableOf()},
			{ID: "empty", Title: "Empty", Table: tableOf()},
		},
		Notes: []string{text},
	}
}

func htmlOf(t *testing.T, site *Site, page *doc.Page) string {
	t.Helper()
	content, err := site.html(page, []doc.Page{*page})
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

func markdownOf(site *Site, page *doc.Page) string {
	m := markdownWriter{site: site, charts: chartsAsImages}
	return m.report(*page)
}

func TestAPageInEachFormat(t *testing.T) {
	golden.Compare(t, "page.html", htmlOf(t, emptySite(), pageOfEverything("text")))
	golden.Compare(t, "page.md", markdownOf(emptySite(), pageOfEverything(awkward)))
}

func TestTextAddsNoMarkupToHTML(t *testing.T) {
	for _, pin := range []string{"", "cited"} {
		site := emptySite()
		site.Pin = pin
		plain := htmlOf(t, site, pageOfEverything(strings.Repeat("x", len(awkward))))
		got := htmlOf(t, site, pageOfEverything(awkward))
		for _, sign := range []string{"<", ">", `="`} {
			if strings.Count(got, sign) != strings.Count(plain, sign) {
				t.Errorf("with the pin %q, the text adds a %s:\n%s", pin, sign, got)
			}
		}
		if !strings.Contains(got, "<code>"+html.EscapeString(awkward)+"</code>") {
			t.Errorf("with the pin %q, the name is not shown whole:\n%s", pin, got)
		}
	}
}

func TestTextAddsNoLineOrCellToMarkdown(t *testing.T) {
	plain := markdownOf(emptySite(), pageOfEverything("x"))
	got := strings.ReplaceAll(markdownOf(emptySite(), pageOfEverything(awkward)), `\|`, "")
	got = strings.Replace(got, md.Code(awkward), "", 1) // the log is in no table, so its pipe needs no escape
	for _, sign := range []string{"\n", "|"} {
		if strings.Count(got, sign) != strings.Count(plain, sign) {
			t.Errorf("the text adds a %q:\n%s", sign, got)
		}
	}
}

func TestLinksInMarkdownWorkWhereverItIsPasted(t *testing.T) {
	tests := []struct {
		name    string
		siteURL string
		link    string
		want    string
	}{
		{
			name:    "a published page",
			siteURL: "https://a.example/",
			link:    "b.html",
			want:    "[x](https://a.example/b.html)",
		},
		{name: "a page that is not published", link: "b.html", want: "x"},
		{name: "GitHub", link: "https://github.example/c", want: "[x](https://github.example/c)"},
		{name: "an address that would end the link", link: "https://github.example/c) d", want: "x"},
	}
	for _, test := range tests {
		m := markdownWriter{site: &Site{URL: test.siteURL}}
		if got := m.link("x", test.link); got != test.want {
			t.Errorf("%s: got %q, want %q", test.name, got, test.want)
		}
	}
}

func TestRunsAreNoLinksWithoutAWebAddress(t *testing.T) {
	site := emptySite()
	site.Record.RepoURL = "file:///widgets"
	if got := htmlOf(t, site, pageOfEverything("x")); strings.Contains(got, "widgets/actions") {
		t.Errorf("a run is linked:\n%s", got)
	}
}

func TestLongTables(t *testing.T) {
	var cells []doc.Cell
	for i := range 60 {
		cells = append(cells, doc.Int(i))
	}
	tests := []struct {
		length       doc.Length
		wantHidden   int
		wantMarkdown int
	}{
		{length: doc.Folded, wantHidden: 55, wantMarkdown: 15},
		{length: doc.Usual, wantHidden: 45, wantMarkdown: 50},
		{length: doc.Whole, wantHidden: 0, wantMarkdown: 60},
	}
	for _, test := range tests {
		page := &doc.Page{Sections: []doc.Section{{Length: test.length, Table: tableOf(cells...)}}}
		if got := strings.Count(htmlOf(t, emptySite(), page), `class="later"`); got != test.wantHidden {
			t.Errorf("length %d: HTML hides %d rows, want %d", test.length, got, test.wantHidden)
		}
		wantEnd := fmt.Sprintf("| %d |\n", test.wantMarkdown-1)
		if more := len(cells) - test.wantMarkdown; more > 0 {
			wantEnd += fmt.Sprintf("\n%d more rows in the site and in report.json.\n", more)
		}
		if got := markdownOf(emptySite(), page); !strings.HasSuffix(got, wantEnd) {
			t.Errorf("length %d: markdown does not end in %q:\n%s", test.length, wantEnd, got)
		}
	}
}

func TestCSV(t *testing.T) {
	tests := []struct {
		name string
		cell doc.Cell
		want []string
	}{
		{name: "a number is not formatted", cell: doc.Seconds(new(1234.5)), want: []string{"1234.5"}},
		{name: "a negative number is no formula", cell: doc.Int(-1), want: []string{"-1"}},
		{name: "unknown is empty", cell: doc.MaybeInt(nil).With("n=0"), want: []string{"", "n=0"}},
		{name: "every run", cell: doc.Runs(1, 2, 3), want: []string{"1 2 3"}},
		{
			name: "every line",
			cell: doc.List(doc.Line{doc.Name("=a"), doc.Int(1)}, doc.Line{doc.Text("b")}),
			want: []string{"'=a 1; b"},
		},
		{name: "an upper bound", cell: doc.Int(1).AtMost().With("n=2"), want: []string{"1", "upper bound; n=2"}},
		{name: "a lower bound", cell: doc.Int(1).AtLeast(), want: []string{"1", "lower bound;"}},
		{name: "a formula", cell: doc.Name(awkward), want: []string{"'" + awkward}},
		{name: "a formula after a tab", cell: doc.Text("\t+1").With("@x"), want: []string{"'\t+1", "'@x"}},
	}
	for _, test := range tests {
		rows, err := csv.NewReader(bytes.NewReader(tableCSV(tableOf(test.cell)))).ReadAll()
		if err != nil {
			t.Fatalf("%s: %v", test.name, err)
		}
		if diff := cmp.Diff(test.want, rows[1]); diff != "" {
			t.Errorf("%s:\n%s", test.name, diff)
		}
	}
}

func TestCSVNamesUnits(t *testing.T) {
	tests := []struct {
		name  string
		cells []doc.Cell
		want  string
	}{
		{name: "a count has none", cells: []doc.Cell{doc.Int(1)}, want: "Value\n1\n"},
		{name: "one unit", cells: []doc.Cell{doc.Seconds(new(90.0))}, want: "Value (seconds)\n90\n"},
		{
			name:  "several",
			cells: []doc.Cell{doc.Seconds(new(90.0)), doc.Percent(new(0.5))},
			want:  "Value,Value (unit)\n90,seconds\n0.5,fraction\n",
		},
	}
	for _, test := range tests {
		if got := string(tableCSV(tableOf(test.cells...))); got != test.want {
			t.Errorf("%s: got %q, want %q", test.name, got, test.want)
		}
	}
}
