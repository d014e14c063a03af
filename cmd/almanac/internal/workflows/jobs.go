package workflows

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"almanac/internal/clean"
	"almanac/internal/collect"
)

// Job is a job as its workflow file defines it.
type Job struct {
	Key string
	// Needs has the keys of the jobs that it waits for.
	Needs []string
	// Calls is set if it calls another workflow.
	Calls bool
	// Condition is its `if`, or "".
	Condition string
	// StepsDependOnDraft is set if a step's `if` asks whether the pull request is a draft.
	StepsDependOnDraft bool
	// MatrixDependsOnDraft is set if its strategy does.
	MatrixDependsOnDraft bool

	names displayNames
}

// Jobs is the jobs of one workflow, by key.
type Jobs map[string]*Job

// writtenJob is the keys of a job that are read.
type writtenJob struct {
	Name      string        `yaml:"name"`
	Needs     oneOrMore     `yaml:"needs"`
	Uses      string        `yaml:"uses"`
	Condition string        `yaml:"if"`
	Strategy  yaml.Node     `yaml:"strategy"`
	Steps     []writtenStep `yaml:"steps"`
}

type writtenStep struct {
	Condition string `yaml:"if"`
}

// ReadJobs reads the jobs of one workflow, given by its file name, in the checkout at root.
func ReadJobs(root, workflow string) (Jobs, error) {
	path := filepath.Join(root, Folder, workflow)
	text, err := clean.ReadFile(path)
	if err != nil {
		return nil, err
	}
	jobs, err := ParseJobs(text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return jobs, nil
}

// ParseJobs reads the jobs in the text of a workflow file.
func ParseJobs(text []byte) (Jobs, error) {
	var workflow struct {
		Jobs map[string]writtenJob `yaml:"jobs"`
	}
	if err := yaml.Unmarshal(text, &workflow); err != nil {
		return nil, err
	}
	jobs := Jobs{}
	for key, written := range workflow.Jobs {
		asksForDraft := func(step writtenStep) bool { return mentionsDraft(step.Condition) }
		jobs[key] = &Job{
			Key:                  key,
			Needs:                written.Needs,
			Calls:                written.Uses != "",
			Condition:            written.Condition,
			StepsDependOnDraft:   slices.ContainsFunc(written.Steps, asksForDraft),
			MatrixDependsOnDraft: slices.ContainsFunc(scalarsIn(&written.Strategy), mentionsDraft),
			names:                namesOf(key, &written),
		}
	}
	jobs.spellNeedsAsKeys()
	return jobs, nil
}

// spellNeedsAsKeys allows for GitHub's finding a needed job whatever the case of its key.
func (js Jobs) spellNeedsAsKeys() {
	keys := map[string]string{}
	for key := range js {
		keys[strings.ToLower(key)] = key
	}
	for _, job := range js {
		for i, needed := range job.Needs {
			if key, found := keys[strings.ToLower(needed)]; found {
				job.Needs[i] = key
			}
		}
	}
}

func mentionsDraft(expression string) bool {
	return strings.Contains(strings.ToLower(expression), "draft")
}

// scalarsIn lists every key and value under a node. It does not follow an alias, which could lead back to it.
func scalarsIn(node *yaml.Node) []string {
	if node.Kind == yaml.ScalarNode {
		return []string{node.Value}
	}
	return slices.Concat(collect.Map(node.Content, scalarsIn)...)
}

// KeysOf finds the job that GitHub lists under a name. It gives several keys if the name fits those jobs equally well,
// and none if it fits no job.
func (js Jobs) KeysOf(listed string) []string {
	var keys []string
	best := noFit
	for _, key := range collect.SortedKeys(js) {
		closeness := js[key].names.fit(listed)
		if closeness == noFit || closeness < best {
			continue
		}
		if closeness > best {
			keys = nil
			best = closeness
		}
		keys = append(keys, key)
	}
	return keys
}
