package render

// This file holds the strip of a test's newest outcomes.

import (
	"fmt"
	"strconv"

	"almanac/render/doc"
)

// squaresUnderADate is how many squares a date is as wide as.
const squaresUnderADate = 3

// writeGrid puts the newest run first, so that it is in view on any screen.
func (p *htmlPage) writeGrid(grid *doc.Grid) {
	w := &p.body
	p.startScrollBox("Outcomes of the newest runs")
	w.markup(`<div class="strip">`)
	p.writeDates(grid)
	for _, row := range grid.Rows {
		w.element("code", row.Lane).markup(`<div class="squares">`)
		for i := len(row.Outcomes) - 1; i >= 0; i-- {
			p.writeOutcome(row.Outcomes[i], grid, i)
		}
		w.markup("</div>")
	}
	w.markup("</div></div>")
}

// writeDates labels the newest run of each day, where the label before it leaves room.
func (p *htmlPage) writeDates(grid *doc.Grid) {
	w := &p.body
	w.markup(`<div class="dates">`)
	free := 0
	for place := range grid.Times {
		i := len(grid.Times) - 1 - place
		newestOfItsDay := place == 0 || grid.Times[i].Midnight() != grid.Times[i+1].Midnight()
		fits := place == 0 || place+squaresUnderADate <= len(grid.Times)
		if newestOfItsDay && place >= free && fits {
			w.markup("<span").attribute("style", "--place:"+strconv.Itoa(place)).markup(">")
			w.text(grid.Times[i].UTC().Format("Jan 2")).markup("</span>")
			free = place + squaresUnderADate
		}
	}
	w.markup("</div>")
}

// writeOutcome draws one square. Only a miss links to its run: the others are many, and are kept short.
func (p *htmlPage) writeOutcome(outcome doc.Outcome, grid *doc.Grid, column int) {
	w := &p.body
	switch outcome {
	case doc.NotRun:
		w.markup("<b></b>")
	case doc.Passed:
		w.element("i", outcome.Sign())
	case doc.PassedOnRetry, doc.Failed:
		id := grid.RunIDs[column]
		endTag := p.startRunLink(id)
		w.attribute("class", string(outcome))
		w.attribute("title", fmt.Sprintf("%s in run %d, %s", outcome.Meaning(), id, doc.When(grid.Times[column]).Text))
		w.markup(">").text(outcome.Sign()).markup(endTag)
	}
}
