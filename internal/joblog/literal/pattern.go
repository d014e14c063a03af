package literal

import (
	"regexp"
	"strings"
	"sync"
)

// Pattern is a regular expression that costs nothing until it is used, and little on a line that it does not match.
type Pattern struct {
	source   string
	literals func() []string
	// flush reports whether a match can only be at the start of a line that is not indented.
	flush    func() bool
	compiled func() *regexp.Regexp
}

// NewPattern takes an expression that must be valid.
func NewPattern(expression string) *Pattern {
	return &Pattern{
		source:   expression,
		literals: sync.OnceValue(func() []string { return Required(expression) }),
		flush:    sync.OnceValue(func() bool { return NeverIndented(expression) }),
		compiled: sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) }),
	}
}

func (p *Pattern) String() string { return p.source }

// Literals are strings of which every match holds one. There may be none.
func (p *Pattern) Literals() []string { return p.literals() }

// Flush reports whether the pattern matches no indented line.
func (p *Pattern) Flush() bool { return p.flush() }

// Match reports whether text holds a match.
func (p *Pattern) Match(text string) bool {
	return p.possible(text) && p.compiled().MatchString(text)
}

// Find returns the first match and its groups, or nil.
func (p *Pattern) Find(text string) []string {
	if !p.possible(text) {
		return nil
	}
	return p.compiled().FindStringSubmatch(text)
}

func (p *Pattern) possible(text string) bool {
	literals := p.literals()
	for _, required := range literals {
		if strings.Contains(text, required) {
			return !strings.HasPrefix(text, " ") || !p.flush()
		}
	}
	return len(literals) == 0
}
