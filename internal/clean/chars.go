package clean

import "strings"

// alphabet is a set of bytes.
type alphabet [256]bool

const (
	digitChars  = "0123456789"
	upperChars  = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	lowerChars  = "abcdefghijklmnopqrstuvwxyz"
	letterChars = upperChars + lowerChars
)

var (
	digits         = alphabetOf(digitChars)
	capitals       = alphabetOf(upperChars)
	smallLetters   = alphabetOf(lowerChars)
	letters        = alphabetOf(letterChars)
	alphanumerics  = alphabetOf(letterChars + digitChars)
	nameChars      = alphabetOf(letterChars + digitChars + "_-")
	dottedChars    = alphabetOf(letterChars + digitChars + "_-.")
	encodedChars   = alphabetOf(letterChars + digitChars + "_-.~+/=%") // Base64 of either kind, perhaps URL-encoded
	unquotedChars  = allExcept(" \t\r\n\"'`\\")
	authorityChars = allExcept(" \t\r\n\"'`\\<>/")
)

func alphabetOf(chars string) *alphabet {
	var a alphabet
	for _, c := range []byte(chars) {
		a[c] = true
	}
	return &a
}

func allExcept(chars string) *alphabet {
	a := alphabetOf(chars)
	for c := range a {
		a[c] = !a[c]
	}
	return a
}

// prefix is the longest start of text that is all in the alphabet.
func (a *alphabet) prefix(text string) string {
	end := 0
	for end < len(text) && a[text[end]] {
		end++
	}
	return text[:end]
}

// suffix is the longest end of text that is all in the alphabet.
func (a *alphabet) suffix(text string) string {
	start := len(text)
	for start > 0 && a[text[start-1]] {
		start--
	}
	return text[start:]
}

// spells reports whether all of text is in the alphabet.
func (a *alphabet) spells(text string) bool {
	return len(a.prefix(text)) == len(text)
}

// run is the span of the alphabet's bytes that starts at a place in text.
func (a *alphabet) run(text string, start int) span {
	return span{start: start, end: start + len(a.prefix(text[start:]))}
}

// after is the text that follows a place, as far as a shape may look.
func after(text string, place int) string {
	return text[place:min(place+lookAhead, len(text))]
}

// before is the text that leads up to a place, as far as a shape may look.
func before(text string, place int) string {
	return text[max(place-lookAhead, 0):place]
}

func hasPrefixFold(text, prefix string) bool {
	return len(text) >= len(prefix) && strings.EqualFold(text[:len(prefix)], prefix)
}

func hasSuffixFold(text, suffix string) bool {
	return len(text) >= len(suffix) && strings.EqualFold(text[len(text)-len(suffix):], suffix)
}

// LooksRandom reports whether some run of letters and digits in text reads as generated, and not as words
// and small numbers. "k2Qm9xLp" and "3806226716" do; "getUserById", "uint32_t" and "hunter22" do not.
func LooksRandom(text string) bool {
	for text != "" {
		piece := alphanumerics.prefix(text)
		if pieceLooksRandom(piece) {
			return true
		}
		text = text[min(len(piece)+1, len(text)):]
	}
	return false
}

func pieceLooksRandom(piece string) bool {
	const (
		shortest          = 6
		longestNumber     = 4
		longPiece         = 20
		shortestMeanWords = 2.5 // bytes
	)
	if len(piece) < shortest {
		return false
	}
	words := 0
	innerNumbers := 0
	for rest := piece; rest != ""; words++ {
		word := firstWord(rest)
		rest = rest[len(word):]
		if !digits[word[0]] {
			continue
		}
		if len(word) > longestNumber {
			return true
		}
		if rest != "" {
			innerNumbers++
		}
	}
	if innerNumbers > 1 || innerNumbers == 1 && len(piece) >= longPiece {
		return true
	}
	return float64(len(piece))/float64(words) < shortestMeanWords
}

// firstWord is the number, the run of capitals, or the word with at most one capital, with which a piece starts.
func firstWord(piece string) string {
	if digits[piece[0]] {
		return digits.prefix(piece)
	}
	if initials := capitals.prefix(piece); len(initials) > 1 {
		return initials
	}
	return piece[:1+len(smallLetters.prefix(piece[1:]))]
}
