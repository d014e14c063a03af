package chart

import (
	"bytes"
	"fmt"
	"html"
	"unicode/utf8"

	"almanac/render/doc"
)

// Badge draws a label on grey, and beside it a value on the colour of its tone.
func Badge(b doc.Badge) []byte {
	fill := toneColours[b.Tone]
	if b.Tone == doc.NoTone {
		fill = toneColours[doc.Muted]
	}
	// The viewer picks the font, so these widths are estimates: some padding, and 6.5 or 7 pixels a character.
	labelWidth := 12 + 13*utf8.RuneCountInString(b.Label)/2
	valueWidth := 14 + 7*utf8.RuneCountInString(b.Value)
	wholeWidth := labelWidth + valueWidth
	label := html.EscapeString(b.Label)
	value := html.EscapeString(b.Value)

	var svg bytes.Buffer
	fmt.Fprintf(&svg, `<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="20" role="img"`, wholeWidth)
	svg.WriteString(` font-family="Verdana,DejaVu Sans,sans-serif" font-size="11" text-anchor="middle">`)
	fmt.Fprintf(&svg, `<title>%s: %s</title>`, label, value)
	fmt.Fprintf(&svg, `<rect width="%d" height="20" rx="3" fill="#4a5260"/>`, wholeWidth)
	fmt.Fprintf(&svg, `<rect x="%d" width="%d" height="20" rx="3" fill="%s"/>`, labelWidth, valueWidth, fill)
	fmt.Fprintf(&svg, `<text x="%d" y="14" fill="#fff">%s</text>`, labelWidth/2, label)
	fmt.Fprintf(&svg, `<text x="%d" y="14" fill="#0d1117">%s</text>`, labelWidth+valueWidth/2, value)
	svg.WriteString("</svg>\n")
	return svg.Bytes()
}
