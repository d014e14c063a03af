// Package workflows reads the triggers and the jobs of a checkout's workflow files.
package workflows

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"

	"go.yaml.in/yaml/v3"

	"almanac/internal/clean"
	"almanac/internal/collect"
)

// Folder is where a repository's workflows are.
const Folder = ".github/workflows"

// Trigger says when one event starts a workflow. The zero Trigger never does.
type Trigger struct {
	// WorkflowName is what GitHub calls the workflow: its name, or else its path.
	WorkflowName string
	// Listens is set if the workflow names the event at all.
	Listens bool
	// Occasional is set if its types leave out a new pull request or a new commit, so that a head may never get a run.
	Occasional bool

	branches filter
	tags     filter
	paths    filter
}

// AdmitsBranch reports whether the trigger fires for a branch.
// One that filters tags and says nothing of branches fires for none.
func (t Trigger) AdmitsBranch(branch string) bool {
	if !t.Listens {
		return false
	}
	if t.tags.isSet() && !t.branches.isSet() {
		return false
	}
	return t.branches.admits(branch)
}

// HasPaths reports whether the trigger depends on what changed.
func (t Trigger) HasPaths() bool { return t.paths.isSet() }

// AdmitsPaths reports whether the trigger fires for a change of these paths.
func (t Trigger) AdmitsPaths(changed []string) bool {
	return !t.HasPaths() || slices.ContainsFunc(changed, t.paths.admits)
}

// Triggers reads one event's trigger from every workflow of the checkout at root, by file name.
func Triggers(root, event string) (map[string]Trigger, error) {
	paths, _ := filepath.Glob(filepath.Join(root, Folder, "*.y*ml")) // it fails only on a malformed pattern
	triggers := map[string]Trigger{}
	for _, path := range paths {
		trigger, err := readTrigger(path, event)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		triggers[filepath.Base(path)] = trigger
	}
	return triggers, nil
}

func readTrigger(path, event string) (Trigger, error) {
	text, err := clean.ReadFile(path)
	if err != nil {
		return Trigger{}, err
	}
	var named struct {
		Name string `yaml:"name"`
	}
	if err := yaml.Unmarshal(text, &named); err != nil {
		return Trigger{}, err
	}
	trigger, err := parseTrigger(text, event)
	trigger.WorkflowName = cmp.Or(named.Name, Folder+"/"+filepath.Base(path))
	return trigger, err
}

// parseTrigger reads a workflow's `on`, which is one event, a list of events, or a map from events to their filters.
func parseTrigger(text []byte, event string) (Trigger, error) {
	var workflow struct {
		On yaml.Node `yaml:"on"`
	}
	if err := yaml.Unmarshal(text, &workflow); err != nil {
		return Trigger{}, err
	}
	if workflow.On.IsZero() {
		return Trigger{}, nil
	}
	if workflow.On.Kind != yaml.MappingNode {
		var events oneOrMore
		if err := workflow.On.Decode(&events); err != nil {
			return Trigger{}, err
		}
		return Trigger{Listens: slices.Contains(events, event)}, nil
	}
	var events map[string]yaml.Node
	if err := workflow.On.Decode(&events); err != nil {
		return Trigger{}, err
	}
	filters, found := events[event]
	if !found {
		return Trigger{}, nil
	}
	return parseFilters(&filters, event)
}

// parseFilters refuses a key that it does not know, as that might keep the workflow from running.
func parseFilters(node *yaml.Node, event string) (Trigger, error) {
	var lists map[string]oneOrMore
	if err := node.Decode(&lists); err != nil {
		return Trigger{}, err
	}
	trigger := Trigger{Listens: true}
	for _, key := range collect.SortedKeys(lists) {
		listed := compileAll(lists[key])
		switch key {
		case "branches":
			trigger.branches.only = listed
		case "branches-ignore":
			trigger.branches.ignore = listed
		case "tags":
			trigger.tags.only = listed
		case "tags-ignore":
			trigger.tags.ignore = listed
		case "paths":
			trigger.paths.only = listed
		case "paths-ignore":
			trigger.paths.ignore = listed
		case "types":
			trigger.Occasional = !slices.Contains(lists[key], "synchronize") || !slices.Contains(lists[key], "opened")
		case "types-ignore":
			trigger.Occasional = true
		default:
			return Trigger{}, fmt.Errorf("on.%s has the unknown key %s", event, key)
		}
	}
	return trigger, nil
}

// oneOrMore is a YAML list of strings, or a single string in its place.
type oneOrMore []string

// UnmarshalYAML implements yaml.Unmarshaler.
func (l *oneOrMore) UnmarshalYAML(node *yaml.Node) error {
	if node.Kind == yaml.ScalarNode {
		*l = oneOrMore{node.Value}
		return nil
	}
	return node.Decode((*[]string)(l))
}
