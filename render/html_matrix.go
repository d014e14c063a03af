package render

// This file writes the grid of commits by jobs. matrix.js lets the arrow keys move through it.

import (
	"strconv"
	"strings"

	"almanac/internal/collect"
	"almanac/render/doc"
)

func (p *htmlPage) writeMatrix(m *doc.Matrix) {
	p.hasMatrix = true
	w := &p.body
	w.markup(`<ul class="key">`)
	for _, mark := range m.Legend {
		w.markup("<li><i").attribute("class", "mark "+string(mark.Look)).markup(">").text(mark.Sign).markup("</i>")
		w.text(mark.Meaning).markup("</li>")
	}
	w.markup(`</ul><div class="matrix"><table><thead>`)
	p.writeMatrixGroups(m.Columns)
	w.markup(`<tr><th scope="col">Commit</th>`)
	for _, column := range m.Columns {
		w.markup(`<th scope="col">`)
		p.writeMaybeLink(column.Link, column.Name)
		w.markup("</th>")
	}
	w.markup("</tr></thead><tbody>")
	for i := range m.Rows {
		p.writeMatrixRow(&m.Rows[i])
	}
	w.markup("</tbody></table></div>")
}

func (p *htmlPage) writeMatrixGroups(columns []doc.MatrixColumn) {
	w := &p.body
	w.markup(`<tr class="groups"><td></td>`)
	first := 0
	for i, column := range columns {
		if i+1 < len(columns) && columns[i+1].Group == column.Group {
			continue
		}
		w.markup(`<th scope="colgroup"`).attribute("colspan", strconv.Itoa(i+1-first))
		w.attribute("title", column.Group).markup(">").element("span", column.Group).markup("</th>")
		first = i + 1
	}
	w.markup("</tr>")
}

func (p *htmlPage) writeMatrixRow(row *doc.MatrixRow) {
	w := &p.body
	w.markup(`<tr><th scope="row"><div class="commit"><code>`)
	p.writeMaybeLink(row.Commit.Link, row.Commit.Text)
	w.markup("</code> ").element("time", row.When).markup(" ")
	p.writeMaybeLink(row.Pull.Link, row.Pull.Text)
	w.markup(" <b").attribute("title", row.Title).markup(">").text(row.Title).markup("</b></div>")
	for _, line := range row.Lines {
		w.element("samp", line)
	}
	w.markup("</th>")
	for _, mark := range row.Marks {
		w.markup("<td>")
		if mark.Look != "" {
			p.writeMark(mark)
		}
		w.markup("</td>")
	}
	w.markup("</tr>\n")
}

func (p *htmlPage) writeMark(mark doc.Mark) {
	w := &p.body
	w.markup("<a").attribute("class", "mark "+string(mark.Look))
	if mark.Link != "" {
		w.attribute("href", p.link(mark.Link))
	}
	w.attribute("title", strings.TrimSuffix(mark.Meaning+": "+mark.Line, ": "))
	w.markup(">").text(mark.Sign).markup("</a>")
}

func (p *htmlPage) writeMaybeLink(link, text string) {
	if link == "" {
		p.body.element("span", text)
		return
	}
	p.body.link(p.link(link), text)
}

// matrixColumns shows a matrix as a table, with each commit's marks as a string of signs.
var matrixColumns = doc.Columns[doc.MatrixRow]{
	{Heading: "Commit", Cell: func(row doc.MatrixRow) doc.Cell { return row.Commit.With(row.Title) }},
	{Heading: "Jobs", Cell: markSigns},
	{Heading: "Why", Cell: func(row doc.MatrixRow) doc.Cell { return doc.Name(strings.Join(row.Lines, "; ")) }},
}

func markSigns(row doc.MatrixRow) doc.Cell {
	signs := collect.Map(row.Marks, func(mark doc.Mark) string {
		if mark.Look == "" {
			return "_"
		}
		return mark.Sign
	})
	return doc.Name(strings.Join(signs, ""))
}
