package sample

import (
	"cmp"
	"fmt"
	"time"

	"almanac/cmd/almanac/internal/demo/fakehub"
)

// How often each thing happens to a pull request.
const (
	fromAFork       = 0.07
	pushedTwice     = 0.4
	draftOvertaken  = 0.4 // of those that are pushed twice
	draftHasMistake = 0.2 // of the others that are
	neverMerged     = 0.1
)

const firstPullNumber = 300

// pull is a pull request, and what it changes.
type pull struct {
	*fakehub.Pull
	change change
}

func (s *story) proposeOrdinaryChange() {
	c := pick(s, ordinaryChanges)
	c.title = cmp.Or(s.nextTitle, c.title)
	s.nextTitle = ""
	p := s.open(c)
	if s.chance(fromAFork) {
		p.Fork = "visitor"
	}
	if s.chance(pushedTwice) {
		s.pushDraft(p)
	}
	s.playToTheEnd(s.pushToBranch(p, p.change))
	if !s.chance(neverMerged) {
		s.merge(p)
	}
}

func (s *story) pushDraft(p pull) {
	if s.chance(draftOvertaken) {
		s.playOvertaken(s.pushToBranch(p, p.change))
		return
	}
	draft := p.change
	if s.chance(draftHasMistake) {
		draft = draft.withMistake()
	}
	s.playToTheEnd(s.pushToBranch(p, draft))
	s.wait(s.between(10*time.Minute, 30*time.Minute))
}

func (s *story) open(c change) pull {
	number := firstPullNumber + len(s.world.Pulls)
	opened := &fakehub.Pull{Number: number, Title: c.title, Branch: fmt.Sprint("change-", number), Created: s.now}
	s.world.Pulls = append(s.world.Pulls, opened)
	s.wait(5 * time.Second)
	return pull{Pull: opened, change: c}
}

// review opens a pull request, and plays the runs of its one push.
func (s *story) review(c change) pull {
	p := s.open(c)
	s.playToTheEnd(s.pushToBranch(p, c))
	return p
}

// pushToBranch starts the runs of a new head of a pull request.
func (s *story) pushToBranch(p pull, c change) []*run {
	head := s.commitOnMain(c)
	p.SHA = head.sha
	t := trigger{event: pullEvent, branch: p.Branch, commit: head, pull: p.Number, fork: p.Fork}
	return s.newRuns(t, ciWorkflow, goWorkflow)
}

// enqueue starts the merge queue's runs, on the commit that would merge a pull request.
func (s *story) enqueue(p pull) (commit, []*run) {
	merged := s.commitOnMain(p.change)
	merged.title = fmt.Sprintf("%s (#%d)", p.Title, p.Number)
	branch := fmt.Sprintf("gh-readonly-queue/%s/pr-%d-%s", fakehub.DefaultBranch, p.Number, s.main.sha)
	t := trigger{event: mergeGroupEvent, branch: branch, commit: merged}
	return merged, s.newRuns(t, ciWorkflow, goWorkflow, clusterWorkflow)
}

// merge takes a pull request through the merge queue, and plays the push that follows.
func (s *story) merge(p pull) {
	s.wait(s.between(5*time.Minute, 20*time.Minute))
	merged, runs := s.enqueue(p)
	s.playToTheEnd(runs)
	p.Merged = s.now
	p.MergeSHA = merged.sha
	s.wait(2 * time.Second)
	s.playToTheEnd(s.moveMain(merged))
}

// pushToMain starts the runs of a commit that bypasses the merge queue.
func (s *story) pushToMain(c change) []*run {
	return s.moveMain(s.commitOnMain(c))
}

func (s *story) moveMain(to commit) []*run {
	s.main = to
	return s.newRuns(s.onMain(pushEvent), ciWorkflow, goWorkflow)
}

func (s *story) onMain(event string) trigger {
	return trigger{event: event, branch: fakehub.DefaultBranch, commit: s.main}
}
