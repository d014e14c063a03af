// Package console prints for a command: results to stdout, and progress to stderr.
// Text from CI in either can never become a workflow command.
package console

import (
	"io"

	"almanac/render/actions"
)

// Console is a command's two output streams.
type Console struct {
	Stdout io.Writer
	Stderr io.Writer
}

// Printf prints a line of the result.
func (c Console) Printf(format string, args ...any) {
	actions.Step{Out: c.Stdout}.Printf(format, args...)
}

// Logf prints a line of progress.
func (c Console) Logf(format string, args ...any) {
	actions.Step{Out: c.Stderr}.Printf(format, args...)
}

// Step is the workflow step that the command runs in. Outside a workflow, it only prints.
func (c Console) Step() actions.Step {
	return actions.FromEnv(c.Stdout)
}
