package literal

import (
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func TestRequired(t *testing.T) {
	for expression, want := range map[string][]string{
		`^no space \d+ left$`:          {"no space "},
		`[Nn]o space`:                  {"No space", "no space"},
		`npm (?:ERR!|error) code`:      {"npm ERR! code", "npm error code"},
		`error: (?:no \w+|missing .*)`: {"error: missing ", "error: no "},
		`tests? failed`:                {"test failed", "tests failed"},
		`(?i)failed`:                   nil,
		`failed|\d+`:                   nil,
		`(`:                            nil,
	} {
		if got := Required(expression); !slices.Equal(got, want) {
			t.Errorf("Required(%s) = %q, want %q", expression, got, want)
		}
	}
}

func randomText(random *rand.Rand, length int) string {
	text := make([]byte, length)
	for i := range text {
		text[i] = "ab "[random.IntN(3)]
	}
	return string(text)
}

func randomExpression(random *rand.Rand, depth int) string {
	if depth == 0 {
		return []string{"a", "ab", "b ", "[ab]", `\S`, ".", "^", "$", `\b`}[random.IntN(9)]
	}
	left := randomExpression(random, depth-1)
	right := randomExpression(random, depth-1)
	repeat := []string{"", "", "", "?", "+", "*", "{2}"}[random.IntN(7)]
	return "(?:" + left + []string{"", "", "|"}[random.IntN(3)] + right + ")" + repeat
}

func TestNoMatchIsRuledOut(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 3000 {
		expression := randomExpression(random, 1+random.IntN(3))
		compiled := regexp.MustCompile(expression)
		required := Required(expression)
		flush := NeverIndented(expression)
		for range 30 {
			text := randomText(random, random.IntN(10))
			if !compiled.MatchString(text) {
				continue
			}
			if required != nil &&
				!slices.ContainsFunc(required, func(s string) bool { return strings.Contains(text, s) }) {
				t.Fatalf("%s matches %q, which has none of %q", expression, text, required)
			}
			if flush && strings.HasPrefix(text, " ") {
				t.Fatalf("%s matches the indented %q", expression, text)
			}
		}
	}
}

func TestTheIndexAgreesWithAPlainSearch(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	var index Index
	var needles []string
	for id := range 60 {
		needles = append(needles, randomText(random, MinLength+random.IntN(14)))
		index.Add(id, needles[id:])
	}
	for range 3000 {
		text := randomText(
			random,
			random.IntN(9),
		) + needles[random.IntN(len(needles))] + randomText(
			random,
			random.IntN(9),
		)
		var want []int
		for id, needle := range needles {
			if strings.Contains(text, needle) {
				want = append(want, id)
			}
		}
		got := index.Find(nil, []byte(text))
		slices.Sort(got)
		if !slices.Equal(got, want) {
			t.Fatalf("in %q: got %v, want %v", text, got, want)
		}
	}
}

func TestAStringTooShortToLookForIsAlwaysReported(t *testing.T) {
	var index Index
	index.Add(7, []string{"ok"})
	if got := index.Find(nil, []byte("other")); !slices.Equal(got, []int{7}) {
		t.Errorf("got %v", got)
	}
}
