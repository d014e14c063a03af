package allowlist

import (
	"regexp"
	"strings"

	"almanac/internal/config"
	"almanac/internal/testid"
)

// Pattern is how an entry names its tests: by an id, in almanac's spelling or the runner's, or by a glob over ids.
type Pattern struct {
	// ID is what was written, in its canonical form.
	ID testid.ID

	neutral  string
	lastWord string
}

// NewPattern reads what an entry has as its test.
func NewPattern(written testid.ID) Pattern {
	id := written.Canonical()
	return Pattern{ID: id, neutral: neutral(id), lastWord: lastWord(neutral(id.Plain()))}
}

// IsGlob reports whether the pattern may stand for tests of many names.
func (p Pattern) IsGlob() bool {
	return strings.ContainsAny(string(p.ID), "*?")
}

// Equals reports whether two patterns differ at most in their spelling.
func (p Pattern) Equals(other Pattern) bool {
	return p.neutral == other.neutral
}

// Covers reports whether the pattern stands for a test. One that stands for a Go test stands for its subtests.
func (p Pattern) Covers(test testid.ID) bool {
	return p.fit(test) != noFit
}

// Spells reports whether the pattern is the id of the test, or the id that it shares with its namesakes.
func (p Pattern) Spells(test testid.ID) bool {
	// This is asked of every test in the store, and few have the word.
	if !strings.Contains(string(test), p.lastWord) {
		return false
	}
	return p.fit(test) >= namesakeFit
}

// fit is how closely a pattern names a test. Of several entries, the closest applies.
type fit int

const (
	noFit fit = iota
	globFit
	parentFit
	namesakeFit
	exactFit
)

func (p Pattern) fit(test testid.ID) fit {
	plain := test.Plain()
	switch {
	case p.neutral == neutral(test):
		return exactFit
	case p.neutral == neutral(plain):
		return namesakeFit
	}
	if parent, found := plain.GoParent(); found {
		if closeness := p.fit(parent); closeness != noFit {
			return min(closeness, parentFit)
		}
	}
	if p.IsGlob() && (p.globMatches(test) || p.globMatches(plain)) {
		return globFit
	}
	return noFit
}

func (p Pattern) globMatches(test testid.ID) bool {
	return config.Glob(p.ID).Match(string(test)) || config.Glob(p.neutral).Match(neutral(test))
}

// joint stands for whatever a runner puts between the parts of an id.
const joint = "\x01"

var joints = strings.NewReplacer(
	".py::", joint, // pytest: tests/test_cart.py::TestTax::test_vat
	"::", joint,
	" > ", joint, // Gradle and Vitest: CartTest > adds()
	" › ", joint,
	" ", joint, // nextest: shop::watcher renames
	"#", joint, // Maven: com.acme.CartTest#adds
	".", joint,
	"/", joint,
)

// dottedFunction matches a function of a Python module that is joined to it by a dot. Runners spell only a class's
// method so, and pytest would not find this.
var dottedFunction = regexp.MustCompile(`^(\w+\.)*test_[a-z0-9_]+\.test_\w+$`)

// neutral is the same for all spellings of an id. Parameters stay as they are, since "a.b" and "a/b" are two tests.
func neutral(id testid.ID) string {
	text := strings.TrimPrefix(strings.TrimSuffix(string(id), "()"), "./")
	end := strings.IndexAny(text, "[(")
	if end < 0 {
		end = len(text)
	}
	if dottedFunction.MatchString(text[:end]) {
		return text
	}
	return joints.Replace(text[:end]) + text[end:]
}

func lastWord(neutral string) string {
	return neutral[strings.LastIndex(neutral, joint)+1:]
}

// closest finds the first of the entries that name a test most closely.
func closest[Entry any](entries []*Entry, test testid.ID, patternOf func(*Entry) Pattern) *Entry {
	var found *Entry
	best := noFit
	for _, entry := range entries {
		if closeness := patternOf(entry).fit(test); closeness > best {
			found = entry
			best = closeness
		}
	}
	return found
}
