package workflows

import (
	"regexp"
	"slices"
	"strings"
)

var (
	quotedText = regexp.MustCompile(`'[^']*'`)
	identifier = regexp.MustCompile(`[A-Za-z_][\w.-]*`)
)

// steadyWords are the words of an `if` that mean the same in every run which passes on one head of a pull request.
var steadyWords = []string{
	"true", "false", "null", "always", "success", "failure", "cancelled", "contains", "startswith", "endswith",
	"github.event_name", "github.ref", "github.ref_name", "github.ref_type", "github.base_ref", "github.head_ref",
	"github.repository", "github.repository_owner", "github.event.repository.default_branch",
	"github.event.pull_request.head.repo.fork", "github.event.pull_request.head.repo.full_name",
}

// StaysSkipped reports whether a row that one run of a pull request skipped, listed under this name, is skipped in
// the next on the same head too, unless a job that it needs runs then. That is so for a deployment of pushes.
// It is not known of a job inside a called workflow.
func (j *Job) StaysSkipped(listed string) bool {
	if j.Calls && strings.Contains(listed, calledSeparator) {
		return false
	}
	if j.Condition == "" {
		return len(j.Needs) > 0
	}
	code := quotedText.ReplaceAllString(strings.ToLower(j.Condition), "")
	canChange := func(word string) bool { return !slices.Contains(steadyWords, word) }
	return !slices.ContainsFunc(identifier.FindAllString(code, -1), canChange)
}
