package config

import (
	"encoding"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"almanac/internal/collect"
)

// key is one key or table of a configuration.
type key struct {
	path  string // dotted, such as "flakes.target"
	tags  reflect.StructTag
	value reflect.Value
}

// keysOf lists all that is in a table, at any depth, in the order of the fields.
// The keys of a list of tables come once for each of its entries.
func keysOf[Table any](table *Table) []key {
	return keysUnder(reflect.ValueOf(table).Elem(), "")
}

func keysUnder(table reflect.Value, prefix string) []key {
	var keys []key
	for field, value := range table.Fields() {
		if field.Tag.Get("toml") == "-" {
			continue
		}
		if field.Anonymous {
			keys = append(keys, keysUnder(value, prefix)...)
			continue
		}
		path := prefix + field.Tag.Get("toml")
		keys = append(keys, key{path: path, tags: field.Tag, value: value})
		switch {
		case isTable(field.Type):
			keys = append(keys, keysUnder(value, path+".")...)
		case isListOfTables(field.Type):
			for i := range value.Len() {
				keys = append(keys, keysUnder(value.Index(i), path+".")...)
			}
		}
	}
	return keys
}

// isTable reports whether t is a struct that has keys of its own, and is not written as one text like a Duration.
func isTable(t reflect.Type) bool {
	isText := reflect.PointerTo(t).Implements(reflect.TypeFor[encoding.TextUnmarshaler]())
	return t.Kind() == reflect.Struct && !isText
}

func isListOfTables(t reflect.Type) bool {
	return t.Kind() == reflect.Slice && isTable(t.Elem())
}

// Keys lists every key and table, as dotted paths.
func Keys() []string {
	// A list of tables shows its keys only if it has an entry.
	c := Default()
	c.Budgets = []Budget{{}}
	c.Headroom.Bundles = []Bundle{{}}
	c.Flakes.Allowlist = []Retry{{}}
	c.Flakes.Quarantine = []Quarantined{{}}
	c.Verdicts.Backstops = []Backstop{{}}
	c.Failures.Rules = []FailureRule{{}}
	c.Unique.Allow = []Overlap{{}}
	return collect.Map(keysOf(c), func(k key) string { return k.path })
}

// Constant describes one constant to a reader.
type Constant struct {
	Key string
	// Values has one item, or one for each entry of a map or of a list of tables.
	Values  []string
	Meaning string
}

// List describes every constant that has a doc tag.
func (c *Constants) List() []Constant {
	var list []Constant
	for _, key := range keysOf(c) {
		if meaning := key.tags.Get("doc"); meaning != "" {
			list = append(list, Constant{Key: key.path, Values: describeEach(key.value), Meaning: meaning})
		}
	}
	return list
}

// describeEach writes each entry of a map or of a list of tables, and any other value as one item.
func describeEach(value reflect.Value) []string {
	var entries []string
	if value.Kind() == reflect.Map {
		for name, entry := range value.Seq2() {
			entries = append(entries, describe(name)+" = "+describe(entry))
		}
		slices.Sort(entries)
	} else if isListOfTables(value.Type()) {
		for _, entry := range value.Seq2() {
			entries = append(entries, describe(entry))
		}
	}
	if len(entries) == 0 {
		return []string{describe(value)}
	}
	return entries
}

// describe writes a value on one line. Of a table it gives the keys that are set.
func describe(value reflect.Value) string {
	var items []string
	switch {
	case value.Kind() == reflect.Pointer && !value.IsNil():
		return describe(value.Elem())
	case isTable(value.Type()):
		for field, entry := range value.Fields() {
			if !entry.IsZero() {
				items = append(items, field.Tag.Get("toml")+" = "+describe(entry))
			}
		}
		return strings.Join(items, "; ")
	case value.Kind() != reflect.Slice && value.Kind() != reflect.Map:
		return describeScalar(value.Interface())
	case value.Len() == 0:
		return "none"
	}
	for _, item := range value.Seq2() {
		items = append(items, describe(item))
	}
	return strings.Join(items, ", ")
}

// describeScalar writes a value as the configuration does.
func describeScalar(value any) string {
	if marshaler, isText := value.(encoding.TextMarshaler); isText {
		if text, err := marshaler.MarshalText(); err == nil {
			return string(text)
		}
	}
	return fmt.Sprint(value)
}
