package render

// This file holds what a page loads only on demand: the far rows of a long table, and each row as CSV.

import (
	"fmt"

	"almanac/internal/collect"
	"almanac/render/doc"
)

// mostRowsInPage keeps a main page quick, however long its tables are.
const mostRowsInPage = 100

func rowsPath(s *doc.Section) string { return "tables/" + s.ID + ".js" }

// hasFiles reports whether a section is a table whose rows are also in files of their own.
func (p *htmlPage) hasFiles(section *doc.Section) bool {
	return section.Table != nil && p.isMain() && !section.IsExcerpt()
}

// rowsInPage is how many of a section's rows the page itself holds.
func (p *htmlPage) rowsInPage(section *doc.Section) int {
	if section.Table == nil {
		return 0
	}
	if !p.hasFiles(section) || section.Length == doc.Whole {
		return len(section.Table.Rows)
	}
	return min(len(section.Table.Rows), mostRowsInPage)
}

func findLaterRows(mainPages []doc.Page) map[string]string {
	sectionOf := map[string]string{}
	for _, page := range mainPages {
		p := &htmlPage{Page: &page}
		for _, section := range page.Sections {
			if section.Table == nil {
				continue
			}
			for _, row := range section.Table.Rows[p.rowsInPage(&section):] {
				if row.ID != "" {
					sectionOf[page.Path+"#"+row.ID] = section.ID
				}
			}
		}
	}
	return sectionOf
}

// tableFile is the argument of receiveRows in tables.js.
type tableFile struct {
	Section string `json:"section"`
	// HTML and Markdown are of the rows that the page lacks.
	HTML     string   `json:"html"`
	Markdown []string `json:"markdown"`
	// CSV has the headings, and then every row.
	CSV []string `json:"csv"`
}

func (s *Site) rowsScript(page *doc.Page, section *doc.Section) ([]byte, error) {
	p := &htmlPage{Site: s, Page: page}
	later := section.Table.Rows[p.rowsInPage(section):]
	numeric := numericColumns(section.Table)
	for _, row := range later {
		p.writeRow(row, numeric, false)
	}
	m := markdownWriter{site: s}
	return asScript("receiveRows", tableFile{
		Section:  section.ID,
		HTML:     string(p.body.html()),
		Markdown: collect.Map(later, m.row),
		CSV:      csvRecords(section.Table),
	})
}

// asScript is a file that hands a value to a function of the page. A page that was opened from a disk can load
// a script, but cannot fetch JSON.
func asScript(function string, value any) ([]byte, error) {
	argument, err := asJSON(value)
	return fmt.Appendf(nil, "%s(%s);\n", function, argument), err
}
