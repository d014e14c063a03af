package pages

import (
	"almanac/analyze/coverage"
	"almanac/data"
	"almanac/internal/utc"
	"almanac/internal/words"
	"almanac/render/doc"
)

func (l layout) coveragePage() doc.Page {
	page := doc.Page{
		Path:  CoveragePath,
		Title: "Coverage",
		Lead:  "The whole window is harvested.",
		Tone:  doc.Good,
		Tiles: coverageTiles(&l.Coverage),
		Sections: []doc.Section{
			l.gapsSection(),
			l.artifactProblemsSection(),
			l.withoutReportsSection(),
			l.passedOverSection(),
		},
	}
	if l.Flakes.Executions == 0 {
		page.Notes = append(page.Notes, noTestReports)
	}
	if !l.Coverage.Complete {
		page.Lead = "The window is not wholly harvested: " + words.List(l.Coverage.Missing(), 4) + "."
		page.Tone = doc.Warn
	}
	return page
}

func coverageTiles(c *coverage.Coverage) []doc.Tile {
	return []doc.Tile{
		{
			Label:      "Artifacts read",
			Definition: "The uploads of the window's runs that a harvest has downloaded and read.",
			Value:      words.Int(c.ArtifactsRead),
			Detail:     words.Int(c.ArtifactsPending) + " still to download",
		},
		countOfProblems(c.ArtifactsExpired, doc.Warn).Tile("Expired before they were read").
			Meaning("Artifacts that GitHub deleted before a harvest came to them."),
		countOfProblems(c.ArtifactsUnreadable, doc.Warn).Tile("Unreadable").
			Meaning("Artifacts that were downloaded, but are damaged or in no format that almanac knows."),
		countOfProblems(c.RunsWithoutReports, doc.Warn).Tile("Runs without their reports").
			Meaning("Runs of a job that usually uploads a test report, for which GitHub lists none."),
		{
			Label:      "Runs still to fetch",
			Definition: "Runs that are listed, but whose jobs and artifacts a harvest has not fetched yet.",
			Value:      words.Int(c.RunsPending),
			Detail:     words.Int(c.RunsGone) + " deleted before they were fetched",
		},
		{
			Label:      "Runs left out",
			Definition: "Runs that the configuration or this report's filter keeps out of the counts.",
			Value:      words.Int(c.RunsUnselected + c.RunsFiltered),
			Detail:     words.Int(c.RunsUnselected) + " by [harvest], " + words.Int(c.RunsFiltered) + " by a filter",
		},
	}
}

func (l layout) gapsSection() doc.Section {
	columns := doc.Columns[utc.Span]{
		{
			Heading:    "From",
			Definition: "The start of a time whose runs have not been listed, in UTC.",
			Cell:       func(gap utc.Span) doc.Cell { return doc.When(gap.Since) },
		},
		{
			Heading:    "To",
			Definition: "The end of that time, in UTC.",
			Cell:       func(gap utc.Span) doc.Cell { return doc.When(gap.Until) },
		},
		{
			Heading:    "Length",
			Definition: "How long that time is.",
			Cell:       spanLength,
		},
	}
	return doc.Section{
		ID:    "gaps",
		Title: "Times that are not harvested",
		Note:  "Their runs are in no figure.",
		Table: columns.Table(l.Coverage.Gaps),
	}
}

func spanLength(span utc.Span) doc.Cell {
	length := span.Until - span.Since + utc.Second // a span holds its last second
	return doc.Seconds(new(length.Seconds()))
}

func (l layout) artifactProblemsSection() doc.Section {
	columns := doc.Columns[coverage.Problem]{
		runColumn(func(p coverage.Problem) int64 { return p.RunID }),
		createdColumn(func(p coverage.Problem) utc.Time { return p.At }),
		{
			Heading:    "Artifact",
			Definition: "The name under which the run uploaded it.",
			Cell:       func(p coverage.Problem) doc.Cell { return doc.Name(p.Name) },
		},
		{
			Heading:    "State",
			Definition: "What became of the artifact. One that is listed as read gave some rows, but not all.",
			Cell:       artifactState,
		},
		{
			Heading:    "Reason",
			Definition: "Why rows are missing.",
			Cell:       func(p coverage.Problem) doc.Cell { return doc.Text(p.Reason) },
		},
	}
	return doc.Section{
		ID:    "artifact-problems",
		Title: "Artifacts that gave no rows, or not all",
		Note:  "What they held is missing from the figures.",
		Table: columns.Table(l.Coverage.Problems),
	}
}

func artifactState(p coverage.Problem) doc.Cell {
	if p.State == data.Read {
		return doc.Status(p.State, doc.Muted)
	}
	return doc.Status(p.State, doc.Warn)
}

func (l layout) withoutReportsSection() doc.Section {
	return doc.Section{
		ID:    "without-reports",
		Title: "Runs without their reports",
		Note:  "They ran a job that usually uploads one. GitHub does not list an artifact once it has expired.",
		Half:  true,
		Table: runsTable(l.Coverage.RunIDsWithoutReports),
	}
}

func (l layout) passedOverSection() doc.Section {
	columns := doc.Columns[coverage.PassedOver]{
		{
			Heading:    "Name",
			Definition: "A name of artifacts that the harvest does not download.",
			Cell:       func(p coverage.PassedOver) doc.Cell { return doc.Name(p.Name) },
		},
		{
			Heading:    "Artifacts",
			Definition: "How many artifacts of the window have that name.",
			Cell:       func(p coverage.PassedOver) doc.Cell { return doc.Int(p.Count) },
		},
		{
			Heading:    "Size",
			Definition: "Their size together.",
			Cell:       func(p coverage.PassedOver) doc.Cell { return size(new(float64(p.Bytes))) },
		},
	}
	return doc.Section{
		ID:    "passed-over",
		Title: "Artifacts passed over",
		Note:  "To read one, add its name to harvest.artifacts. The next harvest fetches all that GitHub still has.",
		Half:  true,
		Table: columns.Table(l.Coverage.PassedOver),
	}
}
