package columns

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"slices"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
)

var errShortPage = errors.New("a page is shorter than its header says")

// padding is the room after a page's bytes. zstd is faster with it, and it lets a run load a whole word at its end.
const padding = 32

// page is a page as it is stored.
type page struct {
	kind     format.PageType
	encoding format.Encoding
	codec    format.CompressionCodec
	// count is the rows of a data page, or the values of a dictionary.
	count int
	// stored is all of it but the header, and checksum is of that, or 0.
	stored   []byte
	checksum uint32
	// size is that of stored once it is decompressed.
	size int
	// levelBytes is how much of a page of version 2 comes before its values, and is never compressed.
	levelBytes int

	// firstRow is in the group. firstValue is where the values of a page with no dictionary begin in Column.Values.
	firstRow   int
	firstValue int
	// nulls is known once it has been unpacked.
	nulls int
}

func (p *page) usesDictionary() bool {
	return p.encoding == format.RLEDictionary || p.encoding == parquet.PlainDictionary.Encoding()
}

// headerReader splits a chunk into pages.
type headerReader struct {
	bytes   thrift.BytesReader
	decoder *thrift.Decoder
	header  format.PageHeader
}

// next reads the page with which a chunk begins, and takes it off the chunk.
func (r *headerReader) next(c *chunk) (page, error) {
	if r.bytes == nil {
		r.bytes = new(thrift.CompactProtocol).NewReaderFromBytes(nil)
		r.decoder = thrift.NewDecoder(r.bytes)
	}
	r.bytes.ResetBytes(c.pages)
	r.header = format.PageHeader{}
	if err := r.decoder.Decode(&r.header); err != nil {
		return page{}, fmt.Errorf("read a page's header: %w", err)
	}
	rest := c.pages[r.bytes.BytesRead():]
	storedBytes := int(r.header.CompressedPageSize)
	if storedBytes < 0 || storedBytes > len(rest) {
		return page{}, errShortPage
	}
	c.pages = rest[storedBytes:]
	return describe(&r.header, c.codec, rest[:storedBytes])
}

func describe(header *format.PageHeader, codec format.CompressionCodec, stored []byte) (page, error) {
	p := page{
		kind:     header.Type,
		codec:    codec,
		stored:   stored,
		checksum: uint32(header.CRC),
		size:     int(header.UncompressedPageSize),
	}
	switch header.Type {
	case format.DictionaryPage:
		p.encoding = format.Plain
		p.count = int(header.DictionaryPageHeader.V.NumValues)
	case format.DataPage:
		p.encoding = header.DataPageHeader.V.Encoding
		p.count = int(header.DataPageHeader.V.NumValues)
	case format.DataPageV2:
		second := &header.DataPageHeaderV2.V
		p.encoding = second.Encoding
		p.count = int(second.NumValues)
		p.levelBytes = int(second.DefinitionLevelsByteLength)
		if second.IsCompressed.Valid && !second.IsCompressed.V {
			p.codec = format.Uncompressed
		}
		if second.RepetitionLevelsByteLength != 0 {
			return page{}, errors.New("it holds lists")
		}
	default:
		return page{}, fmt.Errorf("it has a page of type %s", header.Type)
	}
	if p.count < 0 || p.levelBytes < 0 || p.levelBytes > min(len(stored), p.size) {
		return page{}, errShortPage
	}
	return p, nil
}

// unpacked is a page's bytes once they are decompressed.
type unpacked struct {
	// levels has the runs that say which rows are null. It is empty if the column has no such thing.
	levels []byte
	values []byte
}

// unpack decompresses a page into a buffer, which it makes large enough.
func (p *page) unpack(buffer *[]byte, optional bool) (unpacked, error) {
	if p.checksum != 0 && p.checksum != crc32.ChecksumIEEE(p.stored) {
		return unpacked{}, errors.New("a page's checksum has changed")
	}
	*buffer = slices.Grow((*buffer)[:0], p.size+padding)
	levels := append(*buffer, p.stored[:p.levelBytes]...)
	values, err := parquet.LookupCompressionCodec(p.codec).Decode(levels[len(levels):], p.stored[p.levelBytes:])
	if err != nil {
		return unpacked{}, fmt.Errorf("decompress a page: %w", err)
	}
	values = slices.Grow(values, padding)
	if !optional || p.kind != format.DataPage {
		return unpacked{levels: levels, values: values}, nil
	}
	// A page of version 1 compresses its levels too, after their length.
	const lengthBytes = 4
	if len(values) < lengthBytes {
		return unpacked{}, errShortPage
	}
	end := lengthBytes + int64(binary.LittleEndian.Uint32(values))
	if end > int64(len(values)) {
		return unpacked{}, errShortPage
	}
	return unpacked{levels: values[lengthBytes:end], values: values[end:]}, nil
}
