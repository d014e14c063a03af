package pages

import "almanac/render/doc"

func (l layout) constantsPage() doc.Page {
	return doc.Page{
		Path:  ConstantsPath,
		Title: "Constants",
		Lead: "The store holds facts, so every verdict here was recomputed with these numbers. " +
			"Try another with almanac report --set KEY=VALUE.",
		Sections: []doc.Section{glossarySection(), l.constantsSection()},
	}
}

// constant has the fields of config.Constant. Pages read only the record, and do not import the configuration.
type constant struct {
	Key     string
	Value   string
	Meaning string
}

func (l layout) constantsSection() doc.Section {
	columns := doc.Columns[constant]{
		{
			Heading:    "Key",
			Definition: "The constant's name in almanac.toml, and for --set.",
			Cell:       func(c constant) doc.Cell { return doc.Name(c.Key) },
		},
		{
			Heading:    "Value",
			Definition: "The value that this report was judged with.",
			Cell:       func(c constant) doc.Cell { return doc.Name(c.Value) },
		},
		{
			Heading:    "Meaning",
			Definition: "What the constant decides.",
			Cell:       func(c constant) doc.Cell { return doc.Text(c.Meaning) },
		},
	}
	var constants []constant
	for _, c := range l.Constants.List() {
		constants = append(constants, constant{Key: c.Key, Value: c.Value, Meaning: c.Meaning})
	}
	return doc.Section{
		ID:     "constants",
		Title:  "Constants",
		Length: doc.Whole,
		Table:  columns.AnchoredTable(constants, func(c constant) string { return "key-" + c.Key }),
	}
}
