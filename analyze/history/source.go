package history

import (
	"almanac/data"
	"almanac/internal/parallel"
	"almanac/internal/utc"
)

// Source is all that the rules may read of one repository's rows. Its methods are called concurrently.
type Source interface {
	// Days lists the midnights of the days that have rows and touch within, oldest first.
	Days(within utc.Spans) []utc.Time
	// Load reads one day of some tables.
	Load(day utc.Time, tables ...data.Table) (*data.Rows, error)
	// ScanResults calls visit with the results of one test on one day. Calls never overlap.
	ScanResults(query data.ResultQuery, visit func([]data.Result)) error
}

// ReadDays reads the days that touch a span, several at a time. It returns what read makes of each, oldest first.
func ReadDays[T any](source Source, span utc.Span, read func(day utc.Time) (T, error)) ([]T, error) {
	return parallel.TryMap(source.Days(utc.Spans{span}), read)
}

// ReadTable reads one table over the days that touch a span. It returns each day's rows, oldest first.
func ReadTable[T any](source Source, span utc.Span, table data.Table, field func(*data.Rows) []T) ([][]T, error) {
	return ReadDays(source, span, func(day utc.Time) ([]T, error) {
		rows, err := source.Load(day, table)
		if err != nil {
			return nil, err
		}
		return field(rows), nil
	})
}
