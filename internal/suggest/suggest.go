// Package suggest offers the word that a mistyped one was meant to be.
package suggest

import (
	"fmt"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Hint is "; did you mean X?" if one of the known words is close to typed, and otherwise empty.
func Hint(typed string, known []string) string {
	word := closest(typed, known)
	if word == "" || word == typed {
		return ""
	}
	return fmt.Sprintf("; did you mean %s?", word)
}

// closest is the first of the words that need the fewest edits, whatever their case. It is empty if none is close:
// within two edits, and one more for every eight letters typed.
func closest(typed string, known []string) string {
	mostEdits := 2 + len(typed)/8
	best := ""
	for _, word := range known {
		edits := levenshtein.ComputeDistance(strings.ToLower(typed), strings.ToLower(word))
		if edits <= mostEdits {
			best = word
			mostEdits = edits - 1 // a later word must be closer still
		}
	}
	return best
}
