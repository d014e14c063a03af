package pages

import (
	"slices"
	"strings"

	"almanac/analyze"
	"almanac/render/doc"
)

func (l layout) constantsPage() doc.Page {
	return doc.Page{
		Path:  ConstantsPath,
		Title: "Constants",
		Lead: "The store holds facts, so every verdict here was recomputed with these numbers. " +
			"Try another with almanac report --set KEY=VALUE.",
		Sections: []doc.Section{glossarySection(), constantsSection(l.ListConstants(), orZero(l.Trial).Configured)},
	}
}

func constantAnchor(key string) string { return "key-" + key }

// constantsSection takes the constants, and the configured values of those that are only being tried.
func constantsSection(constants, configured []analyze.Constant) doc.Section {
	meanings := analyze.ConstantMeanings()
	columns := doc.Columns[analyze.Constant]{
		{
			Heading:    "Key",
			Definition: "The constant's name in almanac.toml, and for --set.",
			Cell:       func(c analyze.Constant) doc.Cell { return doc.Name(c.Key) },
		},
		{
			Heading:    "Value",
			Definition: "The value that this report was judged with. A list of tables has a row for each entry.",
			Cell:       func(c analyze.Constant) doc.Cell { return constantValue(c, configured) },
		},
		{
			Heading:    "Meaning",
			Definition: "What the constant decides.",
			Cell:       func(c analyze.Constant) doc.Cell { return doc.Text(meanings[c.Key]) },
		},
	}
	var rows []analyze.Constant
	for _, c := range constants {
		for _, value := range c.Values {
			rows = append(rows, analyze.Constant{Key: c.Key, Values: []string{value}})
		}
	}
	return doc.Section{
		ID:     "constants",
		Title:  "Constants",
		Note:   "The settings that decide the verdicts, each in full.",
		Length: doc.Whole,
		Table:  columns.AnchoredTable(rows, func(c analyze.Constant) string { return constantAnchor(c.Key) }),
	}
}

// constantValue takes a constant with one value.
func constantValue(c analyze.Constant, configured []analyze.Constant) doc.Cell {
	value := doc.Name(c.Values[0])
	tried := slices.IndexFunc(configured, func(other analyze.Constant) bool { return other.Key == c.Key })
	if tried < 0 || slices.Contains(configured[tried].Values, c.Values[0]) {
		return value
	}
	was := strings.Join(configured[tried].Values, " | ")
	return value.Toned(doc.Info).With("a trial value; the configured one is " + was)
}
