// Package actions writes what a step of GitHub Actions can: annotations, outputs and a summary.
package actions

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"almanac/internal/clean"
)

// Step is the running step. Outside Actions, its files are not set and it only prints.
type Step struct {
	Out         io.Writer // the step's log, in which the runner looks for commands
	OutputFile  string
	SummaryFile string
}

// FromEnv is the step that the environment describes.
func FromEnv(out io.Writer) Step {
	return Step{
		Out:         out,
		OutputFile:  os.Getenv("GITHUB_OUTPUT"),
		SummaryFile: os.Getenv("GITHUB_STEP_SUMMARY"),
	}
}

// The levels of an annotation.
const (
	Notice  = "notice"
	Warning = "warning"
	Error   = "error"
)

// The runner's escapes for the two parts of a command: "::level property=value::message".
var (
	messageEscapes  = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	propertyEscapes = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
)

// Annotate raises an annotation. Whatever has the shape of a credential is masked in its message.
func (s Step) Annotate(level, title, format string, args ...any) {
	message := clean.Secrets(fmt.Sprintf(format, args...))
	s.println(fmt.Sprintf("::%s title=%s::%s", level, propertyEscapes.Replace(title), messageEscapes.Replace(message)))
}

// Printf prints text that the runner cannot take for a command, and ends the line.
func (s Step) Printf(format string, args ...any) {
	s.println(Inert(fmt.Sprintf(format, args...)))
}

func (s Step) println(line string) {
	_, _ = fmt.Fprintln(s.Out, line) // if the log cannot be written, there is nowhere to say so
}

// Inert keeps every line of text from being a workflow command, in either of its two forms:
// "##[" anywhere in a line, and "::" at its start.
func Inert(text string) string {
	text = strings.ReplaceAll(text, "\r", "") // first, since this can bring a command's signs together
	text = strings.ReplaceAll(text, "##[", "## [")
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		if strings.HasPrefix(strings.TrimSpace(line), "::") {
			lines[i] = "> " + line
		}
	}
	return strings.Join(lines, "\n")
}

// Output sets outputs, given as name, value, name, value.
func (s Step) Output(pairs ...string) error {
	var text strings.Builder
	for i := 0; i+1 < len(pairs); i += 2 {
		text.WriteString(outputLines(pairs[i], pairs[i+1]))
	}
	return appendTo(s.OutputFile, text.String())
}

// outputLines sets one output. A value of several lines ends at a random word, so that it cannot set another.
func outputLines(name, value string) string {
	if !strings.ContainsAny(value, "\r\n") {
		return name + "=" + value + "\n"
	}
	end := rand.Text()
	return fmt.Sprintf("%s<<%s\n%s\n%s\n", name, end, value, end)
}

// longestSummary leaves room under 1 MiB, over which GitHub drops a step's whole summary.
const longestSummary = 900 << 10

// Summary appends markdown on a fresh line. It is a courtesy, so a failure to write it is ignored.
func (s Step) Summary(markdown string) {
	markdown = clean.Cut(strings.TrimRight(markdown, "\n"), longestSummary)
	_ = appendTo(s.SummaryFile, "\n"+markdown+"\n")
}

// appendTo does nothing if there is no path.
func appendTo(path, text string) error {
	if path == "" {
		return nil
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o644)
	if err != nil {
		return err
	}
	_, err = file.WriteString(text)
	return errors.Join(err, file.Close())
}
