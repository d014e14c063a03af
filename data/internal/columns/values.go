package columns

import (
	"encoding/binary"
	"slices"
	"unsafe"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding"
	"github.com/parquet-go/parquet-go/format"
)

// Kind is a type of value that a column can hold.
type Kind[V any] struct {
	stored format.Type
	// decode appends the values of a page, of which there should be count.
	decode func(into []V, encoded []byte, how encoding.Encoding, count int) ([]V, error)
	// keepsPage is set if the values share their page's memory, which is then never reused.
	keepsPage bool
}

// The kinds.
var (
	Int32s   = Kind[int32]{stored: format.Int32, decode: numbers(encoding.Encoding.DecodeInt32)}
	Int64s   = Kind[int64]{stored: format.Int64, decode: numbers(encoding.Encoding.DecodeInt64)}
	Float64s = Kind[float64]{stored: format.Double, decode: numbers(encoding.Encoding.DecodeDouble)}
	Bools    = Kind[bool]{stored: format.Boolean, decode: decodeBools}
	// Texts of one page share one allocation.
	Texts = Kind[string]{stored: format.ByteArray, decode: decodeTexts, keepsPage: true}
)

// appendPage appends exactly count values.
func (k Kind[V]) appendPage(into []V, encoded []byte, how format.Encoding, count int) ([]V, error) {
	if count == 0 {
		return into, nil
	}
	wanted := len(into) + count
	into, err := k.decode(into, encoded, parquet.LookupEncoding(how), count)
	if err != nil {
		return nil, err
	}
	if len(into) < wanted {
		return nil, errShortPage
	}
	return into[:wanted], nil
}

func numbers[V any](
	decode func(encoding.Encoding, []V, []byte) ([]V, error),
) func([]V, []byte, encoding.Encoding, int) ([]V, error) {
	return func(into []V, encoded []byte, how encoding.Encoding, count int) ([]V, error) {
		into = slices.Grow(into, min(count, len(encoded)))
		// With enough room they are decoded where they belong, and the append copies nothing.
		decoded, err := decode(how, into[len(into):], encoded)
		return append(into, decoded...), err
	}
}

func decodeBools(into []bool, encoded []byte, how encoding.Encoding, count int) ([]bool, error) {
	bits, err := how.DecodeBoolean(nil, encoded)
	for i := range min(count, 8*len(bits)) {
		into = append(into, bits[i/8]&(1<<(i%8)) != 0)
	}
	return into, err
}

func decodeTexts(into []string, encoded []byte, how encoding.Encoding, count int) ([]string, error) {
	if how.Encoding() == format.Plain {
		return appendPlainTexts(into, encoded, count)
	}
	joined, offsets, err := how.DecodeByteArray(nil, encoded, nil)
	if err != nil {
		return nil, err
	}
	all := asText(joined)
	for i := 1; i < len(offsets); i++ {
		if offsets[i-1] > offsets[i] || int(offsets[i]) > len(all) {
			return nil, errShortPage
		}
		into = append(into, all[offsets[i-1]:offsets[i]])
	}
	return into, nil
}

// appendPlainTexts leaves the texts where they are, each after its length.
func appendPlainTexts(into []string, encoded []byte, count int) ([]string, error) {
	const lengthBytes = 4
	into = slices.Grow(into, min(count, len(encoded)/lengthBytes))
	for len(encoded) >= lengthBytes {
		end := lengthBytes + int64(binary.LittleEndian.Uint32(encoded))
		if end > int64(len(encoded)) {
			return nil, errShortPage
		}
		into = append(into, asText(encoded[lengthBytes:end]))
		encoded = encoded[end:]
	}
	return into, nil
}

// asText shares the memory of bytes that never change again.
func asText(bytes []byte) string {
	if len(bytes) == 0 {
		return ""
	}
	return unsafe.String(&bytes[0], len(bytes))
}
