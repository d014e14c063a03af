// Package xmlscan walks XML with gosax, adding the checks that it leaves to its caller.
// It accepts the stray control characters and entities that test runners write.
package xmlscan

import (
	"bytes"
	"errors"
	"fmt"
	"html"
	"io"
	"sync"

	"github.com/orisano/gosax"

	"almanac/harvest/testreport"
	"almanac/internal/clean"
)

// Handler receives a document. Names have no namespace prefix, and no slice outlives its call.
type Handler interface {
	Start(name []byte, attributes Attributes) error
	End(name []byte)
	// Text returns where the text at this point is to be collected, or nil to skip it.
	Text() *[]byte
}

// ErrMalformed marks a document that is cut off or broken. All before that point was delivered.
var ErrMalformed = errors.New("the XML is cut off or broken")

var buffers = sync.Pool{New: func() any { return new(make([]byte, 0, 256<<10)) }}

// tokenLimit stops gosax from growing its buffer without end.
type tokenLimit struct {
	r     io.Reader
	taken int
	err   error
}

func (l *tokenLimit) Read(p []byte) (int, error) {
	if l.taken > testreport.MaxToken {
		l.err = fmt.Errorf("%w: one XML element or text is longer than %d MiB", testreport.ErrLimit, testreport.MaxToken>>20)
		return 0, l.err
	}
	n, err := l.r.Read(p)
	if l.taken += n; err != nil && !errors.Is(err, io.EOF) {
		l.err = err
	}
	return n, err
}

// Walk reads UTF-8 to its end. Several documents in a row are read as one.
func Walk(r io.Reader, h Handler) error {
	buffer := buffers.Get().(*[]byte)
	defer buffers.Put(buffer)
	source := &tokenLimit{r: r}
	events := gosax.NewReaderBuf(source, *buffer)
	var names []byte // of the open elements, joined
	var starts []int
	for {
		event, err := events.Event()
		source.taken = 0
		switch {
		case source.err != nil:
			return source.err
		case err != nil || event.Type() == gosax.EventEOF && len(starts) > 0:
			return ErrMalformed
		}
		switch event.Type() {
		case gosax.EventEOF:
			return nil
		case gosax.EventStart:
			name, attributes := split(event.Bytes)
			if err := h.Start(name, attributes); err != nil {
				return err
			}
			if bytes.HasSuffix(event.Bytes, []byte("/>")) {
				h.End(name)
			} else if starts, names = append(starts, len(names)), append(names, name...); len(starts) > testreport.MaxDepth {
				return fmt.Errorf("%w: elements are nested more than %d deep", testreport.ErrLimit, testreport.MaxDepth)
			}
		case gosax.EventEnd:
			name, _ := split(event.Bytes)
			last := len(starts) - 1
			if last < 0 || !bytes.Equal(names[starts[last]:], name) {
				return ErrMalformed
			}
			starts, names = starts[:last], names[:starts[last]]
			h.End(name)
		case gosax.EventText, gosax.EventCData:
			if into := h.Text(); into != nil && len(*into) < clean.MessageInput {
				*into = appendText(*into, event)
			}
		}
	}
}

func appendText(into []byte, event gosax.Event) []byte {
	text, literal := bytes.CutPrefix(event.Bytes, []byte("<![CDATA["))
	if literal {
		text = bytes.TrimSuffix(text, []byte("]]>"))
	}
	if text = text[:min(len(text), 4*clean.MessageInput)]; literal {
		return append(into, text...)
	}
	return append(into, Unescape(text)...)
}

func split(tag []byte) (name []byte, attributes Attributes) {
	name, attributes = gosax.Name(tag)
	return name[bytes.IndexByte(name, ':')+1:], attributes
}

// Attributes is the attributes of a tag, as written.
type Attributes []byte

// Next takes off the first attribute, whose value is still escaped. The key is nil at the end.
func (a *Attributes) Next() (key, value []byte) {
	attribute, rest, err := gosax.NextAttribute(*a)
	if *a = rest; err != nil || len(attribute.Key) == 0 {
		*a = nil
		return nil, nil
	}
	if len(attribute.Value) < 2 {
		return attribute.Key, nil
	}
	return attribute.Key, attribute.Value[1 : len(attribute.Value)-1]
}

// Raw returns an attribute as written, or nil.
func (a Attributes) Raw(name string) []byte {
	for key, value := a.Next(); key != nil; key, value = a.Next() {
		if string(key) == name {
			return value
		}
	}
	return nil
}

// Get returns an attribute's text, or "".
func (a Attributes) Get(name string) string { return Unescape(a.Raw(name)) }

// Unescape resolves references, and leaves a bare ampersand as it is.
func Unescape(raw []byte) string { return html.UnescapeString(string(raw)) }

type rootFinder struct{ name string }

var errFound = errors.New("found")

func (f *rootFinder) Start(name []byte, _ Attributes) error {
	f.name = string(name)
	return errFound
}
func (*rootFinder) End([]byte)    {}
func (*rootFinder) Text() *[]byte { return nil }

// Root names the first element in the start of a document, or is empty.
func Root(head []byte) string {
	var finder rootFinder
	_ = Walk(bytes.NewReader(head), &finder) // it ends in errFound, or finds nothing
	return finder.name
}
