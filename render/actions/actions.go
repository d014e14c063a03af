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

// A summary over 1 MiB is dropped whole.
const maxSummary = 900 << 10

var (
	inMessage  = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	inProperty = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
)

// Step is the running step. Outside Actions, its files are not set and it only prints.
type Step struct {
	Out                     io.Writer
	OutputFile, SummaryFile string
}

// FromEnv is the step that the environment describes.
func FromEnv(out io.Writer) Step {
	return Step{out, os.Getenv("GITHUB_OUTPUT"), os.Getenv("GITHUB_STEP_SUMMARY")}
}

// The levels of an annotation.
const (
	Notice  = "notice"
	Warning = "warning"
	Error   = "error"
)

// Annotate raises an annotation.
func (s Step) Annotate(level, title, format string, args ...any) {
	_, _ = fmt.Fprintf(s.Out, "::%s title=%s::%s\n", level, inProperty.Replace(title), inMessage.Replace(clean.Secrets(fmt.Sprintf(format, args...))))
}

// Printf prints one line that the runner cannot take for a command.
func (s Step) Printf(format string, args ...any) {
	_, _ = fmt.Fprintln(s.Out, Inert(fmt.Sprintf(format, args...)))
}

// Inert keeps every line of text from being a workflow command, in either of its two forms.
func Inert(text string) string {
	lines := strings.Split(strings.NewReplacer("##[", "## [", "\r", "").Replace(text), "\n")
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
		if name, value := pairs[i], pairs[i+1]; strings.ContainsAny(value, "\r\n") {
			end := rand.Text()
			fmt.Fprintf(&text, "%s<<%s\n%s\n%s\n", name, end, value, end)
		} else {
			fmt.Fprintf(&text, "%s=%s\n", name, value)
		}
	}
	return appendTo(s.OutputFile, text.String())
}

// Summary appends markdown on a fresh line. It is a courtesy, so a failure to write it is ignored.
func (s Step) Summary(markdown string) {
	_ = appendTo(s.SummaryFile, "\n"+clean.Cut(strings.TrimRight(markdown, "\n"), maxSummary)+"\n")
}

func appendTo(path, text string) error {
	if path == "" {
		return nil
	}
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o644)
	if err != nil {
		return err
	}
	_, err = f.WriteString(text)
	return errors.Join(err, f.Close())
}
