package data

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"reflect"
	"slices"
	"strings"
	"unsafe"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress/zstd"
)

// rowGroupRows bounds the writer's memory. Each row group repeats its dictionaries, so it is large.
const rowGroupRows = 2_000_000

var codec = &zstd.Codec{Level: zstd.SpeedDefault}

func encodeRows[T any](produce func(write func([]T) error) error) ([]byte, error) {
	var file bytes.Buffer
	w := parquet.NewGenericWriter[T](&file, parquet.Compression(codec), parquet.MaxRowsPerRowGroup(rowGroupRows),
		parquet.WriteBufferSize(0), parquet.SkipPageBounds("test"), parquet.SkipPageBounds("file"),
		parquet.SkipPageBounds("message"), parquet.SkipPageBounds("summary"))
	err := produce(func(rows []T) error {
		_, err := w.Write(rows)
		return err
	})
	if err = errors.Join(err, w.Close()); err != nil {
		return nil, err
	}
	return file.Bytes(), nil
}

func openParquet(file []byte) (*parquet.File, error) {
	return parquet.OpenFile(bytes.NewReader(file), int64(len(file)), parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true))
}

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

// decodeRows appends a file's rows. It fills one field at a time straight from the column's pages,
// which is many times faster than parquet-go's row reader. A column that the file lacks stays zero.
func decodeRows[T any](file []byte, into *[]T) error {
	f, err := openParquet(file)
	if err != nil {
		return err
	}
	rowType := reflect.TypeFor[T]()
	for _, group := range f.RowGroups() {
		start, n := len(*into), int(group.NumRows())
		*into = slices.Grow(*into, n)[:start+n]
		rows := (*into)[start:]
		clear(rows)
		for field := range rowType.Fields() {
			name, _, _ := strings.Cut(field.Tag.Get("parquet"), ",")
			leaf, found := f.Schema().Lookup(name)
			if !found {
				continue
			}
			if err := decodeField(group.ColumnChunks()[leaf.ColumnIndex], rows, field); err != nil {
				return fmt.Errorf("column %s: %w", name, err)
			}
		}
	}
	return nil
}

func decodeField[T any](chunk parquet.ColumnChunk, rows []T, field reflect.StructField) error {
	kind := field.Type.Kind()
	if kind == reflect.Pointer {
		kind = field.Type.Elem().Kind()
	}
	switch kind {
	case reflect.Int64:
		return fill(chunk, rows, field, int64s)
	case reflect.Int32:
		return fill(chunk, rows, field, int32s)
	case reflect.Float64:
		return fill(chunk, rows, field, float64s)
	case reflect.Bool:
		return fill(chunk, rows, field, bools)
	case reflect.String:
		return fill(chunk, rows, field, texts)
	}
	return fmt.Errorf("a row cannot hold a %s", field.Type)
}

// fill sets one field of every row. V has the memory layout of the field, or of what it points to.
func fill[T, V any](chunk parquet.ColumnChunk, rows []T, field reflect.StructField, plain valuesOf[V]) error {
	var dictionary []V
	pointer := field.Type.Kind() == reflect.Pointer
	return eachPage(chunk, func(page parquet.Page) error {
		var values []V
		var indexes []int32
		if page.Dictionary() == nil {
			values = plain(page, true)
		} else {
			if dictionary == nil {
				dictionary = plain(page.Dictionary().Page(), false)
			}
			values, indexes = dictionary, int32s(page, false)
		}
		levels, next := page.DefinitionLevels(), 0
		for i := range rows[:page.NumRows()] {
			if len(levels) > 0 && levels[i] == 0 {
				continue
			}
			at := next
			if next++; indexes != nil {
				at = int(indexes[at])
			}
			if slot := unsafe.Add(unsafe.Pointer(&rows[i]), field.Offset); pointer {
				*(**V)(slot) = &values[at]
			} else {
				*(*V)(slot) = values[at]
			}
		}
		rows = rows[page.NumRows():]
		return nil
	})
}

// valuesOf gives the values of a page that are not null. Those of a data page must be copied if they
// are to outlast it, since its memory is reused. Those of a dictionary need not be.
type valuesOf[V any] func(page parquet.Page, copied bool) []V

func copyIf[V any](copied bool, values []V) []V {
	if copied {
		return slices.Clone(values)
	}
	return values
}

func int32s(page parquet.Page, copied bool) []int32 {
	values := page.Data()
	return copyIf(copied, values.Int32())
}

func int64s(page parquet.Page, copied bool) []int64 {
	values := page.Data()
	return copyIf(copied, values.Int64())
}

func float64s(page parquet.Page, copied bool) []float64 {
	values := page.Data()
	return copyIf(copied, values.Double())
}

func bools(page parquet.Page, _ bool) []bool {
	values := page.Data()
	bits, all := values.Boolean(), make([]bool, page.NumValues()-page.NumNulls())
	for i := range all {
		all[i] = bits[i/8]>>(i%8)&1 == 1
	}
	return all
}

// texts returns strings that share one allocation.
func texts(page parquet.Page, copied bool) []string {
	values := page.Data()
	raw, offsets := values.ByteArray()
	raw = copyIf(copied, raw)
	joined, all := unsafe.String(unsafe.SliceData(raw), len(raw)), make([]string, max(len(offsets)-1, 0))
	for i := range all {
		all[i] = joined[offsets[i]:offsets[i+1]]
	}
	return all
}
