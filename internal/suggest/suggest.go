// Package suggest offers the word that a mistyped one was meant to be.
package suggest

import (
	"fmt"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Hint is "; did you mean X?" if one of the known words is close to typed, and otherwise empty.
func Hint(typed string, known []string) string {
	best, least := "", 2+len(typed)/8
	for _, word := range known {
		if d := levenshtein.ComputeDistance(strings.ToLower(typed), strings.ToLower(word)); d < least || d == least && best == "" {
			best, least = word, d
		}
	}
	if best == "" || best == typed {
		return ""
	}
	return fmt.Sprintf("; did you mean %s?", best)
}
