package config

import (
	"fmt"

	"almanac/internal/collect"
	"almanac/internal/joblog"
	"almanac/internal/words"
)

// Failures says how failures are explained, beyond the built-in rules.
type Failures struct {
	Rules []FailureRule `toml:"rule" json:"rule" doc:"Your own rules for the kind of a failure"`
}

// FailureRule gives a kind and a label to the failures that have a line which matches a pattern.
type FailureRule struct {
	Pattern Regexp      `toml:"pattern" json:"pattern"`
	Kind    joblog.Kind `toml:"kind" json:"kind"`
	Label   string      `toml:"label" json:"label"`
}

func (f *Failures) check() error {
	for i, rule := range f.Rules {
		if rule.Pattern.Regexp == nil || rule.Pattern.MatchString("") {
			return fmt.Errorf("[[failures.rule]] number %d needs a pattern that does not match every line", i+1)
		}
		if _, known := joblog.ParseKind(string(rule.Kind)); !known {
			kinds := joblog.Kinds()
			return fmt.Errorf("[[failures.rule]] number %d has the kind %q; the kinds are %s",
				i+1, rule.Kind, words.List(kinds, len(kinds)))
		}
	}
	return nil
}

// LogRules is the rules in the form that explains a log.
func (f *Failures) LogRules() []joblog.Rule {
	return collect.Map(f.Rules, func(r FailureRule) joblog.Rule {
		return joblog.Rule{Pattern: r.Pattern.Regexp, Kind: r.Kind, Label: r.Label}
	})
}
