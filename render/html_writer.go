package render

import (
	"bytes"
	"html"
)

// htmlWriter builds HTML. It escapes text and the values of attributes. The names of tags and attributes
// are constants of the caller.
type htmlWriter struct {
	out *bytes.Buffer // it doubles as it grows, where a strings.Builder adds a quarter
}

// markup writes HTML as it is. Text from the record must never reach it.
func (w *htmlWriter) markup(markup string) *htmlWriter {
	w.out.WriteString(markup)
	return w
}

func (w *htmlWriter) text(text string) *htmlWriter {
	return w.markup(html.EscapeString(text))
}

// attribute adds to a start tag that is still open.
func (w *htmlWriter) attribute(name, value string) *htmlWriter {
	return w.markup(" ").markup(name).markup(`="`).text(value).markup(`"`)
}

// element writes a whole element that holds only text.
func (w *htmlWriter) element(tag, text string) *htmlWriter {
	w.markup("<").markup(tag).markup(">")
	w.text(text)
	return w.markup("</").markup(tag).markup(">")
}

func (w *htmlWriter) link(address, text string) *htmlWriter {
	return w.markup("<a").attribute("href", address).markup(">").text(text).markup("</a>")
}

func (w *htmlWriter) newLine() { w.markup("\n") }

func (w *htmlWriter) styleSheet(address string) {
	w.markup(`<link rel="stylesheet"`).attribute("href", address).markup(">\n")
}

func (w *htmlWriter) deferredScript(address string) {
	w.markup("<script defer").attribute("src", address).markup("></script>\n")
}

// include adds all that another writer has written.
func (w *htmlWriter) include(other *htmlWriter) *htmlWriter {
	w.out.Write(other.out.Bytes())
	return w
}
