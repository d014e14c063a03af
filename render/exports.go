package render

import (
	"bytes"
	"encoding/csv"
	"encoding/xml"
	"fmt"
	"html"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"almanac/analyze"
	"almanac/render/chart"
	"almanac/render/doc"
	"almanac/render/pages"
)

// tableCSV writes numbers unformatted. A cell's second line gets a column of its own.
func tableCSV(t *doc.Table) []byte {
	detailed := make([]bool, len(t.Columns))
	var header []string
	for i, title := range t.Columns {
		detailed[i] = slices.ContainsFunc(t.Rows, func(row doc.Row) bool { return row.Cells[i].Detail != "" || bound(&row.Cells[i]) != "" })
		if header = append(header, title); detailed[i] {
			header = append(header, title+" (detail)")
		}
	}
	var file bytes.Buffer
	w := csv.NewWriter(&file)
	_ = w.Write(header) // to memory
	for _, row := range t.Rows {
		fields := header[:0]
		for i := range row.Cells {
			c := &row.Cells[i]
			if fields = append(fields, csvValue(c)); detailed[i] {
				fields = append(fields, notFormula(strings.TrimSpace(bound(c)+" "+c.Detail)))
			}
		}
		_ = w.Write(fields)
	}
	w.Flush()
	return file.Bytes()
}

func bound(c *doc.Cell) string {
	switch {
	case c.Numeric && strings.HasPrefix(c.Text, "≤"):
		return "upper bound;"
	case c.Numeric && strings.HasPrefix(c.Text, "≥"):
		return "lower bound;"
	}
	return ""
}

func csvValue(c *doc.Cell) string {
	switch {
	case c.Numeric:
		return strconv.FormatFloat(c.Value, 'f', -1, 64)
	case len(c.RunIDs) > 0:
		return strings.Trim(fmt.Sprint(c.RunIDs), "[]")
	case c.Text == doc.Unknown:
		return ""
	}
	return notFormula(c.Text)
}

// notFormula keeps a spreadsheet from running text.
func notFormula(text string) string {
	if first := strings.TrimSpace(text); first != "" && strings.ContainsRune("=+-@", rune(first[0])) {
		return "'" + text
	}
	return text
}

func badge(label, value string, tone doc.Tone) []byte {
	fill := chart.Colour(tone)
	if fill == "" {
		fill = chart.Colour(doc.Muted)
	}
	left, right := 12+13*utf8.RuneCountInString(label)/2, 14+7*utf8.RuneCountInString(value)
	return fmt.Appendf(nil, `<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="20" role="img" font-family="Verdana,DejaVu Sans,sans-serif" font-size="11" text-anchor="middle">`+
		`<title>%[5]s: %[6]s</title><rect width="%[1]d" height="20" rx="3" fill="#4a5260"/><rect x="%[2]d" width="%[3]d" height="20" rx="3" fill="%[4]s"/>`+
		`<text x="%[7]d" y="14" fill="#fff">%[5]s</text><text x="%[8]d" y="14" fill="#0d1117">%[6]s</text></svg>`+"\n",
		left+right, left, right, fill, html.EscapeString(label), html.EscapeString(value), left/2, left+right/2)
}

// badges always has the same files, since READMEs link to them.
func badges(h *analyze.Headline) Files {
	word, _, tone := pages.Health(h)
	files := Files{"badges/health.svg": badge("CI", word, tone)}
	tiles := pages.Tiles(h)
	for name, label := range map[string]string{"default-branch": "Default branch", "pr-green": "PRs green at first attempt", "flaky-tests": "Flaky tests", "headroom": "Job-runs within band"} {
		tile := doc.Tile{Value: "no data"}
		if i := slices.IndexFunc(tiles, func(t doc.Tile) bool { return t.Label == label }); i >= 0 {
			tile = tiles[i]
		}
		files["badges/"+name+".svg"] = badge(label, tile.Value, tile.Tone)
	}
	return files
}

type atomLink struct {
	Href string `xml:"href,attr"`
}

type atomEntry struct {
	ID      string   `xml:"id"`
	Title   string   `xml:"title"`
	Updated string   `xml:"updated"`
	Link    atomLink `xml:"link"`
	Summary string   `xml:"summary"`
}

type atomFeed struct {
	XMLName xml.Name    `xml:"http://www.w3.org/2005/Atom feed"`
	ID      string      `xml:"id"`
	Title   string      `xml:"title"`
	Updated string      `xml:"updated"`
	Author  string      `xml:"author>name"`
	Link    atomLink    `xml:"link"`
	Entries []atomEntry `xml:"entry"`
}

const feedEntries = 200

// feed has an entry for each alert on the night that it first appeared. Atom's titles and summaries are plain text.
func (s *Site) feed() ([]byte, error) {
	id := "urn:almanac:" + strings.ToLower(s.Record.Repo)
	feed := atomFeed{ID: id, Title: "New CI alerts for " + s.Record.Repo, Updated: s.Record.Generated.String(), Author: "almanac", Link: atomLink{s.URL + pages.OverviewPath}}
	for i, night := range slices.Backward(append(slices.Clone(s.Nights), s.Record.Night(s.Nights))) {
		page := pages.AlertsPath
		if i < len(s.Nights) {
			page = pages.NightPath(&night)
		}
		for _, a := range night.New[:min(len(night.New), feedEntries-len(feed.Entries))] {
			feed.Entries = append(feed.Entries, atomEntry{id + ":" + night.At.Date() + ":" + analyze.AlertKey(a),
				fmt.Sprintf("%s %s: %s", a.Severity, a.Rule, a.Subject), night.At.String(), atomLink{s.URL + page}, a.Message})
		}
	}
	text, err := xml.MarshalIndent(feed, "", " ")
	return append([]byte(xml.Header), text...), err
}
