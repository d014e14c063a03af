package workflows

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestPatterns(t *testing.T) {
	for _, c := range []struct {
		patterns []string
		match    []string
		miss     []string
	}{
		{patterns: []string{"feature/*"}, match: []string{"feature/a"}, miss: []string{"feature/a/b", "my-feature/a"}},
		{patterns: []string{"docs/**"}, match: []string{"docs/a.md", "docs/a/b.md"}, miss: []string{"src/docs/a.md"}},
		{patterns: []string{"**/README.md"}, match: []string{"README.md", "a/README.md"}, miss: []string{"aREADME.md"}},
		{patterns: []string{"**.js"}, match: []string{"a.js", "a/b.js"}, miss: []string{"a.json", "ajs"}},
		{patterns: []string{"*.jsx?"}, match: []string{"a.js", "a.jsx"}, miss: []string{"a.jsxx", "a.jsy"}},
		{patterns: []string{"v[12].[0-9]+"}, match: []string{"v1.0", "v2.10"}, miss: []string{"v3.0", "v1."}},
		{patterns: []string{`c\+\+/*`}, match: []string{"c++/a"}, miss: []string{"cc/a"}},
		{patterns: []string{"a[(b"}, match: []string{"a[(b"}, miss: []string{"ab"}},
		{patterns: []string{"[z-a]"}, match: []string{"[z-a]"}, miss: []string{"z"}},
		{
			patterns: []string{"*.md", "!README*", "README.md"},
			match:    []string{"a.md", "README.md"},
			miss:     []string{"README-old.md"},
		},
	} {
		compiled := compileAll(c.patterns)
		for _, name := range c.match {
			if !compiled.match(name) {
				t.Errorf("%q does not match %s", c.patterns, name)
			}
		}
		for _, name := range c.miss {
			if compiled.match(name) {
				t.Errorf("%q matches %s", c.patterns, name)
			}
		}
	}
}

func TestWhetherAPushFires(t *testing.T) {
	const branch = "main"
	changed := []string{"docs/a.md", "src/a.go"}
	for workflow, want := range map[string]bool{
		"on: push":                                         true,
		"on: [pull_request, push]":                         true,
		"on: {push: }":                                     true,
		"on: {push: {types: [x]}}":                         true,
		"on: pull_request":                                 false,
		"on: {schedule: [{cron: '0 0 * * *'}]}":            false,
		"name: no trigger":                                 false,
		"on: {push: {branches: main}}":                     true,
		"on: {push: {branches: ['release/*']}}":            false,
		"on: {push: {branches-ignore: ['ma*']}}":           false,
		"on: {push: {tags: ['v*']}}":                       false,
		"on: {push: {tags-ignore: ['v*']}}":                false,
		"on: {push: {tags: ['v*'], branches: [main]}}":     true,
		"on: {push: {paths: ['src/**']}}":                  true,
		"on: {push: {paths: ['web/**']}}":                  false,
		"on: {push: {paths-ignore: ['docs/**']}}":          true,
		"on: {push: {paths-ignore: ['docs/**', 'src/*']}}": false,
	} {
		trigger, err := parseTrigger([]byte(workflow), "push")
		if err != nil {
			t.Errorf("%s: %v", workflow, err)
		}
		if got := trigger.AdmitsBranch(branch) && trigger.AdmitsPaths(changed); got != want {
			t.Errorf("%s: fires is %t, want %t", workflow, got, want)
		}
	}
}

func checkout(t *testing.T, files map[string]string) string {
	t.Helper()
	root := t.TempDir()
	if err := os.MkdirAll(filepath.Join(root, Folder), 0o755); err != nil {
		t.Fatal(err)
	}
	for name, content := range files {
		if err := os.WriteFile(filepath.Join(root, Folder, name), []byte(content), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return root
}

func TestTriggersReadsBothExtensions(t *testing.T) {
	root := checkout(t, map[string]string{"a.yml": "on: push", "b.yaml": "on: issues", "README.md": "{"})
	triggers, err := Triggers(root, "push")
	if err != nil {
		t.Fatal(err)
	}
	if len(triggers) != 2 || !triggers["a.yml"].Listens || triggers["b.yaml"].Listens {
		t.Errorf("got %+v, want a.yml that listens and b.yaml that does not", triggers)
	}
}

func TestAWorkflowThatCannotBeReadIsNamed(t *testing.T) {
	for _, workflow := range []string{
		"on: [push",
		"on: [{push: x}]",
		"on: {push: [main]}",
		"on: {push: {branch: main}}",
		"on: {push: {branches: {a: b}}}",
	} {
		_, err := Triggers(checkout(t, map[string]string{"bad.yml": workflow}), "push")
		if err == nil || !strings.Contains(err.Error(), "bad.yml") {
			t.Errorf("%s: got %v, want an error that names the file", workflow, err)
		}
	}
}

// A pattern with no special character matches itself, and no pattern makes compile panic.
func FuzzPattern(f *testing.F) {
	f.Add("docs/a.md")
	f.Add(`!**/[a-z]+\?`)
	f.Fuzz(func(t *testing.T, text string) {
		text = strings.ToValidUTF8(text, "")
		matchesItself := compileAll([]string{text}).match(text)
		if !strings.ContainsAny(text, `*?+[\!`) && !matchesItself {
			t.Errorf("%q does not match itself", text)
		}
	})
}
