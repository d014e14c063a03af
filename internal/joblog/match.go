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

// matchLines returns the best sign of each line, and the tools whose cues occur.
func matchLines(lines []tools.Line) (matches []match, cued map[*tools.Tool]bool) {
	signs := signIndex()
	matches = make([]match, len(lines))
	cued = map[*tools.Tool]bool{}
	var ids []int
	var text []byte
	for i, line := range lines {
		text = append(text[:0], line.Text...)
		ids = signs.index.Find(ids[:0], text)
		slices.Sort(ids)
		for _, id := range ids {
			candidate := signs.matches[id]
			if candidate.Role == tools.None {
				cued[candidate.tool] = cued[candidate.tool] || candidate.pattern.Match(line.Text)
				continue
			}
			subject := i
			if candidate.Above && i > 0 && lines[i-1].Number == line.Number-1 {
				subject = i - 1
			} else if candidate.Above {
				continue
			}
			if candidate.outranks(matches[subject]) && candidate.pattern.Match(line.Text) {
				matches[subject] = candidate
			}
		}
		if matches[i].Role == tools.None && line.Marked && line.Trimmed() != "" {
			matches[i].Sign = tools.Sign{Role: tools.Generic, Kind: Other}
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
