package doc

import (
	"strconv"
	"strings"

	"github.com/cespare/xxhash/v2"
)

// readableBytes is how much of a text's end a slug spells out. Names of tests differ most at their ends.
const readableBytes = 48

func isUnsafeInSlug(r rune) bool {
	return (r < 'a' || r > 'z') && (r < '0' || r > '9')
}

// Slug makes a file name or an anchor that is unique and safe for any text: a readable part, a dash and a Hash.
// Published links hold slugs, so its results must never change.
func Slug(parts ...string) string {
	text := join(parts)
	if len(text) > readableBytes {
		text = text[len(text)-readableBytes:]
	}
	readable := strings.Join(strings.FieldsFunc(strings.ToLower(text), isUnsafeInSlug), "-")
	if readable == "" {
		readable = "x"
	}
	return readable + "-" + Hash(parts...)
}

// Hash stands for any text in at most 11 lower-case letters and digits. Its results must never change either.
func Hash(parts ...string) string {
	const droppedBits = 12
	return strconv.FormatUint(xxhash.Sum64String(join(parts))>>droppedBits, 36)
}

// join puts a byte that no name has between the parts, so that "ab", "c" differs from "a", "bc".
func join(parts []string) string { return strings.Join(parts, "\x00") }
