package chart

import "almanac/render/doc"

// All colours here read on both a light and a dark page, since an image cannot know which it is on.
const ink = "#7d8896"

var toneColours = map[doc.Tone]string{
	doc.Good:  "#3a9e6a",
	doc.Warn:  "#d9a21b",
	doc.Bad:   "#d9534f",
	doc.Muted: "#8896a6",
	doc.Info:  "#3b82d9",
}

// Series take these in turn, so that they differ by more than their colour.
var (
	palette = []string{
		"#3b82d9",
		"#d9822b",
		"#2a9d8f",
		"#a367dc",
		"#d1578a",
		"#7f8c3a",
		"#55bfe0",
		"#9c6b4e",
		"#d4b72c",
		"#5c5fc4",
	}
	dashes  = []string{"none", "6 3", "2 3", "8 3 2 3"}
	markers = []string{circle, square, triangle, diamond}
)

// The markers, as SVG paths around the pen's position.
const (
	circle   = "m-3 0a3 3 0 1 0 6 0a3 3 0 1 0-6 0"
	square   = "m-3-3h6v6h-6z"
	triangle = "m0-4l4 7h-8z"
	diamond  = "m0-4l4 4l-4 4l-4-4z"
)

// hatchings defines the patterns that are laid over bars. Each is named by a prefix, and its tone.
const hatchings = `<defs>` +
	`<pattern id="%[1]swarn" width="5" height="5" patternUnits="userSpaceOnUse">` +
	`<circle cx="2" cy="2" r="1" fill="#fff" opacity=".6"/></pattern>` +
	`<pattern id="%[1]sbad" width="5" height="5" patternUnits="userSpaceOnUse">` +
	`<path d="M0 5L5 0" stroke="#fff" opacity=".6"/></pattern>` +
	`</defs>`

// style is how one series looks.
type style struct {
	colour   string
	dashes   string
	marker   string
	hatching string // the id of a pattern, or ""
}

func styleOf(c *doc.Chart, index int) style {
	s := style{
		colour: palette[index%len(palette)],
		dashes: dashes[index%len(dashes)],
		marker: markers[index%len(markers)],
	}
	tone := c.Series[index].Tone
	if tone != doc.NoTone {
		s.colour = toneColours[tone]
	}
	if tone == doc.Warn || tone == doc.Bad {
		s.hatching = string(tone)
	}
	return s
}
