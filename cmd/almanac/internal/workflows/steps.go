package workflows

import (
	"cmp"
	"path/filepath"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"

	"almanac/internal/clean"
)

// Unknown stands in an artifact's name for an expression, whose value only the runner has.
const Unknown = "\x01"

var anyExpression = regexp.MustCompile(`(?s)\$\{\{.*?\}\}`)

// Upload is a step that uploads an artifact. Each expression in it is replaced by Unknown.
type Upload struct {
	Name  string
	Paths []string
}

// Uploads lists what one job of a workflow uploads. It is empty if the file cannot be read.
func Uploads(root, workflow, job string) []Upload {
	type step struct {
		Uses string
		With struct{ Name, Path string }
	}
	var file struct {
		Jobs map[string]struct{ Steps []step }
	}
	text, err := clean.ReadFile(filepath.Join(root, Folder, workflow))
	if err != nil || yaml.Unmarshal(text, &file) != nil {
		return nil
	}
	var uploads []Upload
	for _, s := range file.Jobs[job].Steps {
		if strings.HasPrefix(s.Uses, "actions/upload-artifact@") {
			uploads = append(uploads, Upload{
				Name:  anyExpression.ReplaceAllString(cmp.Or(s.With.Name, "artifact"), Unknown),
				Paths: strings.Fields(anyExpression.ReplaceAllString(s.With.Path, Unknown)),
			})
		}
	}
	return uploads
}

// Mention reports whether any workflow of the checkout at root has a text.
func Mention(root, text string) bool {
	paths, _ := filepath.Glob(filepath.Join(root, Folder, "*.y*ml")) // it fails only on a malformed pattern
	for _, path := range paths {
		if content, err := clean.ReadFile(path); err == nil && strings.Contains(string(content), text) {
			return true
		}
	}
	return false
}
