package config

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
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
		if line == 0 {
			line = findLine(text, err)
		}
		return nil, fmt.Errorf("%s, line %d: %w", name, line, err)
	}
	if err := c.check(); err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	if err := c.resolveOverrides(text); err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return c, nil
}

// findLine places an error that came with no line. It decodes more and more lines, until they give the same error.
func findLine(text []byte, sought error) int {
	lines := bytes.SplitAfter(text, []byte("\n"))
	for count := 1; count < len(lines); count++ {
		_, err := Default().decode(bytes.Join(lines[:count], nil))
		if err != nil && err.Error() == sought.Error() {
			return count
		}
	}
	return len(lines)
}

// Set applies settings of the form KEY=VALUE. A value that is text needs no quotes.
func (c *Config) Set(settings ...string) error {
	for _, setting := range settings {
		if err := c.set(setting); err != nil {
			return fmt.Errorf("--set %s: %w", setting, err)
		}
	}
	if err := c.check(); err != nil {
		return fmt.Errorf("--set: %w", err)
	}
	return nil
}

func (c *Config) set(setting string) error {
	key, value, found := strings.Cut(setting, "=")
	if !found {
		return errors.New("write KEY=VALUE, such as headroom.band_upper=0.6")
	}
	_, err := c.decode([]byte(key + " = " + value))
	if err == nil {
		return nil
	}
	if _, quotedErr := c.decode([]byte(key + " = " + strconv.Quote(value))); quotedErr == nil {
		return nil
	}
	return err
}

// decode reads TOML over c, and puts the decoder's errors into a user's words. line is that of the error, if known.
func (c *Config) decode(text []byte) (line int, err error) {
	err = toml.NewDecoder(bytes.NewReader(text)).DisallowUnknownFields().Decode(c)
	if unknown, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		first := unknown.Errors[0]
		line, _ = first.Position()
		key := strings.Join(first.Key(), ".")
		if path := first.Key(); len(path) > 2 && path[0] == overrideTable {
			return line, fmt.Errorf("unknown key %s%s", key, overrideHint(path))
		}
		return line, fmt.Errorf("unknown key %s%s", key, cmp.Or(orgKeyHint(first.Key()), keyHint(key)))
	}
	if bad, ok := errors.AsType[*toml.DecodeError](err); ok {
		var column int
		line, column = bad.Position()
		if isAtNoBreakSpace(text, line, column) {
			return line, errors.New("this line has a no-break space, as from a web page; type a plain one")
		}
		return line, errors.New(withoutGoTypes(strings.TrimPrefix(bad.Error(), "toml: ")))
	}
	return 0, err
}

// isAtNoBreakSpace takes a line and a column in bytes, both counted from 1.
func isAtNoBreakSpace(text []byte, line, column int) bool {
	lines := strings.Split(string(text), "\n")
	if line > len(lines) || column > len(lines[line-1]) {
		return false
	}
	return strings.HasPrefix(lines[line-1][column-1:], "\u00a0")
}

// keyHint offers a key that is spelt much like typed or, failing that, one with the same name in another table.
func keyHint(typed string) string {
	keys := Keys()
	if hint := suggest.Hint(typed, keys); hint != "" {
		return hint
	}
	for _, key := range keys {
		if lastPart(key) == lastPart(typed) {
			return fmt.Sprintf("; did you mean %s?", key)
		}
	}
	return "; docs/configuration.md lists the keys"
}

func lastPart(key string) string {
	return key[strings.LastIndex(key, ".")+1:]
}

// wrongType matches the decoder's message for a value of the wrong type. Its groups are the TOML type and the Go type.
var wrongType = regexp.MustCompile(`cannot (?:decode|store) (?:a )?(?:TOML )?([a-z ]+) into (?:.* of type )?(\S+)`)

func withoutGoTypes(message string) string {
	if message == "cannot decode TOML table into float64" {
		return `this key takes a number; put a name that has a dot in quotes, like "ubuntu-24.04"`
	}
	match := wrongType.FindStringSubmatch(message)
	if match == nil {
		return message
	}
	given, wanted := match[1], match[2]
	return fmt.Sprintf("this key takes %s, not a TOML %s", describeType(wanted), given)
}

func describeType(goType string) string {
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
	case goType == "string" || goType == "config.Glob" || goType == "testid.ID":
		return "text in quotes"
	}
	return "a table"
}
