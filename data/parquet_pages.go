package data

import (
	"errors"
	"io"
	"slices"
	"unsafe"

	"github.com/parquet-go/parquet-go"
)

// eachPage visits the data pages of a column. A page's memory is reused once visit returns.
func eachPage(chunk parquet.ColumnChunk, visit func(parquet.Page) error) error {
	pages := chunk.Pages()
	defer func() { _ = pages.Close() }() // the file is in memory
	for {
		page, err := pages.ReadPage()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		err = visit(page)
		parquet.Release(page)
		if err != nil {
			return err
		}
	}
}

// valueReader gives the values of a page that are not null.
type valueReader[V any] func(page parquet.Page, memory ownership) []V

// ownership says whether values may share their page's memory.
type ownership uint8

const (
	// borrowed values last as long as their page. That is for good if it is a dictionary's.
	borrowed ownership = iota
	// copied values outlast their page.
	copied
)

func take[V any](values []V, memory ownership) []V {
	if memory == copied {
		return slices.Clone(values)
	}
	return values
}

func int32s(page parquet.Page, memory ownership) []int32 {
	values := page.Data()
	return take(values.Int32(), memory)
}

func int64s(page parquet.Page, memory ownership) []int64 {
	values := page.Data()
	return take(values.Int64(), memory)
}

func float64s(page parquet.Page, memory ownership) []float64 {
	values := page.Data()
	return take(values.Double(), memory)
}

// bools always copies, because a page packs eight values into a byte.
func bools(page parquet.Page, _ ownership) []bool {
	values := page.Data()
	bits := values.Boolean()
	all := make([]bool, page.NumValues()-page.NumNulls())
	for i := range all {
		all[i] = bits[i/8]&(1<<(i%8)) != 0
	}
	return all
}

// texts returns strings that share one allocation.
func texts(page parquet.Page, memory ownership) []string {
	values := page.Data()
	raw, offsets := values.ByteArray() // each text runs from one offset to the next
	raw = take(raw, memory)
	joined := unsafe.String(unsafe.SliceData(raw), len(raw))
	all := make([]string, max(len(offsets)-1, 0))
	for i := range all {
		all[i] = joined[offsets[i]:offsets[i+1]]
	}
	return all
}
