package config

import (
	"bytes"
	"cmp"
	"encoding"
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"strconv"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"almanac/internal/clean"
	"almanac/internal/suggest"
)

// FileName is where the configuration is by default.
const FileName = "almanac.toml"

// Load reads a configuration file over the defaults.
func Load(path string) (*Config, error) {
	text, err := clean.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("read the configuration: %w", err)
	}
	return Parse(path, text)
}

// Parse reads a configuration over the defaults. Errors start with name.
func Parse(name string, text []byte) (*Config, error) {
	c := Default()
	if line, err := c.decode(text); err != nil {
		return nil, fmt.Errorf("%s, line %d: %w", name, cmp.Or(line, lineOf(text, err)), err)
	}
	if err := c.check(); err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return c, nil
}

// lineOf places an error that the decoder gave no line, by finding the first lines that cause it.
func lineOf(text []byte, err error) int {
	lines := bytes.SplitAfter(text, []byte("\n"))
	for n := range lines {
		if _, partial := Default().decode(bytes.Join(lines[:n+1], nil)); partial != nil && partial.Error() == err.Error() {
			return n + 1
		}
	}
	return len(lines)
}

// Set applies settings of the form KEY=VALUE. A value that is text needs no quotes.
func (c *Config) Set(settings ...string) error {
	for _, setting := range settings {
		key, value, found := strings.Cut(setting, "=")
		if !found {
			return fmt.Errorf("--set %s: write KEY=VALUE, such as headroom.band_upper=0.6", setting)
		}
		if _, err := c.decode([]byte(key + " = " + value)); err != nil {
			if _, quotedErr := c.decode([]byte(key + " = " + strconv.Quote(value))); quotedErr != nil {
				return fmt.Errorf("--set %s: %w", setting, err)
			}
		}
	}
	if err := c.check(); err != nil {
		return fmt.Errorf("--set: %w", err)
	}
	return nil
}

var wrongType = regexp.MustCompile(`cannot (?:decode|store) (?:a )?(?:TOML )?([a-z ]+) into .* of type (\S+)`)

func (c *Config) decode(text []byte) (line int, err error) {
	err = toml.NewDecoder(bytes.NewReader(text)).DisallowUnknownFields().Decode(c)
	if unknown, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		line, _ = unknown.Errors[0].Position()
		key := strings.Join(unknown.Errors[0].Key(), ".")
		return line, fmt.Errorf("unknown key %s%s", key, keyHint(key))
	}
	if bad, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ = bad.Position()
		message := strings.TrimPrefix(bad.Error(), "toml: ")
		if m := wrongType.FindStringSubmatch(message); m != nil {
			message = fmt.Sprintf("this key takes %s, not a TOML %s", typeName(m[2]), m[1])
		}
		return line, errors.New(message)
	}
	return 0, err
}

func typeName(goType string) string {
	switch {
	case strings.HasPrefix(goType, "[]") || goType == "config.Globs":
		return `a list, such as ["a", "b"]`
	case strings.HasSuffix(goType, "int"):
		return "a whole number"
	case strings.HasSuffix(goType, "float64"):
		return "a number"
	case goType == "toml.LocalDate":
		return "a date, such as 2026-09-30"
	case goType == "config.Duration" || goType == "config.Bytes":
		return `a number and its unit in quotes, such as "15m" or "12GiB"`
	case goType == "bool":
		return "true or false"
	case goType == "string" || goType == "config.Glob":
		return "text in quotes"
	}
	return "a table"
}

// keyHint also finds a key that stands under the wrong table.
func keyHint(typed string) string {
	keys := Keys()
	if hint := suggest.Hint(typed, keys); hint != "" {
		return hint
	}
	last := typed[strings.LastIndex(typed, ".")+1:]
	for _, key := range keys {
		if key == last || strings.HasSuffix(key, "."+last) {
			return fmt.Sprintf("; did you mean %s?", key)
		}
	}
	return "; docs/configuration.md lists the keys"
}

// Keys lists every key and table, as dotted paths.
func Keys() []string {
	c := Default()
	c.Budgets, c.Headroom.Bundles, c.Flakes.Allowlist = []Budget{{}}, []Bundle{{}}, []Retry{{}}
	c.Verdicts.Backstops, c.Unique.Allow = []Backstop{{}}, []Overlap{{}}
	var keys []string
	walk(reflect.ValueOf(c).Elem(), "", func(key string, _ reflect.StructField, _ reflect.Value) { keys = append(keys, key) })
	return keys
}

func isTable(t reflect.Type) bool {
	return t.Kind() == reflect.Struct && !reflect.PointerTo(t).Implements(reflect.TypeFor[encoding.TextUnmarshaler]())
}

func walk(table reflect.Value, prefix string, visit func(key string, field reflect.StructField, value reflect.Value)) {
	for field, value := range table.Fields() {
		if field.Anonymous {
			walk(value, prefix, visit)
			continue
		}
		key := prefix + field.Tag.Get("toml")
		visit(key, field, value)
		if isTable(field.Type) {
			walk(value, key+".", visit)
		} else if field.Type.Kind() == reflect.Slice && isTable(field.Type.Elem()) {
			for i := range value.Len() {
				walk(value.Index(i), key+".", visit)
			}
		}
	}
}

// Constant is one constant, for a reader.
type Constant struct{ Key, Value, Meaning string }

// List describes every constant.
func (c *Constants) List() []Constant {
	var list []Constant
	walk(reflect.ValueOf(c).Elem(), "", func(key string, field reflect.StructField, value reflect.Value) {
		meaning := field.Tag.Get("doc")
		if meaning == "" {
			return
		}
		text := fmt.Sprint(value.Interface())
		if field.Type.Kind() == reflect.Slice || field.Type.Kind() == reflect.Map {
			text = describeList(value)
		}
		list = append(list, Constant{key, text, meaning})
	})
	return list
}

func describeList(list reflect.Value) string {
	switch {
	case list.Len() == 0:
		return "none"
	case list.Kind() == reflect.Map || isTable(list.Type().Elem()):
		return fmt.Sprintf("%d set", list.Len())
	}
	items := make([]string, list.Len())
	for i := range items {
		items[i] = fmt.Sprint(list.Index(i).Interface())
	}
	return strings.Join(items, ", ")
}
