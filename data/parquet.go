package data

import (
	"bytes"
	"errors"
	"iter"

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
