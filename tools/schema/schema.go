// Package schema describes the records of report.json as JSON Schemas, from their types and the comments on those.
package schema

import (
	"encoding"
	"fmt"
	"reflect"
	"regexp"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"almanac/internal/utc"
)

const dialect = "https://json-schema.org/draft/2020-12/schema"

// Of describes a record. source is the top folder of almanac's source.
// Objects may have further keys, as a later release may add some.
func Of[Record any](title, source string) (*jsonschema.Schema, error) {
	g := &generator{notes: newNotes(source), definitions: map[string]*jsonschema.Schema{}}
	root := g.object(reflect.TypeFor[Record]())
	root.Schema = dialect
	root.Title = title
	root.Defs = g.definitions
	return root, g.notes.err
}

// generator follows the rules by which analyze.WriteJSON encodes a value.
type generator struct {
	notes       *notes
	definitions map[string]*jsonschema.Schema
}

func (g *generator) describe(t reflect.Type) *jsonschema.Schema {
	if t == reflect.TypeFor[utc.Time]() {
		return &jsonschema.Schema{Types: []string{"string", "null"}, Format: "date-time"}
	}
	if t.Kind() == reflect.Pointer {
		return orNull(g.describe(t.Elem()))
	}
	if t.Implements(reflect.TypeFor[encoding.TextMarshaler]()) {
		return &jsonschema.Schema{Type: "string"}
	}
	zero := reflect.Zero(t)
	switch kind := t.Kind(); {
	case kind == reflect.Struct:
		return g.reference(t)
	case kind == reflect.Slice || kind == reflect.Array:
		return &jsonschema.Schema{Type: "array", Items: g.describe(t.Elem())}
	case kind == reflect.Map:
		return &jsonschema.Schema{Type: "object", AdditionalProperties: g.describe(t.Elem())}
	case kind == reflect.String:
		return &jsonschema.Schema{Type: "string", Examples: g.notes.valuesOf(t)}
	case kind == reflect.Bool:
		return &jsonschema.Schema{Type: "boolean"}
	case zero.CanInt() || zero.CanUint():
		return &jsonschema.Schema{Type: "integer"}
	case zero.CanFloat():
		return &jsonschema.Schema{Type: "number"}
	}
	panic(fmt.Sprintf("a record has a %s, which has no schema", t))
}

func orNull(s *jsonschema.Schema) *jsonschema.Schema {
	switch {
	case s.Ref != "":
		return &jsonschema.Schema{AnyOf: []*jsonschema.Schema{s, {Type: "null"}}}
	case s.Type != "":
		s.Types = []string{s.Type, "null"}
		s.Type = ""
	}
	return s
}

// reference defines a named struct once, however often it is used.
func (g *generator) reference(t reflect.Type) *jsonschema.Schema {
	if t.Name() == "" || strings.Contains(t.Name(), "[") { // a generic type has no name that a link could hold
		return g.object(t)
	}
	name := t.String()
	if _, isBegun := g.definitions[name]; !isBegun {
		g.definitions[name] = nil // it may refer to itself
		g.definitions[name] = g.object(t)
	}
	return &jsonschema.Schema{Ref: "#/$defs/" + name}
}

func (g *generator) object(t reflect.Type) *jsonschema.Schema {
	object := &jsonschema.Schema{
		Type:        "object",
		Description: g.notes.on(t, ""),
		Properties:  map[string]*jsonschema.Schema{},
	}
	g.addFields(object, t, true)
	return object
}

var capitalised = regexp.MustCompile(`\b[A-Z]\w*\b`)

// inKeys makes a comment name the fields of a struct by their keys.
func inKeys(comment string, t reflect.Type) string {
	return capitalised.ReplaceAllStringFunc(comment, func(word string) string {
		field, _ := t.FieldByName(word)
		key, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		if key == "" || key == "-" {
			return word
		}
		return "`" + key + "`"
	})
}

// addFields adds the keys of a struct. Those of an embedded one give way to its own.
func (g *generator) addFields(object *jsonschema.Schema, t reflect.Type, isAlwaysThere bool) {
	var embedded []reflect.Type
	for field := range t.Fields() {
		key, options, _ := strings.Cut(field.Tag.Get("json"), ",")
		if field.Anonymous && key == "" {
			embedded = append(embedded, field.Type)
			continue
		}
		if key == "-" || !field.IsExported() || object.Properties[key] != nil {
			continue
		}
		if key == "" {
			panic(fmt.Sprintf("%s.%s is in a record, and has no key", t, field.Name))
		}
		property := g.describe(field.Type)
		property.Description = inKeys(g.notes.on(t, field.Name), t)
		object.Properties[key] = property
		object.PropertyOrder = append(object.PropertyOrder, key)
		if isAlwaysThere && !strings.Contains(options, "omit") {
			object.Required = append(object.Required, key)
		}
	}
	for _, inner := range embedded {
		if inner.Kind() == reflect.Pointer {
			g.addFields(object, inner.Elem(), false)
		} else {
			g.addFields(object, inner, isAlwaysThere)
		}
	}
}
