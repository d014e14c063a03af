package clean

import (
	"slices"
	"strings"
)

const mask = "***"

// lookAhead is how many bytes a shape may examine before it has decided that they are a secret.
// It keeps the time linear on text that is full of hints.
const lookAhead = 512

// span is a range of bytes in a text. The zero span means that there is no secret.
type span struct{ start, end int }

// shape is one way in which a secret is written.
type shape struct {
	// hint is text that comes with every secret of this shape. It has at least three bytes, and matches in any case.
	hint string
	// find is given the place of the hint in the text, and returns the place of the secret.
	find func(text string, hint span) span
	// certain is set if what find returns is a secret even where it does not look random.
	certain bool
}

// textKind says how readily a text is masked.
type textKind int

const (
	// output may quote anything, so every shape is masked.
	output textKind = iota
	// identifier is a name. It mostly comes from source code, where "password=wrong" is an example and no secret.
	identifier
)

// Secrets masks whatever has the shape of a credential, and changes nothing else.
// It makes one pass, and allocates nothing for a text that has no secret.
func Secrets(text string) string {
	return maskSecrets(text, output)
}

func maskSecrets(text string, kind textKind) string {
	var masked strings.Builder
	done := 0
	for {
		secret, found := nextSecret(text, done, kind)
		if !found {
			break
		}
		masked.WriteString(text[done:secret.start])
		masked.WriteString(mask)
		done = secret.end
	}
	if done == 0 {
		return text
	}
	masked.WriteString(text[done:])
	return masked.String()
}

// nextSecret finds the first secret whose hint starts at or after from.
func nextSecret(text string, from int, kind textKind) (span, bool) {
	var recent trigram
	for i := from; i < len(text); i++ {
		recent = recent.then(text[i])
		group := index.groupOf[recent]
		if group == 0 {
			continue
		}
		start := i - 2
		if start < from {
			continue
		}
		for _, s := range index.groups[group] {
			if !hasPrefixFold(text[start:], s.hint) {
				continue
			}
			secret := s.find(text, span{start: start, end: start + len(s.hint)})
			if secret.end <= secret.start {
				continue
			}
			if kind == output || s.certain || LooksRandom(text[secret.start:secret.end]) {
				return secret, true
			}
		}
	}
	return span{}, false
}

// trigram stands for three bytes in a row by the low five bits of each, which a letter has in both its cases.
type trigram uint16

const trigrams = 1 << 15

// then drops the oldest byte and adds the next.
func (t trigram) then(next byte) trigram {
	return (t<<5 | trigram(next&0x1f)) % trigrams
}

// shapeIndex groups the shapes by the first three bytes of their hints, so that most bytes cost one look-up.
type shapeIndex struct {
	groupOf [trigrams]uint8 // 0 if no hint starts so
	groups  [][]shape
}

var index = newShapeIndex(slices.Concat(tokenShapes(), assignmentShapes(), protocolShapes()))

func newShapeIndex(shapes []shape) *shapeIndex {
	x := &shapeIndex{groups: [][]shape{nil}}
	for _, s := range shapes {
		start := trigram(0).then(s.hint[0]).then(s.hint[1]).then(s.hint[2])
		if x.groupOf[start] == 0 {
			x.groupOf[start] = uint8(len(x.groups))
			x.groups = append(x.groups, nil)
		}
		group := x.groupOf[start]
		x.groups[group] = append(x.groups[group], s)
	}
	return x
}
