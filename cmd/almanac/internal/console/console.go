// Package console prints for a command: results to stdout, and progress to stderr.
// Text from CI in either can never become a workflow command.
package console

import (
	"io"
	"strings"

	"almanac/analyze"
	"almanac/render/actions"
)

// Console is a command's two output streams.
type Console struct {
	Stdout io.Writer
	Stderr io.Writer
	// Quiet leaves out the progress and the notes. JSON makes Result print JSON, and sends all else to Stderr.
	Quiet bool
	JSON  bool
}

// Printf prints a line of the result.
func (c Console) Printf(format string, args ...any) {
	if c.JSON {
		c.Logf(format, args...)
		return
	}
	actions.Step{Out: c.Stdout}.Printf(format, args...)
}

// Result prints a command's result: value if JSON is asked for, and otherwise text, unless that is empty.
func (c Console) Result(value any, text string) error {
	if c.JSON {
		return analyze.WriteJSON(c.Stdout, value, true)
	}
	if text != "" {
		c.Printf("%s", strings.TrimSuffix(text, "\n"))
	}
	return nil
}

// Logf prints a line of progress.
func (c Console) Logf(format string, args ...any) {
	if !c.Quiet {
		actions.Step{Out: c.Stderr}.Printf(format, args...)
	}
}

// Step is the workflow step that the command runs in. Outside a workflow, it only prints.
func (c Console) Step() actions.Step {
	if c.JSON {
		return actions.FromEnv(c.Stderr)
	}
	return actions.FromEnv(c.Stdout)
}
