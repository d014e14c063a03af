package joblog

import (
	"slices"
	"strings"

	"almanac/internal/joblog/tools"
)

// suggestion orders the kinds that one command can suggest: "pip install flake8" installs, and "npm run test:lint"
// lints.
var suggestion = []Kind{Other, Build, Test, Lint, Dependency}

// commandKind says what kind of failure a line of a script, or a step's name, suggests. It is Other if it suggests
// none. Of several commands, the last counts, as those before it mostly prepare for it.
func commandKind(text string) Kind {
	for _, part := range slices.Backward(strings.Split(text, "&&")) {
		kind := Other
		for _, tool := range tools.All() {
			for _, command := range tool.Commands {
				if slices.Index(suggestion, command.Kind) > slices.Index(suggestion, kind) &&
					command.Pattern.Match(part) {
					kind = command.Kind
				}
			}
		}
		if kind != Other {
			return kind
		}
	}
	return Other
}

// mainCommand picks the last line of a script that suggests a kind, if any does.
func mainCommand(script []string) string {
	for _, line := range slices.Backward(script) {
		line = strings.TrimSpace(line)
		first, _, _ := strings.Cut(line, " ")
		runs := !slices.Contains([]string{"echo", "cd", "export", "test", "cat", "cp", "mv", "rm", "mkdir"}, first)
		if runs && !strings.HasPrefix(line, "#") && commandKind(line) != Other {
			return line
		}
	}
	return ""
}

// suggest finds the kind that the step's commands suggest. What a task runner says that it ran is the most exact, and
// the step's name the least.
func (r *reading) suggest(name string, known *memory) {
	for _, i := range slices.Backward(tail(r)) {
		if r.matches[i].Role != tools.Noise {
			continue
		}
		if kind := invokedKind(r.lines[i].Text); kind != Other {
			r.suggested = kind
			r.grounds = append(r.grounds, i)
			return
		}
	}
	for _, text := range []string{r.command, strings.TrimPrefix(r.title, "Run "), name} {
		if r.suggested = known.commandKind(text); r.suggested != Other {
			return
		}
	}
}

func invokedKind(text string) Kind {
	for _, tool := range tools.All() {
		for _, invocation := range tool.Invocations {
			if match := invocation.Find(text); match != nil {
				return commandKind(match[1])
			}
		}
	}
	return Other
}
