// Package literal tells quickly which of many regular expressions could match a line. Each expression requires one of
// a few fixed strings, and one pass over the line looks for all of them.
package literal

import (
	"regexp/syntax"
	"slices"
	"strings"
)

const (
	// mostSpellings bounds how many strings a part of an expression is expanded into.
	mostSpellings = 32
	// widestClass is the largest character class that is expanded.
	widestClass = 9
)

// Required returns strings of which every match of the expression holds at least one. It returns none if there are no
// such strings, or if the expression is invalid.
func Required(expression string) []string {
	tree, err := syntax.Parse(expression, syntax.Perl)
	if err != nil {
		return nil
	}
	found := required([]string{""}, tree)
	if shortest(found) == 0 {
		return nil
	}
	slices.Sort(found)
	return slices.Compact(found)
}

// required picks the best among the runs of fixed text in a node. One of the strings before precedes the node.
func required(before []string, node *syntax.Regexp) []string {
	switch node.Op {
	case syntax.OpCapture, syntax.OpPlus:
		return required(before, node.Sub[0])
	case syntax.OpConcat:
		return requiredInSequence(before, node.Sub)
	case syntax.OpAlternate:
		return union(node.Sub, func(alternative *syntax.Regexp) []string { return required(before, alternative) })
	default:
		if all := spellings(node); all != nil {
			return extend(before, all)
		}
		return before
	}
}

func requiredInSequence(run []string, parts []*syntax.Regexp) []string {
	best := run
	for _, part := range parts {
		if next := spellings(part); next != nil {
			run = extend(run, next)
			best = better(best, run)
			continue
		}
		best = better(best, required(run, part))
		run = []string{""}
	}
	return best
}

// extend continues a run of fixed text, or starts a new one if that would give too many strings.
func extend(run, next []string) []string {
	if len(run)*len(next) > mostSpellings {
		return next
	}
	return product(run, next)
}

// spellings lists all that the node can match. It is nil if that is too much to list.
func spellings(node *syntax.Regexp) []string {
	switch node.Op {
	case syntax.OpEmptyMatch, syntax.OpBeginText, syntax.OpEndText, syntax.OpWordBoundary:
		return []string{""}
	case syntax.OpLiteral:
		if node.Flags&syntax.FoldCase != 0 {
			return foldedSpellings(node.Rune)
		}
		return []string{string(node.Rune)}
	case syntax.OpCharClass:
		return classSpellings(node.Rune)
	case syntax.OpCapture:
		return spellings(node.Sub[0])
	case syntax.OpQuest:
		if all := spellings(node.Sub[0]); all != nil {
			return append(all, "")
		}
	case syntax.OpAlternate:
		return union(node.Sub, spellings)
	case syntax.OpConcat:
		return sequenceSpellings(node.Sub)
	default:
	}
	return nil
}

// foldedSpellings handles a class like [Nn], which the parser turns into one letter of either case.
func foldedSpellings(letters []rune) []string {
	if len(letters) != 1 || letters[0] < 'A' || letters[0] > 'Z' {
		return nil
	}
	return []string{string(letters[0]), string(letters[0] - 'A' + 'a')}
}

func classSpellings(ranges []rune) []string {
	var all []string
	for bounds := range slices.Chunk(ranges, 2) {
		for r := bounds[0]; r <= bounds[1]; r++ {
			if len(all) == widestClass {
				return nil
			}
			all = append(all, string(r))
		}
	}
	return all
}

func sequenceSpellings(parts []*syntax.Regexp) []string {
	all := []string{""}
	for _, part := range parts {
		next := spellings(part)
		if next == nil || len(all)*len(next) > mostSpellings {
			return nil
		}
		all = product(all, next)
	}
	return all
}

// union joins the strings of all alternatives. It is nil if one of them has none.
func union(alternatives []*syntax.Regexp, stringsOf func(*syntax.Regexp) []string) []string {
	var all []string
	for _, alternative := range alternatives {
		some := stringsOf(alternative)
		if some == nil {
			return nil
		}
		all = append(all, some...)
	}
	return all
}

func product(starts, ends []string) []string {
	all := make([]string, 0, len(starts)*len(ends))
	for _, start := range starts {
		for _, end := range ends {
			all = append(all, start+end)
		}
	}
	return all
}

// better prefers rarer strings, and then fewer.
func better(a, b []string) []string {
	rarityA := rarity(a)
	rarityB := rarity(b)
	if rarityB > rarityA || rarityB == rarityA && len(b) <= len(a) {
		return b
	}
	return a
}

// rarity is the length of the shortest string, up to a length at which all are rare. A common word counts as short.
func rarity(all []string) int {
	const rare = 16
	least := min(shortest(all), rare)
	for _, text := range all {
		if least > MinLength && strings.Contains(commonText, strings.Trim(text, " .-")) {
			least = MinLength
		}
	}
	return least
}

func shortest(all []string) int {
	if len(all) == 0 {
		return 0
	}
	length := len(all[0])
	for _, text := range all {
		length = min(length, len(text))
	}
	return length
}
