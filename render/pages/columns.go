package pages

// This file holds the columns that several tables have. Each takes a function that finds its value in a row.

import (
	"almanac/analyze/stats"
	"almanac/internal/utc"
	"almanac/render/doc"
)

func runColumn[T any](id func(T) int64) doc.Column[T] {
	return doc.Column[T]{
		Heading:    "Run",
		Definition: "The workflow run, by its id on GitHub.",
		Cell:       func(row T) doc.Cell { return doc.Runs(id(row)) },
	}
}

const runAndTimeMeaning = "The workflow run, and under it when it was created, in UTC."

func pullColumn[T any](l layout, number func(T) int) doc.Column[T] {
	return doc.Column[T]{
		Heading:    "Pull request",
		Definition: "Its pull request, if one is known.",
		Cell:       func(row T) doc.Cell { return l.issue(number(row)) },
	}
}

func createdColumn[T any](created func(T) utc.Time) doc.Column[T] {
	return doc.Column[T]{
		Heading:    "Created",
		Definition: "When the run was created, in UTC.",
		Cell:       func(row T) doc.Cell { return doc.When(created(row)) },
	}
}

func attemptColumn[T any](number func(T) int32) doc.Column[T] {
	return doc.Column[T]{
		Heading:    "Attempt",
		Definition: "The attempt's number. A re-run is a new attempt of the same run.",
		Cell:       func(row T) doc.Cell { return doc.Int(int(number(row))) },
	}
}

// nameColumn shows the names of a map's entries.
func nameColumn[T any](heading, definition string) doc.Column[named[T]] {
	return doc.Column[named[T]]{
		Heading:    heading,
		Definition: definition,
		Cell:       func(row named[T]) doc.Cell { return doc.Name(row.name) },
	}
}

func p50Column[T any](spread func(T) stats.Spread) doc.Column[T] {
	return doc.Column[T]{
		Heading:    "Median",
		Definition: "At least half took no longer than this.",
		Cell:       func(row T) doc.Cell { return doc.Seconds(spread(row).P50) },
	}
}

func p90Column[T any](spread func(T) stats.Spread) doc.Column[T] {
	return doc.Column[T]{
		Heading:    "p90",
		Definition: "At least nine in ten took no longer than this.",
		Cell:       func(row T) doc.Cell { return doc.Seconds(spread(row).P90) },
	}
}

// runsTable lists runs and nothing else, newest first.
func runsTable(oldestFirst []int64) *doc.Table {
	columns := doc.Columns[int64]{runColumn(func(id int64) int64 { return id })}
	return columns.Table(newestFirst(oldestFirst))
}
