package bundle

import (
	"math"
	"regexp"
	"strconv"
	"unicode/utf8"

	"github.com/valyala/fastjson"

	"almanac/harvest/testreport"
	"almanac/internal/clean"
)

// notNumbers are what Python writes for floats that JSON cannot hold. They spoil their own field only.
var notNumbers = regexp.MustCompile(`([:,\[]\s*)(?:NaN|-?Infinity)\b`)

// parser reads JSON strictly. A value lives until the next call.
type parser struct {
	fastjson.Parser
	names map[string]string
	// nameBytes is the size of the names, as they are written.
	nameBytes int
}

// parse returns nil unless text is exactly one JSON value, of a size that may be parsed.
func (p *parser) parse(text []byte) *fastjson.Value {
	if testreport.CheckValues(text) != nil {
		return nil
	}
	if fastjson.ValidateBytes(text) != nil {
		text = notNumbers.ReplaceAll(text, []byte("${1}null"))
		if fastjson.ValidateBytes(text) != nil {
			return nil
		}
	}
	value, err := p.ParseBytes(text)
	if err != nil {
		return nil
	}
	return value
}

// object returns nil unless text is one JSON object in valid UTF-8.
func (p *parser) object(text []byte) *fastjson.Value {
	if !utf8.Valid(text) {
		return nil
	}
	if value := p.parse(text); is(value, fastjson.TypeObject) {
		return value
	}
	return nil
}

// name cleans text. The same few names recur in every line.
func (p *parser) name(raw []byte) string {
	name, found := p.names[string(raw)]
	if !found {
		if p.names == nil {
			p.names = map[string]string{}
		}
		name = clean.Name(string(raw))
		p.names[string(raw)] = name
		p.nameBytes += len(raw)
	}
	return name
}

// is reports whether a value is there, and of that kind.
func is(v *fastjson.Value, kind fastjson.Type) bool {
	return v != nil && v.Type() == kind
}

// number is nil for all but a JSON number. Sizes beyond any measurement would overflow a sum or a fraction.
func number(v *fastjson.Value) *float64 {
	const (
		largest  = 1e100
		smallest = 1e-100
	)
	if !is(v, fastjson.TypeNumber) {
		return nil
	}
	var buffer [32]byte
	n, err := strconv.ParseFloat(string(v.MarshalTo(buffer[:0])), 64) // fastjson's own can be off by a bit
	if err != nil {
		return nil
	}
	size := math.Abs(n)
	if size > largest || size != 0 && size < smallest {
		return nil
	}
	return &n
}

// boolean is nil for all but true and false.
func boolean(v *fastjson.Value) *bool {
	if !is(v, fastjson.TypeTrue) && !is(v, fastjson.TypeFalse) {
		return nil
	}
	return new(is(v, fastjson.TypeTrue))
}

// truthy follows Python, in which the format was first read.
func truthy(v *fastjson.Value) bool {
	switch {
	case is(v, fastjson.TypeNumber):
		return v.GetFloat64() != 0
	case is(v, fastjson.TypeString):
		return len(v.GetStringBytes()) > 0
	case is(v, fastjson.TypeArray):
		return len(v.GetArray()) > 0
	case is(v, fastjson.TypeObject):
		return v.GetObject().Len() > 0
	}
	return is(v, fastjson.TypeTrue)
}

// eachMember visits an object's members. Any other value has none.
func eachMember(v *fastjson.Value, visit func(key []byte, value *fastjson.Value)) {
	if is(v, fastjson.TypeObject) {
		v.GetObject().Visit(visit)
	}
}
