// Package bundle turns the traces of a Shaken Fist headroom bundle into rows. docs/headroom.md has the format.
package bundle

import (
	"bytes"
	"errors"
	"io"
	"strings"

	"github.com/valyala/fastjson"

	"almanac/data"
	"almanac/harvest/testreport"
	"almanac/internal/clean"
)

// The names of a bundle's trace files.
const (
	SeriesFile = "headroom.jsonl"
	CensusFile = "headroom-census.json"
	LabelFile  = "headroom-label"
	WaitsFile  = "instance-waits.jsonl"
)

// These bound the memory of one bundle. A real one has a few thousand rows, and a census of a few megabytes.
const (
	maxRows      = 500_000
	maxNameBytes = 16 << 20
	maxCensus    = 64 << 20
)

var errTooManyRows = errors.New("refused: the bundle has more than 500,000 samples and events, or 16 MiB of names")

// Reader gathers the traces of one artifact. A member that cannot be read leaves its reason in the Bundle row.
type Reader struct {
	data.Traces
	parser parser
}

// NewReader starts with no member present.
func NewReader(run, artifact int64) *Reader {
	r := &Reader{}
	r.Bundle = data.Bundle{
		RunID:      run,
		ArtifactID: artifact,
		Series:     data.NotRequested,
		Census:     data.NotRequested,
		Waits:      data.NotRequested,
	}
	return r
}

// Member reads the trace file of that name, which open gives. A file that fails part of the way gives no rows.
func (r *Reader) Member(name string, open func() (io.ReadCloser, error)) {
	b := &r.Bundle
	switch name {
	case SeriesFile:
		b.Series = data.FileRead
		if err := readWith(open, r.readSeries); err != nil {
			b.Series = data.FileUnreadable
			b.SeriesError = err.Error()
			r.Samples = nil
			r.Nodes = nil
		}
	case CensusFile:
		if err := readWith(open, r.readCensus); err != nil {
			b.Census = data.FileUnreadable
			b.CensusError = err.Error()
			r.Events = nil
			r.Drops = nil
			r.Dimensions = nil
		}
	case WaitsFile:
		if err := readWith(open, r.readWaits); err != nil {
			b.Waits = data.FileUnreadable
			r.Waits = nil
		}
	case LabelFile:
		_ = readWith(open, r.readLabel) // a label that cannot be read is no label
	}
}

func (r *Reader) isFull() bool {
	rows := len(r.Samples) + len(r.Nodes) + len(r.Waits) + len(r.Events) + len(r.Drops) + len(r.Dimensions)
	return rows > maxRows || r.parser.nameBytes > maxNameBytes
}

func readWith(open func() (io.ReadCloser, error), parse func(io.Reader) error) error {
	source, err := open()
	if err != nil {
		return err
	}
	return errors.Join(parse(clean.Reader(source)), source.Close())
}

func (r *Reader) readLabel(source io.Reader) error {
	text, err := io.ReadAll(io.LimitReader(source, clean.MaxName))
	r.Bundle.Label = clean.Name(strings.TrimSpace(string(text)))
	return err
}

// eachObject visits the lines that are not blank, with nil for one that is not a JSON object.
func (r *Reader) eachObject(source io.Reader, visit func(*fastjson.Value)) error {
	return testreport.EachLine(source, func(line []byte) error {
		line = bytes.TrimSpace(line)
		if len(line) > 0 {
			visit(r.parser.object(line))
		}
		if r.isFull() {
			return errTooManyRows
		}
		return nil
	})
}
