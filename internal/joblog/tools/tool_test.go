package tools

import (
	"regexp"
	"testing"

	"almanac/internal/joblog/literal"
)

// A cue or a deciding sign without enough fixed text would be tried on every line of every log.
func TestEveryPatternCompilesAndHasALiteral(t *testing.T) {
	for _, tool := range All() {
		var patterns []*Pattern
		for _, sign := range tool.Signs {
			for _, p := range sign.Patterns {
				if _, err := regexp.Compile(p.String()); err != nil {
					t.Errorf("%s: %v", tool.Name, err)
				}
			}
			if sign.Role.Decides() {
				patterns = append(patterns, sign.Patterns...)
			}
		}
		for _, cue := range tool.Cues {
			patterns = append(patterns, cue.Pattern)
		}
		for _, p := range patterns {
			if _, err := regexp.Compile(p.String()); err != nil {
				t.Errorf("%s: %v", tool.Name, err)
			}
			if len(p.Literals()) == 0 {
				t.Errorf("%s: %s requires no fixed text", tool.Name, p)
			}
			for _, text := range p.Literals() {
				if len(text) < literal.MinLength {
					t.Errorf(
						"%s: %s requires only %q, and needs %d bytes of fixed text",
						tool.Name,
						p,
						text,
						literal.MinLength,
					)
				}
			}
		}
		if (tool.Tests == nil) != (len(tool.Cues) == 0) {
			t.Errorf("%s has cues or a reader of tests, and needs both", tool.Name)
		}
	}
}
