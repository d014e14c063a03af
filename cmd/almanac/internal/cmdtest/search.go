package cmdtest

import (
	"io/fs"
	"os"
	"strings"
)

// Holding lists the files under a folder that have some text in their name or their content.
func (m *Machine) Holding(dir, text string) []string {
	m.t.Helper()
	var found []string
	folder := os.DirFS(m.Path(dir))
	Must(m.t, fs.WalkDir(folder, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := fs.ReadFile(folder, name)
		if strings.Contains(name, text) || strings.Contains(string(content), text) {
			found = append(found, name)
		}
		return err
	}))
	return found
}

// HistoryHolds reports whether any commit of a remote's ref has some text, in a file's name or its content.
func (m *Machine) HistoryHolds(ref, text string) bool {
	m.t.Helper()
	return strings.Contains(m.Run("git", "log", "--patch", "--text", ref), text)
}
