package history

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"almanac/data"
	"almanac/internal/utc"
)

// branchKey names a branch of this repository or of a fork.
type branchKey struct {
	repo   string
	branch string
}

// longestOpenPull is how long before its runs a pull request may have been opened and still be found.
const longestOpenPull = 365 * utc.Day

func (h *History) readPulls() error {
	opened := utc.Span{Since: h.Span.Since - longestOpenPull, Until: h.Span.Until}
	days, err := ReadTable(h.Source, opened, data.PullTable, func(rows *data.Rows) []data.Pull { return rows.Pulls })
	if err != nil {
		return err
	}
	h.Pulls = map[int]*data.Pull{}
	h.pullsByHead = map[branchKey][]*data.Pull{}
	h.mergedBy = map[string]int{}
	for _, p := range slices.Concat(days...) {
		head := branchKey{repo: p.HeadRepo, branch: p.Branch}
		h.Pulls[int(p.Number)] = &p
		h.pullsByHead[head] = append(h.pullsByHead[head], &p)
		if p.MergeSHA != "" {
			h.mergedBy[p.MergeSHA] = int(p.Number)
		}
	}
	return nil
}

// The base branch may hold slashes, so the number is taken from the right.
var queueBranch = regexp.MustCompile(`^gh-readonly-queue/.*/pr-(\d+)-[0-9a-f]+$`)

// pullOf is the pull request that a run tested, or 0.
func (h *History) pullOf(r *Run) int {
	if strings.HasPrefix(r.Event, PullRequest) {
		return h.OpenPullOfBranch(r)
	}
	if r.Event != MergeGroup {
		return 0
	}
	match := queueBranch.FindStringSubmatch(r.Branch)
	if match == nil {
		return 0
	}
	number, _ := strconv.Atoi(match[1]) // too long a number is no pull request
	return number
}

// OpenPullOfBranch is the pull request that was open on a run's branch at the time, or 0.
// GitHub names none for a fork's run, and a branch's name can be used again.
func (h *History) OpenPullOfBranch(r *Run) int {
	var newest *data.Pull
	for _, p := range h.pullsByHead[branchKey{repo: r.HeadRepo, branch: r.Branch}] {
		closedBefore := p.Closed != 0 && p.Closed+utc.Minute < r.Created
		if p.Created > r.Created || closedBefore {
			continue
		}
		if p.Number == r.Pull {
			return int(p.Number)
		}
		if newest == nil || p.Created > newest.Created {
			newest = p
		}
	}
	if newest == nil {
		return int(r.Pull)
	}
	return int(newest.Number)
}

// PullIsOlder reports whether a pull request was opened before the history's first run, so that some of its runs may
// be missing. It allows a day, as that run may be the pull request's own.
func (h *History) PullIsOlder(number int) bool {
	p := h.Pulls[number]
	return p != nil && len(h.Runs) > 0 && p.Created+utc.Day < h.Runs[0].Created
}
