package git

// This file keeps the history of a ref from growing without end. A fetch gets only the tip, so each commit's message
// says how much the history holds.

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

const (
	historyTrailer = "Almanac-History"
	// keptHistory is the trailer's value once the history is known to hold other people's work.
	keptHistory = "kept"
)

// Trim lets a commit start the ref's history anew, if that is large and is all almanac's own.
type Trim struct {
	// Above is in bytes, of all that the commits after the first have added. Git packs that into less.
	Above int64
	// Harmless names the files that other people's commits may have changed.
	Harmless []string
}

// trimmer applies a Trim during one Update.
type trimmer struct {
	repo *Repo
	ref  string
	// message tells almanac's commits from the others.
	message string
	// refused is set once the remote has refused a forced push. The count then starts again, and the history stays.
	refused bool
}

// next decides whether the commit of a tree drops the history before it, and gives the trailer of its message.
func (t *trimmer) next(ctx context.Context, trim *Trim, parent, tree string) (drop bool, trailer string, err error) {
	r := t.repo
	value, err := r.git(ctx, "log", "-1", "--format=%(trailers:valueonly,key="+historyTrailer+")", parent)
	value = strings.TrimSpace(value)
	if err != nil || value == keptHistory {
		return false, keptHistory, err
	}
	added, err := r.git(ctx, "rev-list", "--objects", "--disk-usage", tree, "--not", parent+"^{tree}")
	if err != nil {
		return false, "", err
	}
	total := countOrZero(value) + countOrZero(added)
	if total <= trim.Above {
		return false, strconv.FormatInt(total, 10), nil
	}
	if t.refused {
		return false, "0", nil
	}
	own, err := t.isOwnHistory(ctx, parent, trim.Harmless)
	if err != nil || !own {
		return false, keptHistory, err
	}
	return true, "0", nil
}

// countOrZero is 0 for the missing trailer of someone else's commit.
func countOrZero(text string) int64 {
	count, _ := strconv.ParseInt(text, 10, 64)
	return count
}

// isOwnHistory reports whether nobody else's commit has changed a file that matters.
func (t *trimmer) isOwnHistory(ctx context.Context, tip string, harmless []string) (bool, error) {
	r := t.repo
	if _, err := r.download(ctx, t.ref, math.MaxInt32); err != nil {
		return false, fmt.Errorf("cannot fetch the history of %s from %s: %w", t.ref, r.remote, err)
	}
	commits, err := r.git(ctx, "log", "--format=%H %s", tip)
	if err != nil {
		return false, err
	}
	for line := range strings.Lines(commits) {
		commit, subject, _ := strings.Cut(strings.TrimSpace(line), " ")
		if subject == t.message {
			continue
		}
		changed, err := r.git(ctx, "diff-tree", "-r", "-m", "-z", "--root", "--no-commit-id", "--name-only", commit)
		matters := func(name string) bool { return !slices.Contains(harmless, name) }
		if err != nil || slices.ContainsFunc(Names(changed), matters) {
			return false, err
		}
	}
	return true, nil
}
