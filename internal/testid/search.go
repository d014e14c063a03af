package testid

import (
	"slices"
	"strings"
	"unicode"
)

// Closeness says how well what someone typed fits an id. A higher one fits better.
type Closeness int

// The degrees of closeness.
const (
	Unrelated Closeness = iota
	PartOfAWord
	SomeWords // all the typed words, in order
	LastWords
	SameWords
	Identical
)

// sourceExtensions are in a runner's own spelling of a test, and often not in its report's.
var sourceExtensions = []string{"py", "js", "jsx", "mjs", "cjs", "ts", "tsx", "rb", "php"}

// searchWords splits a text into its runs of letters and digits, in lower case, so that separators do not matter.
func searchWords(text string) []string {
	isSeparator := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	words := strings.FieldsFunc(strings.ToLower(text), isSeparator)
	if len(words) == 1 {
		return words
	}
	return slices.DeleteFunc(words, func(word string) bool { return slices.Contains(sourceExtensions, word) })
}

// Search finds tests by a part of their id, or by a runner's own spelling of it.
type Search struct {
	typed ID
	words []string
}

// NewSearch prepares a search for what someone typed.
func NewSearch(typed string) Search {
	id := ID(strings.TrimSpace(typed)).Canonical()
	return Search{typed: id, words: searchWords(string(id))}
}

// Closeness says how well an id fits.
func (s Search) Closeness(id ID) Closeness {
	if id == s.typed {
		return Identical
	}
	if len(s.words) == 0 {
		return Unrelated
	}
	words := searchWords(string(id))
	switch {
	case slices.Equal(words, s.words):
		return SameWords
	case endsWith(words, s.words):
		return LastWords
	// A runner may name the folders above the module, which its report leaves out.
	case id.HasGroup() && endsWith(s.words, words):
		return LastWords
	case holdsInOrder(words, s.words):
		return SomeWords
	case strings.Contains(strings.Join(words, ""), strings.Join(s.words, "")):
		return PartOfAWord
	}
	return Unrelated
}

func endsWith(words, end []string) bool {
	return len(end) > 0 && len(words) >= len(end) && slices.Equal(words[len(words)-len(end):], end)
}

func holdsInOrder(words, wanted []string) bool {
	for _, word := range words {
		if len(wanted) > 0 && word == wanted[0] {
			wanted = wanted[1:]
		}
	}
	return len(wanted) == 0
}
