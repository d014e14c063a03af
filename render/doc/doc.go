// Package doc is a report as pages, sections, tables and charts, in no particular format.
// Every string in it is plain text: each format escapes for itself.
package doc

import "slices"

// Tone is how good or bad a thing is. Formats show it by a sign as well as a colour.
type Tone string

// The tones. Their values are classes in the site's style sheet.
const (
	NoTone Tone = ""
	Good   Tone = "good"
	Warn   Tone = "warn"
	Bad    Tone = "bad"
	Muted  Tone = "muted"
	Info   Tone = "info"
)

// Page is one address of the site.
type Page struct {
	Path  string // from the site's root
	Title string
	// MenuTitle stands for a long title in the navigation. If it is empty, the title is used.
	MenuTitle string
	// Topic is the path of the page that this one belongs under, if any.
	Topic string
	// Lead is the page's first sentence, and Tone is that sentence's.
	Lead string
	Tone Tone
	// Dated is the window that the page shows, if that is not the site's.
	Dated string
	// MenuPaths has, by the path of an entry of the navigation, the page that it leads to from here instead.
	MenuPaths map[string]string
	// Off is set if the page's topic has no data. It says how to get some, in place of the lead and the sections.
	Off      string
	Tiles    []Tile
	Sections []Section
	Notes    []string // under the last section
	// Neighbours are links to the pages beside this one.
	Neighbours []Cell
	// Scripts names the files in assets that only this page needs.
	Scripts []string
}

// IsOff reports whether the page's topic has no data.
func (p *Page) IsOff() bool { return p.Off != "" }

// Shows reports whether one of the page's sections is shown.
func (p *Page) Shows(s *Section) bool { return !p.IsOff() && (!s.Empty() || s.IfEmpty != "") }

// HasContent reports whether any section has something to show.
func (p *Page) HasContent() bool {
	return slices.ContainsFunc(p.Sections, func(s Section) bool { return !s.Empty() })
}

// Tile is a headline figure.
type Tile struct {
	Label  string
	Value  string
	Detail string // a second, lesser line
	Link   string // as a cell's
	Tone   Tone
	// Definition says what the figure means, in a sentence or two.
	Definition string
}

// Meaning gives the tile its definition.
func (t Tile) Meaning(definition string) Tile {
	t.Definition = definition
	return t
}

// Empty reports whether the tile has no figure to show.
func (t Tile) Empty() bool { return t.Value == "" }

// Badge is a figure as a small image, for a README.
type Badge struct {
	Name  string // of its file, without the folder or the extension
	Label string
	Value string
	Tone  Tone
}

// Section is one thing to cite. It holds one chart, table, grid, log or matrix.
type Section struct {
	// ID is its anchor, and names its CSV or SVG file. It never changes, and is unique among the main pages.
	ID    string
	Title string
	// Note says what the section shows.
	Note string
	// IfEmpty is shown if there is nothing else to show. Without it, an empty section is left out.
	IfEmpty string
	// IfNoMatch answers a search of its table that finds no row. If it is empty, a general sentence does.
	IfNoMatch string
	// OmittedPrefix is what its table leaves off the start of each name, and a search therefore off each word.
	OmittedPrefix string
	// More is set if the section is an excerpt, and links to the whole.
	More string
	// Half lets it share a row with a neighbour that also has Half set.
	Half   bool
	Length Length

	Chart  *Chart
	Table  *Table
	Grid   *Grid
	Log    *Log
	Matrix *Matrix
}

// Log is some lines of a job's output, or of a file.
type Log struct {
	Lines []string
	// Headline is the text that says why the job failed. The lines that hold it stand out.
	Headline string
	// Language is set if the lines are for pasting into a file. Their indentation is then kept in every format.
	Language string
}

// Length is how much of a long table shows before the reader asks for more.
type Length int

// The lengths.
const (
	Usual  Length = iota
	Folded        // a few rows, for evidence that most readers pass over
	Whole         // every row, for a table of reference
)

// IsExcerpt reports whether another page has the whole of the section.
func (s *Section) IsExcerpt() bool { return s.More != "" }

// Empty reports whether there is nothing to show.
func (s *Section) Empty() bool {
	switch {
	case s.Chart != nil:
		return len(s.Chart.Series) == 0
	case s.Table != nil:
		return len(s.Table.Rows) == 0
	case s.Grid != nil:
		return len(s.Grid.Rows) == 0
	case s.Matrix != nil:
		return len(s.Matrix.Rows) == 0
	case s.Log != nil:
		return len(s.Log.Lines) == 0
	}
	return true
}
