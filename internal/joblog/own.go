package joblog

import (
	"slices"

	"almanac/internal/joblog/literal"
	"almanac/internal/joblog/tools"
)

// ownRules finds the lines of a log that the user's rules match. If it is nil, there are no rules.
type ownRules struct {
	rules []Rule
	index literal.Index
	ids   []int
}

func newOwnRules(rules []Rule) *ownRules {
	if len(rules) == 0 {
		return nil
	}
	own := &ownRules{rules: rules}
	for id, rule := range rules {
		own.index.Add(id, literal.Required(rule.Pattern.String()))
	}
	return own
}

// match reports whether a rule matches a line that has no timestamp and no colours.
func (o *ownRules) match(text []byte) bool {
	if o == nil {
		return false
	}
	o.ids = o.index.Find(o.ids[:0], text)
	if len(o.ids) == 0 {
		return false
	}
	line := tools.NewLine(printedText(text), 0)
	return slices.ContainsFunc(o.ids, func(id int) bool { return o.rules[id].matches(line) })
}

// matches tries the rule on what the tool printed, and on the line as the log shows it.
func (rule Rule) matches(line tools.Line) bool {
	return rule.Pattern.MatchString(line.Text) || line.Raw != line.Text && rule.Pattern.MatchString(line.Raw)
}

// explain says what the rule makes of a line that it matches. All that one label covers is one cause.
func (rule Rule) explain(line tools.Line) Explanation {
	e := Explanation{Kind: rule.Kind, Label: rule.Label, Headline: headline(line.Text), Key: "rule " + rule.Label}
	if rule.Label == "" {
		e.Key = Key(e.Kind, e.Headline)
	}
	return e
}
