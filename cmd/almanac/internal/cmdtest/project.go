package cmdtest

import (
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"almanac/cmd/almanac/internal/workspace"
)

// sourceTop is found as a test starts, in its package's folder, because tests then move elsewhere.
var sourceTop = findSourceTop()

func findSourceTop() string {
	dir, _ := os.Getwd() // without it, no file of the project is found, and the test says so
	for dir != filepath.Dir(dir) {
		// A go.mod would not do, as tools/ has one too.
		if _, err := os.Stat(filepath.Join(dir, "action.yml")); err == nil {
			break
		}
		dir = filepath.Dir(dir)
	}
	return dir
}

// Project is the full path of one of almanac's own files, given from the top of its source.
func Project(path string) string { return filepath.Join(sourceTop, path) }

// ReadProject reads one of almanac's own files.
func ReadProject(t testing.TB, path string) string {
	t.Helper()
	text, err := os.ReadFile(Project(path))
	Must(t, err)
	return string(text)
}

// Examples returns the code blocks in one language of a page of the manual.
func Examples(page, language string) []string {
	block := regexp.MustCompile("(?s)```" + language + "\n(.*?)```")
	var examples []string
	for _, match := range block.FindAllStringSubmatch(page, -1) {
		examples = append(examples, match[1])
	}
	return examples
}

// CopyFirstStore gives the machine a copy of the store that the first release wrote.
func (m *Machine) CopyFirstStore() {
	m.t.Helper()
	Must(m.t, os.CopyFS(m.Path(workspace.DefaultStore), os.DirFS(Project("testdata/store-v1"))))
}
