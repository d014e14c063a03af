package inspect

import (
	"bufio"
	"io"
	"regexp"
	"strings"
)

// viewedColumns matches the job and the step that `gh run view --log` puts before each line's timestamp.
var viewedColumns = regexp.MustCompile(`^[^\t\n]+\t[^\t\n]+\t\x{feff}?\d{4}-\d\d-\d\dT`)

// viewedLog turns the output of `gh run view --log` back into the log.
type viewedLog struct {
	lines *bufio.Reader
	rest  io.Reader
	// midLine is set while a line goes on that is longer than the buffer of lines.
	midLine bool
}

func newViewedLog(lines *bufio.Reader) *viewedLog {
	return &viewedLog{lines: lines, rest: strings.NewReader("")}
}

func (v *viewedLog) Read(p []byte) (int, error) {
	if n, _ := v.rest.Read(p); n > 0 {
		return n, nil
	}
	part, goesOn, err := v.lines.ReadLine()
	if err != nil {
		return 0, err
	}
	text := strings.ReplaceAll(string(part), "^[[", "\x1b[") // gh shows the escape of a colour as ^[
	if columns := strings.SplitN(text, "\t", 3); len(columns) == 3 && !v.midLine {
		text = columns[2]
	}
	if !goesOn {
		text += "\n"
	}
	v.midLine = goesOn
	v.rest = strings.NewReader(text)
	return v.rest.Read(p)
}
