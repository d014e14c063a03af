package history

import (
	"cmp"
	"fmt"
	"strconv"

	"almanac/internal/clean"
	"almanac/internal/collect"
	"almanac/internal/words"
)

// Commit is a commit of the default branch. What is not known of it is empty.
type Commit struct {
	SHA       string `json:"sha"`
	Title     string `json:"title"`
	Pull      int    `json:"pull,omitzero"` // that merged it
	PullTitle string `json:"pull_title,omitzero"`
}

// String names the commit for a sentence, with its title and pull request as far as they are known.
func (c Commit) String() string {
	const longestTitle = 80
	text := words.Short(c.SHA)
	if title := cmp.Or(c.PullTitle, c.Title); title != "" {
		text += " “" + clean.Cut(title, longestTitle) + "”"
	}
	if c.Pull != 0 {
		text += " (pull request " + strconv.Itoa(c.Pull) + ")"
	}
	return text
}

// CommitOf describes the commit of a default-branch run.
func (h *History) CommitOf(r *Run) Commit {
	commit := Commit{SHA: r.SHA, Pull: h.mergedBy[r.SHA]}
	if r.Event == Push { // only a push's run has its commit's title
		commit.Title = r.Title
	}
	if p := h.Pulls[commit.Pull]; p != nil {
		commit.PullTitle = p.Title
	}
	return commit
}

// commitLine is the default branch's commits in the order in which they first ran.
type commitLine struct {
	firstRuns Runs
	indexes   map[string]int // by SHA
}

func lineOfCommits(runs Runs) commitLine {
	line := commitLine{indexes: map[string]int{}}
	for _, r := range runs {
		if !r.OnDefault {
			continue
		}
		if _, known := line.indexes[r.SHA]; !known {
			line.indexes[r.SHA] = len(line.firstRuns)
			line.firstRuns = append(line.firstRuns, r)
		}
	}
	return line
}

// CommitsBetween lists the default branch's commits after one of its runs, up to that of another, oldest first.
// A commit that started no workflow is not known.
func (h *History) CommitsBetween(from, to *Run) []Commit {
	first, fromKnown := h.commits.indexes[from.SHA]
	last, toKnown := h.commits.indexes[to.SHA]
	if !fromKnown || !toKnown || last <= first {
		return nil
	}
	return collect.Map(h.commits.firstRuns[first+1:last+1], h.CommitOf)
}

// NameSuspects names, for a sentence, some commits of which one is to blame. There must be one.
func NameSuspects(commits []Commit) string {
	const mostNamed = 3
	switch {
	case len(commits) == 1:
		return commits[0].String()
	case len(commits) <= mostNamed:
		return "one of " + words.List(collect.Map(commits, Commit.String), mostNamed)
	}
	return fmt.Sprintf("one of the %d commits from %s to %s",
		len(commits), words.Short(commits[0].SHA), words.Short(commits[len(commits)-1].SHA))
}
