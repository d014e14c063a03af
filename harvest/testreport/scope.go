package testreport

import (
	"strings"
	"unicode"

	"almanac/internal/clean"
	"almanac/internal/testid"
)

// Scope is a part of a report: a suite, or a Playwright project. The cases in it share one value.
type Scope struct {
	// Name is the project, or the names of the enclosing suites. It is as written, and may be empty.
	Name string
	// Declared is set if the name comes from the tests' source or configuration. Any other name may be that of a
	// shard or a round, so its digits tell nothing, and nor does it tell anything between two files.
	Declared bool
	// RunsEachOnce is set if the runner lists its tests in a fixed order and none of them twice,
	// so that a repeated name is another test.
	RunsEachOnce bool

	// These are made from Name when they are first needed.
	withoutDigits string
	cleaned       string
}

// maxLabel is how many bytes of a scope's name or a file's path go into an id.
const maxLabel = 300

func (s *Scope) name() string {
	if s == nil {
		return ""
	}
	return s.Name
}

// identity is equal for two scopes that run the same tests.
func (s *Scope) identity() string {
	if s == nil || s.Declared {
		return s.name()
	}
	if s.withoutDigits == "" {
		s.withoutDigits = strings.Join(strings.FieldsFunc(s.Name, unicode.IsDigit), "")
	}
	return s.withoutDigits
}

// label is the name as it goes into an id.
func (s *Scope) label() string {
	if s == nil {
		return ""
	}
	if s.cleaned == "" {
		s.cleaned = labelOf(s.Name)
	}
	return s.cleaned
}

func labelOf(place string) string {
	return clean.Cut(string(testid.ID(place).Canonical()), maxLabel)
}
