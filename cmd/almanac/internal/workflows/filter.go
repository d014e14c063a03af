package workflows

import (
	"regexp"
	"slices"
	"strings"

	"almanac/internal/collect"
)

// filter is a pair of keys such as paths and paths-ignore. Each is nil if the workflow leaves it out.
type filter struct {
	only   patterns
	ignore patterns
}

func (f filter) isSet() bool { return f.only != nil || f.ignore != nil }

func (f filter) admits(name string) bool {
	if f.only != nil && !f.only.match(name) {
		return false
	}
	return !f.ignore.match(name)
}

// pattern is one of GitHub's filter patterns.
type pattern struct {
	form *regexp.Regexp
	// negated is set if it starts with "!", and so takes back what earlier patterns matched.
	negated bool
}

type patterns []pattern

// match lets the last pattern that fits decide.
func (ps patterns) match(name string) bool {
	for _, p := range slices.Backward(ps) {
		if p.form.MatchString(name) {
			return !p.negated
		}
	}
	return false
}

func compileAll(texts []string) patterns {
	if texts == nil {
		return nil
	}
	return collect.Map(texts, compile)
}

var (
	// A token is a wildcard, a class of characters, an escaped character or a plain one.
	tokens = regexp.MustCompile(`\*\*/|\*\*|\*|[?+]|\[[\w-]+\]|\\.|.`)
	// Unlike in a shell, ? and + repeat the character before them.
	wildcards = map[string]string{"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "?", "+": "+"}
)

// compile takes a malformed pattern to stand for itself.
func compile(text string) pattern {
	text, negated := strings.CutPrefix(text, "!")
	form, err := regexp.Compile("^" + tokens.ReplaceAllStringFunc(text, translate) + "$")
	if err != nil {
		form = regexp.MustCompile("^" + regexp.QuoteMeta(text) + "$")
	}
	return pattern{form: form, negated: negated}
}

// translate turns a token into a regular expression.
func translate(token string) string {
	if expression, isWildcard := wildcards[token]; isWildcard {
		return expression
	}
	if isClass := token != "[" && strings.HasPrefix(token, "["); isClass {
		return token
	}
	return regexp.QuoteMeta(strings.TrimPrefix(token, `\`))
}
