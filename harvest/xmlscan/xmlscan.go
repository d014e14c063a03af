// Package xmlscan walks XML with gosax, adding the checks that it leaves to its caller.
// It accepts the stray control characters and entities that test runners write.
package xmlscan

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/orisano/gosax"

	"almanac/harvest/testreport"
)

// Handler receives a document. Names have no namespace prefix, and no slice outlives its call.
// An error from Start or End ends the walk.
type Handler interface {
	Start(name []byte, attributes Attributes) error
	End(name []byte) error
	Text(text Text)
}

// CommentHandler is a Handler that also wants the comments, each with its delimiters.
type CommentHandler interface {
	Comment(comment []byte)
}

// ErrMalformed marks a document that is cut off or broken. All before that point was delivered.
var ErrMalformed = errors.New("the XML is cut off or broken")

var (
	errTooLong = fmt.Errorf("%w: one XML element or text is longer than %d MiB",
		testreport.ErrLimit, testreport.MaxToken>>20)
	errTooDeep = fmt.Errorf("%w: elements are nested more than %d deep", testreport.ErrLimit, testreport.MaxDepth)
)

var buffers = sync.Pool{New: func() any { return new(make([]byte, 0, 256<<10)) }}

// Walk reads UTF-8 to its end. Several documents in a row are read as one.
func Walk(r io.Reader, h Handler) error {
	return walk(r, h, &testreport.Report{})
}

// walk stops once the handler has made a report hold too much.
func walk(r io.Reader, h Handler, report *testreport.Report) error {
	buffer := buffers.Get().(*[]byte)
	defer buffers.Put(buffer)
	source := &tokenLimit{source: r}
	events := gosax.NewReaderBuf(source, *buffer)
	w := walker{handler: h}
	for {
		event, err := events.Event()
		source.taken = 0
		if source.err != nil {
			return source.err
		}
		if err != nil {
			return ErrMalformed
		}
		switch event.Type() {
		case gosax.EventEOF:
			return w.finish()
		case gosax.EventStart:
			err = w.start(event.Bytes)
		case gosax.EventEnd:
			err = cmp.Or(w.end(event.Bytes), report.CheckHeld())
		case gosax.EventText, gosax.EventCData:
			h.Text(event.Bytes)
		case gosax.EventComment:
			if comments, wanted := h.(CommentHandler); wanted {
				comments.Comment(event.Bytes)
			}
		}
		if err != nil {
			return err
		}
	}
}

// WalkReport is Walk for a handler that fills a report. A document that is cut off or broken is no error,
// but makes the report incomplete.
func WalkReport(r io.Reader, h Handler, report *testreport.Report) error {
	err := walk(r, h, report)
	if errors.Is(err, ErrMalformed) {
		report.Incomplete = err.Error()
		return nil
	}
	return err
}

// walker matches end tags with start tags.
type walker struct {
	handler Handler
	names   []byte // of the open elements, joined
	starts  []int  // where each begins in names
}

func (w *walker) start(tag []byte) error {
	name, attributes := split(tag)
	if err := w.handler.Start(name, attributes); err != nil {
		return err
	}
	if bytes.HasSuffix(tag, []byte("/>")) {
		return w.handler.End(name)
	}
	if len(w.starts) >= testreport.MaxDepth {
		return errTooDeep
	}
	w.starts = append(w.starts, len(w.names))
	w.names = append(w.names, name...)
	return nil
}

func (w *walker) end(tag []byte) error {
	name, _ := split(tag)
	innermost := len(w.starts) - 1
	if innermost < 0 || !bytes.Equal(w.names[w.starts[innermost]:], name) {
		return ErrMalformed
	}
	w.names = w.names[:w.starts[innermost]]
	w.starts = w.starts[:innermost]
	return w.handler.End(name)
}

func (w *walker) finish() error {
	if len(w.starts) > 0 {
		return ErrMalformed
	}
	return nil
}

// split gives a tag's name, without its namespace prefix, and its attributes.
func split(tag []byte) (name []byte, attributes Attributes) {
	name, attributes = gosax.Name(tag)
	return name[bytes.IndexByte(name, ':')+1:], attributes
}

// tokenLimit stops gosax from growing its buffer without end.
type tokenLimit struct {
	source io.Reader
	taken  int   // since the last event
	err    error // kept so that a failed read is not taken for broken XML
}

func (l *tokenLimit) Read(p []byte) (int, error) {
	if l.taken > testreport.MaxToken {
		l.err = errTooLong
		return 0, l.err
	}
	n, err := l.source.Read(p)
	l.taken += n
	if err != nil && !errors.Is(err, io.EOF) {
		l.err = err
	}
	return n, err
}

// Root names the first element in the start of a document, or is empty.
func Root(head []byte) string {
	var finder rootFinder
	_ = Walk(bytes.NewReader(head), &finder) // it ends in errFound, or finds nothing
	return finder.name
}

var errFound = errors.New("found")

type rootFinder struct{ name string }

func (f *rootFinder) Start(name []byte, _ Attributes) error {
	f.name = string(name)
	return errFound
}

func (*rootFinder) End([]byte) error { return nil }

func (*rootFinder) Text(Text) {}
