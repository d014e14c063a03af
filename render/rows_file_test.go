package render

import (
	"bytes"
	"strings"
	"testing"

	"almanac/render/doc"
	"almanac/render/internal/filled"
	"almanac/render/pages"
)

// fill does what assets/rows.js does.
func (f form) fill(values []string) string {
	text := f.Fixed[0]
	for i, place := range f.Gaps {
		text += values[place] + f.Fixed[i+1]
	}
	return text
}

func TestATablesFileGivesBackEveryCellInEveryFormat(t *testing.T) {
	s := &Site{Record: filled.Record("some text", true), URL: "https://acme.example/"}
	for _, page := range pages.Main(s.Record) {
		for _, section := range page.Sections {
			for column := range orNoTable(section.Table).Headers {
				checkColumn(t, s, &page, section.Table, column)
			}
		}
	}
}

func orNoTable(table *doc.Table) *doc.Table {
	if table == nil {
		return &doc.Table{}
	}
	return table
}

func checkColumn(t *testing.T, s *Site, page *doc.Page, table *doc.Table, column int) fileColumn {
	t.Helper()
	inCSV := csvColumnsOf(table, column)
	file := s.newColumnWriter(page, table).column(column)
	for i, row := range table.Rows {
		p := &htmlPage{site: s, page: page, body: htmlWriter{out: new(bytes.Buffer)}}
		p.writeCell(&row.Cells[column], table.Numeric(column))
		markdown := markdownWriter{site: s}
		forms := file.Forms[file.FormOf[file.CellOf[i]]]
		values := file.ValuesOf[file.CellOf[i]]
		for _, format := range []struct{ got, want string }{
			{got: forms.HTML.fill(values), want: p.body.out.String()},
			{got: forms.Markdown.fill(values), want: markdown.cell(&row.Cells[column])},
			{got: forms.CSV.fill(values), want: string(newCSVWriter().fields(inCSV, row))},
		} {
			if format.got != format.want {
				t.Errorf("got %q, want %q", format.got, format.want)
			}
		}
	}
	return file
}

func TestCellsThatAreAlikeShareAForm(t *testing.T) {
	columns := doc.Columns[string]{{Heading: "Test", Cell: func(name string) doc.Cell {
		return doc.Name(name).To("tests/" + doc.Slug(name) + ".html")
	}}}
	// The last two must be escaped, or look like the markup around them.
	names := []string{"cart::adds", "cart::removes", "cart::adds", "stock::keeps", `<b>"a|b"</b>`, "href="}
	s := &Site{Record: filled.Record("some text", true), URL: "https://acme.example/"}
	file := checkColumn(t, s, &doc.Page{}, columns.Table(names), 0)
	if len(file.ValuesOf) != 5 || len(file.Forms) != 3 {
		t.Errorf("got %d distinct cells and %d forms, want 5 and 3", len(file.ValuesOf), len(file.Forms))
	}
	if fixed := strings.Join(file.Forms[0].HTML.Fixed, "…"); fixed != `<td><a href="tests/…"><code>…</code></a></td>` {
		t.Errorf("the first form is %s", fixed)
	}
}
