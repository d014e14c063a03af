package nextest

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"almanac/internal/testid"
)

// Filter is a filterset, such as `package(shop) & test(/^watcher::/)`.
type Filter struct {
	selects set
}

// Covers reports whether the filter selects the test that a report gives an id.
func (f Filter) Covers(id testid.ID) bool {
	return id.HasGroup() && slices.ContainsFunc(readingsOf(id.Plain()), f.selects)
}

// set says of each test whether it is a member.
type set func(test) bool

// longestFilter bounds the depth to which the parser calls itself.
const longestFilter = 100_000

// ParseFilter reads a filterset.
func ParseFilter(text string) (Filter, error) {
	if len(text) > longestFilter {
		return Filter{}, errors.New("it is too long")
	}
	p := parser{rest: text}
	selects, err := p.union()
	if err != nil {
		return Filter{}, err
	}
	if strings.TrimSpace(p.rest) != "" {
		return Filter{}, p.expected("an operator")
	}
	return Filter{selects: selects}, nil
}

// parser has a method for each level of precedence, from union, which binds least, to operand.
type parser struct {
	rest string
}

// take moves past the first of some tokens that comes next, and reports whether one did.
func (p *parser) take(tokens ...string) bool {
	p.rest = strings.TrimSpace(p.rest)
	for _, token := range tokens {
		if rest, found := strings.CutPrefix(p.rest, token); found {
			p.rest = rest
			return true
		}
	}
	return false
}

func (p *parser) expected(what string) error {
	return fmt.Errorf("expected %s at %.20q", what, p.rest)
}

func (p *parser) union() (set, error) {
	left, err := p.intersection()
	if err != nil || !p.take("|", "+", "or") {
		return left, err
	}
	right, err := p.union()
	return func(t test) bool { return left(t) || right(t) }, err
}

func (p *parser) intersection() (set, error) {
	first, err := p.operand()
	all := []set{first}
	for err == nil {
		var next set
		switch {
		case p.take("&", "and"):
			next, err = p.operand()
		case p.take("-"):
			next, err = p.complement()
		default:
			return func(t test) bool { return !slices.ContainsFunc(all, func(s set) bool { return !s(t) }) }, nil
		}
		all = append(all, next)
	}
	return nil, err
}

func (p *parser) complement() (set, error) {
	others, err := p.operand()
	return func(t test) bool { return !others(t) }, err
}

func (p *parser) operand() (set, error) {
	if p.take("!", "not") {
		return p.complement()
	}
	if !p.take("(") {
		return p.predicate()
	}
	inner, err := p.union()
	if err == nil && !p.take(")") {
		return nil, p.expected("a closing bracket")
	}
	return inner, err
}

// call has two groups: a predicate, and its argument, which is a /regular expression/ or ends at the first bracket.
var call = regexp.MustCompile(`^(\w+)\s*\(\s*(/(?:\\.|[^/\\])*/|(?:\\.|[^)\\])*?)\s*\)`)

// The signs that start an argument, and say how it matches a name.
const (
	equals   = "="
	contains = "~"
	glob     = "#"
	regex    = "/"
)

func (p *parser) predicate() (set, error) {
	match := call.FindStringSubmatch(p.rest)
	if match == nil {
		return nil, p.expected("a predicate such as test(NAME)")
	}
	p.rest = p.rest[len(match[0]):]
	name, argument := match[1], match[2]
	switch name {
	case "test":
		return matching(argument, contains, func(t test) string { return t.name })
	case "package", "deps", "rdeps": // a report does not show what depends on what
		return matching(argument, glob, func(t test) string { return t.crate })
	case "binary":
		return matching(argument, glob, func(t test) string { return t.binary })
	case "binary_id":
		return matching(argument, glob, func(t test) string { return t.binaryID })
	case "kind":
		return matching(argument, equals, func(t test) string { return t.kind })
	case "all", "default", "platform":
		return func(test) bool { return true }, nil
	case "none":
		return func(test) bool { return false }, nil
	}
	return nil, fmt.Errorf("the predicate %s is not known", name)
}

var escapes = strings.NewReplacer(`\\`, `\`, `\/`, "/", `\)`, ")", `\,`, ",")

// matching is the tests of which one name matches an argument. usual is the sign of an argument that has none.
func matching(argument, usual string, nameOf func(test) string) (set, error) {
	if argument == "" {
		return nil, errors.New("a predicate lacks its argument")
	}
	if !strings.ContainsAny(argument[:1], equals+contains+glob+regex) {
		argument = usual + argument
	}
	sign, text := argument[:1], escapes.Replace(argument[1:])
	switch sign {
	case equals:
		return func(t test) bool { return nameOf(t) == text }, nil
	case contains:
		return func(t test) bool { return strings.Contains(nameOf(t), text) }, nil
	case glob:
		return func(t test) bool { return matchesGlob(text, nameOf(t)) }, nil
	}
	expression, err := regexp.Compile(strings.TrimSuffix(argument[1:], regex))
	return func(t test) bool { return expression.MatchString(nameOf(t)) }, err
}

// matchesGlob lets a star match a slash, which a binary's id may have.
func matchesGlob(pattern, name string) bool {
	const hiddenSlash = "\x00"
	matched, _ := doublestar.Match( // a malformed pattern matches nothing
		strings.ReplaceAll(pattern, "/", hiddenSlash),
		strings.ReplaceAll(name, "/", hiddenSlash),
	)
	return matched
}
