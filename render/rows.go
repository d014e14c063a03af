package render

// This file decides which rows of a table a page holds, and which it loads only on demand.

import (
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
		p := &htmlPage{page: &page}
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

// asScript is a file that hands a value to a function of the page. A page that was opened from a disk can load
// a script, but cannot fetch JSON.
func asScript(function string, value any) ([]byte, error) {
	return wrappedJSON(function+"(", value, ");\n")
}
