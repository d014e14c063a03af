package xmlscan

import (
	"bytes"
	"html"

	"github.com/orisano/gosax"

	"almanac/internal/clean"
)

// Text is character data as it is written: with its references, or in a CDATA section with its delimiters.
type Text []byte

// AppendTo adds the text to a failure's message, as far as that is worth keeping.
func (t Text) AppendTo(message []byte) []byte {
	const longestWritten = 4 * clean.MessageInput // references make a text longer
	if len(message) >= clean.MessageInput {
		return message
	}
	text, isLiteral := bytes.CutPrefix(t, []byte("<![CDATA["))
	if isLiteral {
		text = bytes.TrimSuffix(text, []byte("]]>"))
	}
	text = text[:min(len(text), longestWritten)]
	if isLiteral {
		return append(message, text...)
	}
	return append(message, Unescape(text)...)
}

// Attributes is the attributes of a tag, as written.
type Attributes []byte

// Next takes off the first attribute, whose value is still escaped. The key is nil at the end.
func (a *Attributes) Next() (key, value []byte) {
	if key, value, isUsual := a.nextIfUsual(); isUsual {
		return key, value
	}
	attribute, rest, err := gosax.NextAttribute(*a)
	if err != nil || len(attribute.Key) == 0 {
		*a = nil
		return nil, nil
	}
	*a = rest
	quoted := attribute.Value
	if len(quoted) < len(`""`) {
		return attribute.Key, nil
	}
	return attribute.Key, quoted[1 : len(quoted)-1]
}

// nextIfUsual is a faster Next for an attribute that is written as nearly all are: key="value", after at most a space.
func (a *Attributes) nextIfUsual() (key, value []byte, isUsual bool) {
	text := *a
	if len(text) > 0 && text[0] == ' ' {
		text = text[1:]
	}
	end := 0
	for end < len(text) && text[end] >= 'a' {
		end++
	}
	if end == 0 || len(text) < end+len(`=""`) || text[end] != '=' || text[end+1] != '"' {
		return nil, nil, false
	}
	rest := text[end+len(`="`):]
	quote := bytes.IndexByte(rest, '"')
	if quote < 0 {
		return nil, nil, false
	}
	*a = rest[quote+1:]
	return text[:end], rest[:quote], true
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
func (a Attributes) Get(name string) string {
	// No name or message is kept at nearly this length, and each open element could hold one.
	const longest = 64 << 10
	raw := a.Raw(name)
	return Unescape(raw[:min(len(raw), longest)])
}

// StartWith reports whether the first attributes have these names, in this order.
func (a Attributes) StartWith(names ...string) bool {
	for _, name := range names {
		if key, _ := a.Next(); string(key) != name {
			return false
		}
	}
	return true
}

// Unescape resolves references, and leaves a bare ampersand as it is.
func Unescape(raw []byte) string {
	return UnescapeString(string(raw))
}

// UnescapeString is Unescape for a string. One with no reference is not copied.
func UnescapeString(raw string) string {
	return html.UnescapeString(raw)
}
