package forget

import (
	"bytes"
	"errors"
	"io"
	"iter"
	"strings"
	"unicode"

	"github.com/go-json-experiment/json/jsontext"
)

const (
	// shortestWord is the length from which a word counts by itself, and not only beside another.
	shortestWord = 4
	// shortestNumber is the length from which a number counts at all. Shorter ones are counts, times and lines.
	shortestNumber = 6
	// shortestFragment is the length from which a word is known as part of a longer one that was cut.
	shortestFragment = 12
)

// phrases is a set of words, and of pairs of neighbouring words, in lower case. A report cuts, escapes and normalises
// the text that it quotes, and these survive all that.
type phrases map[string]bool

func isSeparator(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }

func isShortNumber(word string) bool {
	return len(word) < shortestNumber && !strings.ContainsFunc(word, unicode.IsLetter)
}

// phrasesIn yields the words of a text, and their pairs.
func phrasesIn(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		previous := ""
		for word := range strings.FieldsFuncSeq(strings.ToLower(text), isSeparator) {
			if isShortNumber(word) {
				continue
			}
			if len(word) >= shortestWord && !yield(word) {
				return
			}
			if previous != "" && !yield(previous+" "+word) {
				return
			}
			previous = word
		}
	}
}

func (p phrases) add(text string) {
	for phrase := range phrasesIn(text) {
		p[phrase] = true
	}
}

func (p phrases) remove(text string) {
	for phrase := range phrasesIn(text) {
		delete(p, phrase)
	}
}

// finder knows the text that has any of some phrases.
type finder struct {
	phrases phrases
	// longWords has, a line each, the words that are long enough to have a fragment.
	longWords string
}

func (p phrases) finder() finder {
	var longWords strings.Builder
	for phrase := range p {
		if len(phrase) > shortestFragment && !isPair(phrase) {
			longWords.WriteString(phrase + "\n")
		}
	}
	return finder{phrases: p, longWords: longWords.String()}
}

func isPair(phrase string) bool { return strings.Contains(phrase, " ") }

func (f finder) findsIn(text string) bool {
	for phrase := range phrasesIn(text) {
		if f.phrases[phrase] {
			return true
		}
		if len(phrase) >= shortestFragment && !isPair(phrase) && strings.Contains(f.longWords, phrase) {
			return true
		}
	}
	return false
}

// eachString calls visit with every string of a JSON document. That includes names, as tests' ids can be those.
func eachString(document []byte, visit func(text string)) error {
	decoder := jsontext.NewDecoder(
		bytes.NewReader(document), jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
	for {
		token, err := decoder.ReadToken()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		if token.Kind() == '"' {
			visit(token.String())
		}
	}
}
