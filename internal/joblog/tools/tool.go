// Package tools knows what the programs of a CI job print when they fail. Each tool has one file, which registers it;
// adding a tool touches nothing else. docs/architecture.md says how.
package tools

import "almanac/internal/collect"

// Kind is what sort of failure a job had. Package joblog describes each.
type Kind string

// The kinds.
const (
	Test       Kind = "test"
	Build      Kind = "build"
	Lint       Kind = "lint"
	Dependency Kind = "dependency"
	Network    Kind = "network"
	Disk       Kind = "disk"
	Memory     Kind = "memory"
	Runner     Kind = "runner"
	Timeout    Kind = "timeout"
	Config     Kind = "config"
	Other      Kind = "other"
	Unknown    Kind = "unknown"
)

// Infrastructure reports whether a failure of this kind is the machine's or the network's, and not the code's.
func (k Kind) Infrastructure() bool {
	return k == Network || k == Disk || k == Memory || k == Runner
}

// Tool is what is known of one program's output.
type Tool struct {
	Name string
	// Signs are its lines that say something about a failure.
	Signs []Sign
	// Commands recognise it in a step's script or name.
	Commands []Command
	// Invocations match those of its Noise lines that say what it was running. Their group is that command.
	Invocations []*Pattern
	// Cues are the lines around which Tests needs to read. Tests is called only if one of them occurs.
	Cues []Cue
	// Tests reads the failed and the flaky tests. It must give the same for just the lines that its findings name.
	Tests func(lines []Line, found *Findings)
}

// Role is how much a line says. Where several signs match one line, the later role in this list wins.
type Role int

const (
	// None is the role of a line that no sign matches.
	None Role = iota
	// Generic is a line that only looks like an error. It can be a headline, and gives no kind.
	Generic
	// Clue is a message that jobs often survive. It counts only near the end of the step.
	Clue
	// Noise is a wrapper's own last word, or advice. It is a headline only if there is nothing else.
	Noise
	// Diagnostic is a complaint about a place in a file, which a compiler or a linter could have printed.
	Diagnostic
	// Summary is a tool's verdict. It settles the kind, but a cause makes a better headline.
	Summary
	// Cause is a line that says what went wrong.
	Cause
	// Harmless is a line that can quote an error without being one, such as a warning or a passed test's title.
	Harmless
)

// Decides reports whether a line in this role can settle a step's kind wherever in the step it stands.
func (r Role) Decides() bool { return r == Diagnostic || r == Summary || r == Cause }

// Sign is a line that a tool prints.
type Sign struct {
	Role Role
	Kind Kind
	// Patterns are its wordings. If the role decides, each must require at least literal.MinLength bytes of fixed text.
	Patterns []*Pattern
	// Above makes the line before the matching one the sign.
	Above bool
	// DespiteWarning makes it count even on a line that is Harmless.
	DespiteWarning bool
}

// Command says what kind of failure a command has, when its output does not say.
type Command struct {
	Kind    Kind
	Pattern *Pattern
}

// Cue asks for a line to be read together with some lines before and after it.
type Cue struct {
	Pattern       *Pattern
	Before, After int
}

// report, as a cue's After, covers a runner's closing report of its failures.
const report = 5000

var registered []*Tool

func register(tool Tool) { registered = append(registered, &tool) }

// All lists the tools, in the order of their files' names.
func All() []*Tool { return registered }

func sign(role Role, kind Kind, expressions []string) Sign {
	return Sign{Role: role, Kind: kind, Patterns: collect.Map(expressions, pattern)}
}

func cause(kind Kind, expressions ...string) Sign { return sign(Cause, kind, expressions) }

func summary(kind Kind, expressions ...string) Sign { return sign(Summary, kind, expressions) }

func clue(kind Kind, expressions ...string) Sign { return sign(Clue, kind, expressions) }

func diagnostic(expressions ...string) Sign { return sign(Diagnostic, Build, expressions) }

func generic(expressions ...string) Sign { return sign(Generic, Other, expressions) }

func noise(expressions ...string) Sign { return sign(Noise, Other, expressions) }

func harmless(expressions ...string) Sign { return sign(Harmless, Other, expressions) }

func above(s Sign) Sign {
	s.Above = true
	return s
}

func despiteWarning(s Sign) Sign {
	s.DespiteWarning = true
	return s
}

func command(kind Kind, expression string) Command {
	return Command{Kind: kind, Pattern: pattern(expression)}
}
