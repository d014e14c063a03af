// Package columns reads the columns of a flat Parquet file that is in memory.
//
// parquet-go decodes the footer, the headers and the values. Its own reader unpacks every row of a page and every
// file's dictionary anew, which is most of the work when a report wants one row in a hundred. This one leaves the
// indexes into a dictionary as the runs in which Parquet keeps them, and lets files share a dictionary that is the
// same.
package columns

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/parquet-go/parquet-go/format"
)

const (
	magic = "PAR1"
	// trailerBytes is the footer's length, and the magic again.
	trailerBytes = 4 + len(magic)
	// mostRows is far more than a row group is ever written with. It bounds the memory that a malformed one can claim.
	mostRows = 1 << 26
)

// File is an open file. Nothing that is read from it shares its content's memory.
type File struct {
	content []byte
	meta    *format.FileMetaData
	footer  *format.FooterDecoder // it owns meta
}

var spareFooters = sync.Pool{New: func() any { return new(format.FooterDecoder) }}

// Open reads a file's footer.
func Open(content []byte) (*File, error) {
	end := len(content) - trailerBytes
	if end < len(magic) || !bytes.HasPrefix(content, []byte(magic)) || !bytes.HasSuffix(content, []byte(magic)) {
		return nil, errors.New("it is no Parquet file")
	}
	length := int64(binary.LittleEndian.Uint32(content[end:]))
	if length > int64(end) {
		return nil, errors.New("its footer is longer than the file")
	}
	footer := spareFooters.Get().(*format.FooterDecoder)
	meta, _, err := footer.Decode(content[end-int(length) : end])
	if err != nil {
		return nil, err
	}
	for i := range meta.RowGroups {
		if rows := meta.RowGroups[i].NumRows; rows < 0 || rows > mostRows {
			return nil, fmt.Errorf("it claims a group of %d rows", rows)
		}
	}
	return &File{content: content, meta: meta, footer: footer}, nil
}

// Close lets the next Open reuse the footer's memory.
func (f *File) Close() {
	spareFooters.Put(f.footer)
	*f = File{}
}

// HasKey reports whether the file's metadata has a key.
func (f *File) HasKey(key string) bool {
	return slices.ContainsFunc(f.meta.KeyValueMetadata, func(pair format.KeyValue) bool { return pair.Key == key })
}

// Group is a row group.
type Group struct {
	file *File
	meta *format.RowGroup
}

// Groups lists the row groups in order.
func (f *File) Groups() []Group {
	groups := make([]Group, len(f.meta.RowGroups))
	for i := range groups {
		groups[i] = Group{file: f, meta: &f.meta.RowGroups[i]}
	}
	return groups
}

// Rows is the number of the group's rows.
func (g Group) Rows() int {
	return int(g.meta.NumRows)
}

// Has reports whether the group has a column.
func (g Group) Has(name string) bool {
	return g.find(name) != nil
}

func (g Group) find(name string) *format.ColumnMetaData {
	for i := range g.meta.Columns {
		meta := &g.meta.Columns[i].MetaData
		if len(meta.PathInSchema) == 1 && meta.PathInSchema[0] == name {
			return meta
		}
	}
	return nil
}

// chunk is one column of one group, as it is stored.
type chunk struct {
	pages    []byte
	kind     format.Type
	codec    format.CompressionCodec
	optional bool
}

func (g Group) chunk(name string) (chunk, error) {
	meta := g.find(name)
	if meta == nil {
		return chunk{}, errors.New("it is missing")
	}
	start := meta.DataPageOffset
	if meta.DictionaryPageOffset != 0 {
		start = meta.DictionaryPageOffset
	}
	content := g.file.content
	if start < 0 || start > int64(len(content)) {
		return chunk{}, errors.New("it begins outside the file")
	}
	size := meta.TotalCompressedSize
	if size < 0 || size > int64(len(content))-start {
		return chunk{}, errors.New("it ends outside the file")
	}
	found := chunk{pages: content[start : start+size], kind: meta.Type, codec: meta.Codec}
	for i := range g.file.meta.Schema {
		element := &g.file.meta.Schema[i]
		if element.Type.Valid && element.Name == name {
			found.optional = element.RepetitionType.V == format.Optional
		}
	}
	return found, nil
}
