package render

import (
	"fmt"
	"strconv"

	"almanac/internal/collect"
	"almanac/internal/words"
	"almanac/render/doc"
	"almanac/render/pages"
)

// A cell may wrap if its text or its second line has more bytes than this.
const (
	longestUnwrappedText   = 22
	longestUnwrappedDetail = 44
)

// rowsShownAtFirst is how many rows show until the reader asks for more. Without a script, all in the page do.
func rowsShownAtFirst(section *doc.Section) int {
	switch section.Length {
	case doc.Whole:
		return len(section.Table.Rows)
	case doc.Folded:
		return 5
	default:
		return 15
	}
}

// startScrollBox opens an element in which a wide table scrolls sideways, also by keyboard.
func (p *htmlPage) startScrollBox(label string) {
	p.body.markup(`<div class="scroll" tabindex="0" role="group"`).attribute("aria-label", label).markup(">")
}

func (p *htmlPage) writeTable(section *doc.Section) {
	w := &p.body
	table := section.Table
	shown := rowsShownAtFirst(section)
	inPage := p.rowsInPage(section)
	numeric := numericColumns(table)

	p.startScrollBox(section.Title)
	w.markup("<table").attribute("data-shown", strconv.Itoa(shown))
	if p.hasFiles(section) {
		w.attribute("data-rows", strconv.Itoa(len(table.Rows))).attribute("data-file", rowsPath(section))
	}
	if section.IfNoMatch != "" {
		w.attribute("data-no-match", section.IfNoMatch)
	}
	if section.OmittedPrefix != "" {
		w.attribute("data-omitted-prefix", section.OmittedPrefix)
	}
	w.markup("><thead><tr>")
	for column := range table.Headers {
		p.writeHeader(table, column)
	}
	w.markup("</tr></thead><tbody>\n")
	for i, row := range table.Rows[:inPage] {
		p.writeRow(row, numeric, i >= shown)
	}
	w.markup("</tbody></table></div>")
	if later := len(table.Rows) - inPage; later > 0 {
		w.markup(`<noscript><p class="note">`).text("The CSV has " + words.Count(later, "more row") + ".")
		w.markup("</p></noscript>")
	}
}

func numericColumns(table *doc.Table) []bool {
	numeric := make([]bool, len(table.Headers))
	for column := range numeric {
		numeric[column] = table.Numeric(column)
	}
	return numeric
}

func (p *htmlPage) writeHeader(table *doc.Table, column int) {
	w := &p.body
	header := table.Headers[column]
	w.markup(`<th scope="col"`)
	if table.Numeric(column) {
		w.markup(` class="n"`)
	} else if table.HasStates(column) {
		w.markup(` class="state"`)
	}
	if header.Definition != "" {
		w.attribute("title", header.Definition)
	}
	w.markup(">").text(header.Heading).markup("</th>")
}

func (p *htmlPage) writeRow(row doc.Row, numeric []bool, hiddenAtFirst bool) {
	w := &p.body
	w.markup("<tr")
	if row.ID != "" {
		w.attribute("id", row.ID)
	}
	if hiddenAtFirst {
		w.markup(` class="later"`)
	}
	w.markup(">")
	for column := range row.Cells {
		p.writeCell(&row.Cells[column], numeric[column])
	}
	w.markup("</tr>\n")
}

func (p *htmlPage) writeCell(cell *doc.Cell, inNumericColumn bool) {
	w := &p.body
	w.markup("<td")
	if inNumericColumn {
		w.markup(` class="n"`)
	} else if mayWrap(cell) {
		w.markup(` class="long"`)
	}
	if cell.Numeric {
		// tables.js sorts by this, or by the text where that is the same.
		if value := sortValue(cell); value != cell.Text {
			w.attribute("data-v", value)
		}
	}
	w.markup(">")
	p.writeCellText(cell)
	p.writeRuns(cell.RunIDs)
	p.writeLines(cell.Lines)
	if cell.Detail != "" {
		w.element("small", cell.Detail)
	}
	w.markup("</td>")
}

func sortValue(cell *doc.Cell) string { return strconv.FormatFloat(cell.Value, 'g', 7, 64) }

func mayWrap(cell *doc.Cell) bool {
	lines := doc.JoinLines(cell.Lines, func(part *doc.Cell) string { return part.Text })
	return len(cell.Text)+len(lines) > longestUnwrappedText || len(cell.Detail) > longestUnwrappedDetail
}

// writeLines folds the end of a long list away.
func (p *htmlPage) writeLines(lines []doc.Line) {
	for _, line := range collect.First(lines, shownLines) {
		p.writeLine(line)
	}
	if len(lines) <= shownLines {
		return
	}
	rest := lines[shownLines:]
	p.body.markup("<details>").element("summary", fmt.Sprintf("%d more", len(rest)))
	for _, line := range rest {
		p.writeLine(line)
	}
	p.body.markup("</details>")
}

func (p *htmlPage) writeLine(line doc.Line) {
	p.body.markup("<div>")
	for i := range line {
		if i > 0 {
			p.body.markup(" ")
		}
		p.writeCellText(&line[i])
	}
	p.body.markup("</div>")
}

func (p *htmlPage) writeCellText(cell *doc.Cell) {
	w := &p.body
	if cell.Link != "" {
		w.markup("<a").attribute("href", p.link(cell.Link)).markup(">")
	}
	if cell.Tone != doc.NoTone {
		w.markup("<span").attribute("class", string(cell.Tone)).markup(">")
	}
	if cell.Code {
		w.element("code", cell.Text)
	} else {
		w.text(cell.Text)
	}
	if cell.Tone != doc.NoTone {
		w.markup("</span>")
	}
	if cell.Link != "" {
		w.markup("</a>")
	}
}

// writeRuns links to the newest few runs, and counts the others.
func (p *htmlPage) writeRuns(ids []int64) {
	w := &p.body
	for i, id := range collect.Last(ids, shownRuns) {
		if i > 0 {
			w.markup(" ")
		}
		endTag := p.startRunLink(id)
		w.markup(">").text(strconv.FormatInt(id, 10)).markup(endTag)
	}
	if earlier := len(ids) - shownRuns; earlier > 0 {
		w.element("small", fmt.Sprintf("and %d earlier", earlier))
	}
}

// startRunLink begins a link to a run, or a span if the run has no address. It leaves the start tag open.
func (p *htmlPage) startRunLink(id int64) (endTag string) {
	link := pages.RunLink(p.site.Record, id)
	if link == "" {
		p.body.markup("<span")
		return "</span>"
	}
	p.body.markup("<a").attribute("href", p.link(link))
	return "</a>"
}
