package data

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"
	"unsafe"

	"almanac/data/internal/columns"
	"almanac/internal/parallel"
)

// decodeRows appends a file's rows. It fills one field at a time straight from its column,
// which is many times faster than parquet-go's row reader. A column that the file lacks stays zero.
func decodeRows[T any](file []byte, into *[]T) error {
	f, err := columns.Open(file)
	if err != nil {
		return err
	}
	defer f.Close()
	spare := spareColumns.Get().(*columnOfEachKind)
	defer spareColumns.Put(spare)
	for _, group := range f.Groups() {
		rows := appendZeroRows(into, group.Rows())
		for _, field := range knownFields.Get(reflect.TypeFor[T](), fieldsOf) {
			if !group.Has(field.column) {
				continue
			}
			if err := decodeField(group, rows, field, spare); err != nil {
				return err
			}
		}
	}
	return nil
}

// columnOfEachKind is the memory with which one file after another is decoded.
type columnOfEachKind struct {
	int32s   columns.Column[int32]
	int64s   columns.Column[int64]
	float64s columns.Column[float64]
	bools    columns.Column[bool]
	texts    columns.Column[string]
}

var spareColumns = sync.Pool{New: func() any { return new(columnOfEachKind) }}

// appendZeroRows makes a slice longer by n, and returns the new part.
func appendZeroRows[T any](rows *[]T, n int) []T {
	start := len(*rows)
	*rows = slices.Grow(*rows, n)[:start+n]
	added := (*rows)[start:]
	clear(added) // the memory may have held rows that were released
	return added
}

// rowField is a field of a row's type.
type rowField struct {
	column string
	offset uintptr
	// kind is that of the field or, with isPointer, of what it points to.
	kind      reflect.Kind
	isPointer bool
}

var knownFields parallel.Memo[reflect.Type, []rowField]

func fieldsOf(row reflect.Type) []rowField {
	var fields []rowField
	for field := range row.Fields() {
		described := rowField{column: columnName(field), offset: field.Offset, kind: field.Type.Kind()}
		if described.kind == reflect.Pointer {
			described.kind = field.Type.Elem().Kind()
			described.isPointer = true
		}
		fields = append(fields, described)
	}
	return fields
}

func columnName(field reflect.StructField) string {
	name, _, _ := strings.Cut(field.Tag.Get("parquet"), ",")
	return name
}

func decodeField[T any](group columns.Group, rows []T, field rowField, spare *columnOfEachKind) error {
	switch field.kind {
	case reflect.Int64:
		return fill(group, rows, field, &spare.int64s, columns.Int64s)
	case reflect.Int32:
		return fill(group, rows, field, &spare.int32s, columns.Int32s)
	case reflect.Float64:
		return fill(group, rows, field, &spare.float64s, columns.Float64s)
	case reflect.Bool:
		return fill(group, rows, field, &spare.bools, columns.Bools)
	case reflect.String:
		return fill(group, rows, field, &spare.texts, columns.Texts)
	default:
		return fmt.Errorf("column %s: a row cannot hold a %s", field.column, field.kind)
	}
}

// fill sets one field of every row from its column. A null leaves the field as it is.
//
// It writes through an unsafe pointer, because reflection is too slow for millions of values. So V must have the
// memory layout of the field, or of what the field points to.
func fill[T, V any](
	group columns.Group, rows []T, field rowField, column *columns.Column[V], kind columns.Kind[V],
) error {
	if err := column.Open(group, field.column, kind); err != nil {
		return err
	}
	indexes, err := column.All()
	if err != nil {
		return err
	}
	values := column.Values
	if field.isPointer {
		values = slices.Clone(values) // the column reuses its own
	}
	for i, index := range indexes {
		if index == columns.Null {
			continue
		}
		slot := unsafe.Add(unsafe.Pointer(&rows[i]), field.offset)
		if field.isPointer {
			*(**V)(slot) = &values[index]
		} else {
			*(*V)(slot) = values[index]
		}
	}
	return nil
}
