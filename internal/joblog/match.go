package joblog

import (
	"slices"
	"sync"

	"almanac/internal/joblog/literal"
	"almanac/internal/joblog/tools"
)

// signContext is how many lines on either side of a sign are read with it.
const signContext = 3

// cueSet holds all that makes a line worth reading wherever it stands in a step.
type cueSet struct {
	index literal.Index
	cues  []tools.Cue
}

func (c *cueSet) isFlush(id int) bool {
	p := c.cues[id].Pattern
	return p != nil && p.Flush()
}

var cueIndex = sync.OnceValue(func() *cueSet {
	set := &cueSet{}
	add := func(cue tools.Cue, literals []string) {
		set.index.Add(len(set.cues), literals)
		set.cues = append(set.cues, cue)
	}
	add(tools.Cue{}, []string{tools.ErrorMark})
	for _, tool := range tools.All() {
		for _, cue := range tool.Cues {
			add(cue, cue.Pattern.Literals())
		}
		for _, sign := range tool.Signs {
			if !sign.Role.Decides() {
				continue
			}
			for _, p := range sign.Patterns {
				add(tools.Cue{Pattern: p, Before: signContext, After: signContext}, p.Literals())
			}
		}
	}
	return set
})

// match is one wording of a sign, together with its tool. A cue is a match whose role is None.
type match struct {
	tools.Sign
	pattern *tools.Pattern
	tool    *tools.Tool
}

type signSet struct {
	index   literal.Index
	matches []match
}

var signIndex = sync.OnceValue(func() *signSet {
	set := &signSet{}
	add := func(tool *tools.Tool, sign tools.Sign) {
		for _, p := range sign.Patterns {
			set.index.Add(len(set.matches), p.Literals())
			set.matches = append(set.matches, match{Sign: sign, pattern: p, tool: tool})
		}
	}
	for _, tool := range tools.All() {
		for _, sign := range tool.Signs {
			add(tool, sign)
		}
		for _, cue := range tool.Cues {
			add(tool, tools.Sign{Patterns: []*tools.Pattern{cue.Pattern}})
		}
	}
	return set
})

// specificity orders the kinds of signs that match one line in one role. A line that says both that a dependency could
// not be had and that the connection was reset is about the network.
var specificity = []Kind{Other, Build, Test, Lint, Dependency, Config, Timeout, Network, Runner, Memory, Disk}

func (m match) outranks(other match) bool {
	if m.DespiteWarning != other.DespiteWarning {
		return m.DespiteWarning
	}
	if m.Role != other.Role {
		return m.Role > other.Role
	}
	return slices.Index(specificity, m.Kind) > slices.Index(specificity, other.Kind)
}

// lineSigns is what one line shows by itself.
type lineSigns struct {
	// own is its best sign, and above the best that it gives of the line before it. Each is nil if there is none.
	own   *match
	above *match
	cued  []*tools.Tool
}

// signFinder finds the signs of one line after another, in the same memory.
type signFinder struct {
	ids  []int
	text []byte
}

func (f *signFinder) find(text string) lineSigns {
	signs := signIndex()
	f.text = append(f.text[:0], text...)
	f.ids = signs.index.Find(f.ids[:0], f.text)
	slices.Sort(f.ids)
	var found lineSigns
	for _, id := range f.ids {
		candidate := &signs.matches[id]
		if candidate.Role == tools.None {
			if !slices.Contains(found.cued, candidate.tool) && candidate.pattern.Match(text) {
				found.cued = append(found.cued, candidate.tool)
			}
			continue
		}
		best := &found.own
		if candidate.Above {
			best = &found.above
		}
		if (*best == nil || candidate.outranks(**best)) && candidate.pattern.Match(text) {
			*best = candidate
		}
	}
	return found
}

// matchLines returns the best sign of each line, and the tools whose cues occur.
func matchLines(lines []tools.Line, known *memory) (matches []match, cued map[*tools.Tool]bool) {
	matches = make([]match, len(lines))
	cued = map[*tools.Tool]bool{}
	var finder signFinder
	for i, line := range lines {
		signs := known.signsOf(line.Text, &finder)
		for _, tool := range signs.cued {
			cued[tool] = true
		}
		if signs.own != nil {
			matches[i] = *signs.own
		} else if line.Marked && line.Trimmed() != "" {
			matches[i].Sign = tools.Sign{Role: tools.Generic, Kind: Other}
		}
		follows := i > 0 && lines[i-1].Number == line.Number-1
		if signs.above != nil && follows && signs.above.outranks(matches[i-1]) {
			matches[i-1] = *signs.above
		}
	}
	return matches, cued
}

// label is the name of the tool whose sign this is, if there is one.
func (m match) label() string {
	if m.tool == nil {
		return ""
	}
	return m.tool.Name
}
