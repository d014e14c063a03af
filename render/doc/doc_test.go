package doc_test

import (
	"math/rand"
	"regexp"
	"strings"
	"testing"
	"testing/quick"

	"github.com/google/go-cmp/cmp"

	"almanac/internal/utc"
	"almanac/render/doc"
)

func TestCells(t *testing.T) {
	unknown := doc.Cell{Text: doc.Unknown}
	tests := []struct {
		name string
		got  doc.Cell
		want doc.Cell
	}{
		{name: "a name is code", got: doc.MaybeName(new("build")), want: doc.Cell{Text: "build", Code: true}},
		{name: "an empty name is blank", got: doc.Name(""), want: doc.Blank()},
		{name: "a count", got: doc.MaybeInt(new(1234)), want: doc.Cell{Text: "1,234", Numeric: true, Value: 1234}},
		{name: "zero is a number", got: doc.Int(0), want: doc.Cell{Text: "0", Numeric: true}},
		{
			name: "a fraction",
			got:  doc.Percent(new(0.25)),
			want: doc.Cell{Text: "25.0%", Numeric: true, Value: 0.25, Measure: doc.AsFraction},
		},
		{
			name: "a duration",
			got:  doc.Seconds(new(870.0)),
			want: doc.Cell{Text: "14m 30s", Numeric: true, Value: 870, Measure: doc.InSeconds},
		},
		{name: "a time", got: doc.When(utc.Day + 90*utc.Minute), want: doc.Text("1970-01-02 01:30")},
		{name: "a day", got: doc.Date(utc.Day + utc.Hour), want: doc.Text("1970-01-02")},
		{name: "an unknown day", got: doc.Date(0), want: unknown},
		{name: "a verdict", got: doc.Status("red", doc.Bad), want: doc.Cell{Text: "red", Tone: doc.Bad}},
		{name: "an unknown name", got: doc.MaybeName(nil), want: unknown},
		{name: "an unknown count", got: doc.MaybeInt(nil), want: unknown},
		{name: "an unknown fraction", got: doc.Percent(nil), want: unknown.In(doc.AsFraction)},
		{name: "an unknown time", got: doc.When(0), want: unknown},
		{name: "an unknown value has no upper bound", got: doc.MaybeInt(nil).AtMost(), want: unknown},
		{name: "an unknown value has no lower bound", got: doc.MaybeInt(nil).AtLeast(), want: unknown},
		{
			name: "an upper bound",
			got:  doc.Int(3).AtMost(),
			want: doc.Cell{Text: "≤ 3", Numeric: true, Value: 3, Bound: doc.AtMost},
		},
		{
			name: "a lower bound",
			got:  doc.Int(3).AtLeast(),
			want: doc.Cell{Text: "≥ 3", Numeric: true, Value: 3, Bound: doc.AtLeast},
		},
	}
	for _, test := range tests {
		if diff := cmp.Diff(test.want, test.got); diff != "" {
			t.Errorf("%s:\n%s", test.name, diff)
		}
	}
}

