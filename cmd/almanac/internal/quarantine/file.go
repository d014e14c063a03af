package quarantine

import (
	"bytes"
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"almanac/cmd/almanac/internal/fault"
	"almanac/cmd/almanac/internal/workspace"
	"almanac/internal/config"
)

const heading = "[[flakes.quarantine]]\n"

// entryText matches an entry: its heading and the lines up to its last key, with the blank lines before it.
var entryText = regexp.MustCompile(
	`(?m)(?:^\n)*^[ \t]*\[\[[ \t]*flakes\.quarantine[ \t]*\]\].*\n(?:(?:[ \t]*(?:#.*)?\n)*[ \t]*[\w"'].*\n)*`)

// change is the new text of the configuration.
type change struct {
	path string
	text []byte
}

// planChange edits the file as text, so that its comments stay. The entry at index is replaced, or removed if entry is
// nil. With an index of -1, the entry is added.
func planChange(ws *workspace.Workspace, index int, entry *config.Quarantined) (change, error) {
	path := cmp.Or(ws.ConfigFile(), filepath.Join(workspace.Checkout(), config.FileName))
	before, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return change{}, err
	}
	body, hasMark := strings.CutPrefix(string(before), byteOrderMark)
	text := strings.ReplaceAll(body, "\r\n", "\n")
	if text != "" && !strings.HasSuffix(text, "\n") {
		text += "\n"
	}
	places := entryText.FindAllStringIndex(text, -1)
	if len(places) != len(ws.Config.Flakes.Quarantine) {
		return change{}, fault.Usagef("%s does not write each entry under %s, so edit it by hand",
			path, strings.TrimSpace(heading))
	}
	start, end := len(text), len(text)
	if index >= 0 {
		start, end = places[index][0], places[index][1]
	}
	written, err := write(entry)
	if err != nil {
		return change{}, err
	}
	text = strings.TrimLeft(text[:start]+written+text[end:], "\n")
	if _, err := config.Parse(path, []byte(text)); err != nil {
		return change{}, fault.Usagef("nothing was written, as it would not be valid: %v", err)
	}
	if bytes.Contains(before, []byte("\r\n")) {
		text = strings.ReplaceAll(text, "\n", "\r\n")
	}
	if hasMark {
		text = byteOrderMark + text
	}
	return change{path: path, text: []byte(text)}, nil
}

const byteOrderMark = "\ufeff"

// write gives an entry's text, after a blank line. It is empty for nil.
func write(entry *config.Quarantined) (string, error) {
	if entry == nil {
		return "", nil
	}
	keys, err := toml.Marshal(entry)
	return "\n" + heading + string(keys), err
}

func (c change) apply() error {
	return os.WriteFile(c.path, c.text, 0o644)
}
