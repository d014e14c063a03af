package git

import (
	"context"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"almanac/internal/collect"
)

const (
	// patience is for how long a push is tried again while others keep moving the ref.
	patience = 30 * time.Minute
	// triesWhileUnmoved is how often in a row it is tried if the ref has not moved.
	// Another push may hold the ref's lock, and be about to move it.
	triesWhileUnmoved = 3
	// The longest pause grows by pauseStep with each try, up to longestPause.
	pauseStep    = 200 * time.Millisecond
	longestPause = 5 * time.Second
)

// deniedPattern matches what hosts say when credentials are missing, or may not write.
var deniedPattern = regexp.MustCompile(
	`(?i)error: 40[13]|authentication failed|permission.*denied|write access|could not read username`)

// Change is the difference from a tip to the next commit.
type Change struct {
	// Put maps a path in the tree to the file on disk that is to be there.
	Put    map[string]string
	Remove []string
	// Replace starts from an empty tree, and not from the tip's.
	Replace bool
	// Orphan drops the ref's history.
	Orphan bool
	// Trim, if it is set, may drop it too.
	Trim *Trim
}

// Update commits the change that prepare makes of the ref's tip, and pushes it. If someone else pushed first, it starts
// again from their commit, so it never discards one. It pushes nothing if the change leaves the tree as it is.
func (r *Repo) Update(
	ctx context.Context, ref, message string, prepare func(tip *Tree) (Change, error),
) (pushed bool, err error) {
	began := time.Now()
	unmoved := 0
	trims := &trimmer{repo: r, ref: ref, message: message}
	for try := 1; ; try++ {
		tip, err := r.Fetch(ctx, ref)
		if err != nil {
			return false, err
		}
		change, err := prepare(tip)
		tip.Close()
		if err != nil {
			return false, err
		}
		commit, err := r.commit(ctx, tip.commit, &change, message, trims)
		if err != nil || commit == "" {
			return false, err
		}
		err = r.push(ctx, ref, tip.commit, commit, change)
		if err == nil {
			_, err = r.git(ctx, "update-ref", fetchedRef, commit)
			return true, err
		}
		now, tipErr := r.remoteTip(ctx, r.remote.PushURL, ref)
		if now == tip.commit {
			unmoved++
			trims.refused = trims.refused || change.Orphan
		} else {
			unmoved = 0
		}
		if tipErr != nil || unmoved == triesWhileUnmoved || time.Since(began) > patience {
			return false, r.pushError(ref, err)
		}
		select {
		case <-ctx.Done():
			return false, r.pushError(ref, err)
		case <-time.After(rand.N(min(time.Duration(try)*pauseStep, longestPause))):
		}
	}
}

// pushError gives git's reason, and points at the token only if that is what the reason is about.
func (r *Repo) pushError(ref string, cause error) error {
	if deniedPattern.MatchString(cause.Error()) {
		return fmt.Errorf("cannot push %s to %s; check that the token may write contents: %w", ref, r.remote, cause)
	}
	return fmt.Errorf("cannot push %s to %s: %w", ref, r.remote, cause)
}

// push moves the remote's ref from tip to commit. It fails if someone else has moved the ref since.
func (r *Repo) push(ctx context.Context, ref, tip, commit string, change Change) error {
	args := []string{"push", "--quiet", "--no-verify"}
	if change.Orphan {
		args = append(args, "--force-with-lease="+ref+":"+tip)
	}
	args = append(args, "--", r.remote.PushURL, commit+":"+ref)
	_, err := r.git(ctx, args...)
	return err
}

// commit makes the commit that follows parent, which is "" for a new ref. It returns "" if nothing would change.
// It sets the change's Orphan if it trims the history.
func (r *Repo) commit(
	ctx context.Context, parent string, change *Change, message string, trims *trimmer,
) (string, error) {
	if parent == "" && len(change.Put) == 0 {
		return "", nil
	}
	tree, err := r.writeTree(ctx, parent, *change)
	if err != nil {
		return "", err
	}
	args := []string{"commit-tree", "--no-gpg-sign", "-m", message, tree}
	if parent == "" || change.Orphan {
		return r.git(ctx, args...)
	}
	before, err := r.git(ctx, "rev-parse", parent+"^{tree}")
	if err != nil || before == tree {
		return "", err
	}
	if change.Trim != nil {
		var trailer string
		if change.Orphan, trailer, err = trims.next(ctx, change.Trim, parent, tree); err != nil {
			return "", err
		}
		args = append(args, "-m", historyTrailer+": "+trailer)
	}
	if !change.Orphan {
		args = append(args, "-p", parent)
	}
	return r.git(ctx, args...)
}

// writeTree applies a change to parent's tree in git's index, and returns the id of the result.
func (r *Repo) writeTree(ctx context.Context, parent string, change Change) (string, error) {
	start := parent
	if parent == "" || change.Replace {
		start = "--empty"
	}
	if _, err := r.git(ctx, "read-tree", start); err != nil {
		return "", err
	}
	blobs, err := r.writeBlobs(ctx, change.Put)
	if err != nil {
		return "", err
	}
	// An entry is "MODE ID\tPATH". Mode 0 removes the path, and still needs an id of the right length.
	var entries strings.Builder
	for _, name := range collect.SortedKeys(blobs) {
		fmt.Fprintf(&entries, "100644 %s\t%s\x00", blobs[name], name)
	}
	noBlob := strings.Repeat("0", len(parent))
	for _, name := range change.Remove {
		fmt.Fprintf(&entries, "0 %s\t%s\x00", noBlob, name)
	}
	if _, err := run(ctx, r.env, entries.String(), "update-index", "-z", "--index-info"); err != nil {
		return "", err
	}
	return r.git(ctx, "write-tree", "--missing-ok") // or git would fetch every content that was left out
}

// writeBlobs copies the files of Change.Put into the repository, and returns their ids by their paths in the tree.
func (r *Repo) writeBlobs(ctx context.Context, put map[string]string) (map[string]string, error) {
	names := collect.SortedKeys(put)
	var sources strings.Builder
	for _, name := range names {
		source, err := filepath.Abs(put[name])
		if err != nil {
			return nil, err
		}
		sources.WriteString(source + "\n")
	}
	ids, err := run(ctx, r.env, sources.String(), "hash-object", "-w", "--no-filters", "--stdin-paths")
	if err != nil {
		return nil, err
	}
	blobs := make(map[string]string, len(names))
	for i, id := range strings.Fields(ids) {
		blobs[names[i]] = id
	}
	return blobs, nil
}