func TestATileKeepsAllThatItsCellShows(t *testing.T) {
	got := doc.Int(2).With("of 3").To("flakes.html").Toned(doc.Warn).Tile("Flaky")
	want := doc.Tile{Label: "Flaky", Value: "2", Detail: "of 3", Link: "flakes.html", Tone: doc.Warn}
	if got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestListsOnOneLine(t *testing.T) {
	list := doc.List(doc.Line{doc.Name("a"), doc.Int(1)}, doc.Line{doc.Runs(7, 8)})
	got := doc.JoinLines(list.Lines, func(part *doc.Cell) string { return part.Text + doc.ListRuns(part.RunIDs) })
	if want := "a 1; 7 8"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestATableFollowsItsColumns(t *testing.T) {
	columns := doc.Columns[string]{
		{Heading: "Word", Definition: "As given.", Cell: doc.Text},
		{Heading: "Length", Definition: "In bytes.", Cell: func(word string) doc.Cell { return doc.Int(len(word)) }},
	}
	want := &doc.Table{
		Headers: []doc.Header{{Heading: "Word", Definition: "As given."}, {Heading: "Length", Definition: "In bytes."}},
		Rows: []doc.Row{
			{ID: "ONE", Cells: []doc.Cell{doc.Text("one"), doc.Int(3)}},
			{ID: "THREE", Cells: []doc.Cell{doc.Text("three"), doc.Int(5)}},
		},
	}
	if diff := cmp.Diff(want, columns.AnchoredTable([]string{"one", "three"}, strings.ToUpper)); diff != "" {
		t.Error(diff)
	}
}

func TestAColumnIsNumericByItsFirstValue(t *testing.T) {
	tests := []struct {
		name  string
		cells []doc.Cell
		want  bool
	}{
		{name: "a number after gaps", cells: []doc.Cell{doc.Blank(), doc.MaybeInt(nil), doc.Int(1)}, want: true},
		{name: "text first", cells: []doc.Cell{doc.Text("none"), doc.Int(1)}, want: false},
		{name: "no value", cells: []doc.Cell{doc.MaybeInt(nil)}, want: false},
	}
	columns := doc.Columns[doc.Cell]{{Cell: func(c doc.Cell) doc.Cell { return c }}}
	for _, test := range tests {
		if got := columns.Table(test.cells).Numeric(0); got != test.want {
			t.Errorf("%s: got %v, want %v", test.name, got, test.want)
		}
	}
}

func TestAPageShowsOnlySectionsWithContent(t *testing.T) {
	filled := doc.Section{Table: &doc.Table{Rows: []doc.Row{{}}}}
	tests := []struct {
		name    string
		page    doc.Page
		section doc.Section
		want    bool
	}{
		{name: "a table with a row", section: filled, want: true},
		{name: "a chart with a series", section: doc.Section{Chart: &doc.Chart{Series: []doc.Series{{}}}}, want: true},
		{name: "a grid with a lane", section: doc.Section{Grid: &doc.Grid{Rows: []doc.GridRow{{}}}}, want: true},
		{name: "a table without rows", section: doc.Section{Table: &doc.Table{}}},
		{name: "a chart without series", section: doc.Section{Chart: &doc.Chart{}}},
		{name: "only a title", section: doc.Section{Title: "Nothing"}},
		{name: "a page that is off", page: doc.Page{Off: "No data."}, section: filled},
	}
	for _, test := range tests {
		if got := test.page.Shows(&test.section); got != test.want {
			t.Errorf("%s: got %v, want %v", test.name, got, test.want)
		}
	}
}

func TestOutcomesDifferInSignAndMeaning(t *testing.T) {
	seen := map[string]bool{}
	for _, outcome := range []doc.Outcome{doc.NotRun, doc.Passed, doc.PassedOnRetry, doc.Failed} {
		for _, text := range []string{outcome.Sign(), outcome.Meaning()} {
			if seen[text] {
				t.Errorf("%q stands for two outcomes", text)
			}
			seen[text] = true
		}
	}
}

// These are in published addresses, so no release may change them.
func TestSlugsNeverChange(t *testing.T) {
	tests := []struct {
		parts []string
		want  string
	}{
		{parts: []string{"watcher_test::test_rename"}, want: "watcher-test-test-rename-11b15815jyu"},
		{parts: []string{"ci.yml", "test (ubuntu)"}, want: "ci-yml-test-ubuntu-xsx4jjeeio"},
		{parts: []string{"試験"}, want: "x-dlayryymvi"},
	}
	for _, test := range tests {
		if got := doc.Slug(test.parts...); got != test.want {
			t.Errorf("Slug(%q) = %q, want %q", test.parts, got, test.want)
		}
	}
}

func TestSlugsAreSafeAndKeepTextsApart(t *testing.T) {
	safe := regexp.MustCompile(`^[a-z0-9][a-z0-9-]{2,59}$`)
	property := func(a, b string) bool {
		slug := doc.Slug(a, b)
		return safe.MatchString(slug) && slug != doc.Slug(a+b) && slug != doc.Slug(a, b+"/..")
	}
	if err := quick.Check(property, &quick.Config{Rand: rand.New(rand.NewSource(1))}); err != nil {
		t.Error(err)
	}
}
