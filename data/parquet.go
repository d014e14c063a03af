package data

import (
	"bytes"
	"errors"
	"fmt"
	"iter"
	"reflect"
	"slices"
	"strings"
	"unsafe"

	"github.com/parquet-go/parquet-go"
)

// These bound the writer's memory. Each row group repeats its dictionaries, so it is large.
const (
	rowGroupRows = 2_000_000
	// rowGroupNameBytes is for the different tests of the results table, of which the writer keeps several copies.
	rowGroupNameBytes = 4 << 20
)

var writerOptions = []parquet.WriterOption{
	parquet.Compression(&pageCodec{}),
	parquet.MaxRowsPerRowGroup(rowGroupRows),
	parquet.WriteBufferSize(0), // the file is built in memory
	parquet.KeyValueMetadata(canonicalIDsKey, "true"),
	// The least and greatest value of a page of long texts take room and time, and no query gains by them.
	parquet.SkipPageBounds("test"),
	parquet.SkipPageBounds("file"),
	parquet.SkipPageBounds("message"),
	parquet.SkipPageBounds("summary"),
	parquet.SkipPageStatistics("test"),
	parquet.SkipPageStatistics("file"),
	parquet.SkipPageStatistics("message"),
	parquet.SkipPageStatistics("summary"),
}

// fileWriter builds one Parquet file in memory. It keeps its first error for finish.
type fileWriter[T any] struct {
	content bytes.Buffer
	rows    *parquet.GenericWriter[T]
	err     error
}

func newFileWriter[T any]() *fileWriter[T] {
	w := &fileWriter[T]{}
	w.rows = parquet.NewGenericWriter[T](&w.content, writerOptions...)
	return w
}

func (w *fileWriter[T]) write(rows []T) {
	if w.err == nil {
		_, w.err = w.rows.Write(rows)
	}
}

func (w *fileWriter[T]) endRowGroup() {
	if w.err == nil {
		w.err = w.rows.Flush()
	}
}

func (w *fileWriter[T]) finish() ([]byte, error) {
	if err := errors.Join(w.err, w.rows.Close()); err != nil {
		return nil, err
	}
	return w.content.Bytes(), nil
}

// encodeRows makes one Parquet file of all the chunks.
func encodeRows[T any](chunks iter.Seq[[]T]) ([]byte, error) {
	file := newFileWriter[T]()
	for rows := range chunks {
		file.write(rows)
	}
	return file.finish()
}

func openParquet(file []byte) (*parquet.File, error) {
	size := int64(len(file))
	return parquet.OpenFile(bytes.NewReader(file), size, parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true))
}

// decodeRows appends a file's rows. It fills one field at a time straight from the column's pages,
// which is many times faster than parquet-go's row reader. A column that the file lacks stays zero.
func decodeRows[T any](file []byte, into *[]T) error {
	f, err := openParquet(file)
	if err != nil {
		return err
	}
	for _, group := range f.RowGroups() {
		rows := appendZeroRows(into, int(group.NumRows()))
		for field := range reflect.TypeFor[T]().Fields() {
			name := columnName(field)
			column, found := f.Schema().Lookup(name)
			if !found {
				continue
			}
			if err := decodeField(group.ColumnChunks()[column.ColumnIndex], rows, field); err != nil {
				return fmt.Errorf("column %s: %w", name, err)
			}
		}
	}
	return nil
}

// appendZeroRows makes a slice longer by n, and returns the new part.
func appendZeroRows[T any](rows *[]T, n int) []T {
	start := len(*rows)
	*rows = slices.Grow(*rows, n)[:start+n]
	added := (*rows)[start:]
	clear(added) // the memory may have held rows that were released
	return added
}

func columnName(field reflect.StructField) string {
	name, _, _ := strings.Cut(field.Tag.Get("parquet"), ",")
	return name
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
	default:
		return fmt.Errorf("a row cannot hold a %s", field.Type)
	}
}

// fill sets one field of every row from a column. A null leaves the field as it is.
//
// It writes through an unsafe pointer, because reflection is too slow for millions of values. So V must have the
// memory layout of the field, or of what the field points to.
func fill[T, V any](chunk parquet.ColumnChunk, rows []T, field reflect.StructField, read valueReader[V]) error {
	isPointer := field.Type.Kind() == reflect.Pointer
	var dictionary []V
	return eachPage(chunk, func(page parquet.Page) error {
		// A page holds either values, or indexes into the dictionary. Either way it holds nothing for a null.
		var values []V
		var indexes []int32
		if page.Dictionary() == nil {
			values = read(page, copied)
		} else {
			if dictionary == nil {
				dictionary = read(page.Dictionary().Page(), borrowed)
			}
			values = dictionary
			indexes = int32s(page, borrowed)
		}
		present := page.DefinitionLevels() // 0 for each null; empty if the column has none
		next := 0
		for i := range rows[:page.NumRows()] {
			if len(present) > 0 && present[i] == 0 {
				continue
			}
			at := next
			if indexes != nil {
				at = int(indexes[next])
			}
			next++
			slot := unsafe.Add(unsafe.Pointer(&rows[i]), field.Offset)
			if isPointer {
				*(**V)(slot) = &values[at]
			} else {
				*(*V)(slot) = values[at]
			}
		}
		rows = rows[page.NumRows():]
		return nil
	})
}
