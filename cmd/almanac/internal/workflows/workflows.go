// Package workflows reads the triggers of a checkout's workflow files.
package workflows

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"almanac/internal/clean"
)

// Folder is where a repository's workflows are.
const Folder = ".github/workflows"

// Trigger is the filters of one event, by key.
type Trigger map[string][]string

// Triggers reads one event's trigger from every workflow under root. A workflow without it has nil.
func Triggers(root, event string) (map[string]Trigger, error) {
	paths, _ := filepath.Glob(filepath.Join(root, Folder, "*.y*ml")) // the pattern is well formed
	triggers := map[string]Trigger{}
	for _, path := range paths {
		text, err := clean.ReadFile(path)
		if err == nil {
			triggers[filepath.Base(path)], err = parse(text, event)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
	}
	return triggers, nil
}

// list is one string or several.
type list []string

func (l *list) UnmarshalYAML(node *yaml.Node) error {
	if node.Kind == yaml.ScalarNode {
		*l = list{node.Value}
		return nil
	}
	return node.Decode((*[]string)(l))
}

func parse(text []byte, event string) (Trigger, error) {
	var workflow struct {
		On yaml.Node `yaml:"on"`
	}
	if err := yaml.Unmarshal(text, &workflow); err != nil || workflow.On.IsZero() {
		return nil, err
	}
	if workflow.On.Kind != yaml.MappingNode {
		var events list
		if err := workflow.On.Decode(&events); err != nil || !slices.Contains(events, event) {
			return nil, err
		}
		return Trigger{}, nil
	}
	var events map[string]yaml.Node
	if err := workflow.On.Decode(&events); err != nil {
		return nil, err
	}
	node, found := events[event]
	if !found {
		return nil, nil
	}
	var filters map[string]list
	if err := node.Decode(&filters); err != nil {
		return nil, err
	}
	trigger := Trigger{}
	for key, patterns := range filters {
		if !slices.Contains([]string{"types", "branches", "paths", "tags"}, strings.TrimSuffix(key, "-ignore")) {
			return nil, fmt.Errorf("on.%s has the unknown key %s", event, key)
		}
		trigger[key] = patterns
	}
	return trigger, nil
}

// AdmitsBranch reports whether the trigger fires for a branch.
func (t Trigger) AdmitsBranch(branch string) bool {
	tagsOnly := (t["tags"] != nil || t["tags-ignore"] != nil) && t["branches"] == nil && t["branches-ignore"] == nil
	return t != nil && !tagsOnly && t.admits("branches", branch)
}

// HasPaths reports whether the trigger depends on what changed.
func (t Trigger) HasPaths() bool { return t["paths"] != nil || t["paths-ignore"] != nil }

// AdmitsPaths reports whether the trigger fires for some of the changed paths.
func (t Trigger) AdmitsPaths(paths []string) bool {
	return slices.ContainsFunc(paths, func(path string) bool { return t.admits("paths", path) })
}

func (t Trigger) admits(key, name string) bool {
	return (t[key] == nil || matches(t[key], name)) && !matches(t[key+"-ignore"], name)
}

// matches applies GitHub's filter patterns, of which the last that fits decides.
func matches(patterns []string, name string) bool {
	matched := false
	for _, pattern := range patterns {
		pattern, negated := strings.CutPrefix(pattern, "!")
		if matched == negated && compile(pattern).MatchString(name) {
			matched = !negated
		}
	}
	return matched
}

var (
	patternParts = regexp.MustCompile(`\*\*/|\*\*|\*|[?+]|\[[\w-]+\]|\\.|.`)
	compiled     = map[string]*regexp.Regexp{}
)

// compile follows GitHub's own syntax, in which ? and + repeat the character before them.
func compile(pattern string) *regexp.Regexp {
	if compiled[pattern] == nil {
		re, err := regexp.Compile("^" + patternParts.ReplaceAllStringFunc(pattern, func(part string) string {
			if wildcard, found := map[string]string{"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "?", "+": "+"}[part]; found {
				return wildcard
			}
			if len(part) > 2 && part[0] == '[' {
				return part
			}
			return regexp.QuoteMeta(strings.TrimPrefix(part, `\`))
		}) + "$")
		if err != nil {
			re = regexp.MustCompile("^" + regexp.QuoteMeta(pattern) + "$")
		}
		compiled[pattern] = re
	}
	return compiled[pattern]
}
