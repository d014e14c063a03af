package git

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
)

// fetchedRef points at the last commit that was fetched or pushed, so that it need not be fetched again.
const fetchedRef = "refs/almanac/fetched"

// Repo is a bare repository of almanac's own, so that the user's checkout is never touched.
type Repo struct {
	remote Remote
	dir    string
	env    []string
	// isSparing is set if it came from OpenSparing.
	isSparing bool

	fetching     sync.Mutex // held while contents are fetched, and guards fetchFailure
	fetchFailure error
}

// Open creates the repository in dir, if need be. Nothing else may be using it.
func Open(ctx context.Context, dir string, remote Remote) (*Repo, error) {
	return open(ctx, dir, &Repo{remote: remote})
}

func open(ctx context.Context, dir string, r *Repo) (*Repo, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	// Locks that a killed git left behind would stop every later one.
	for _, locked := range []string{"config", "shallow", "index", "HEAD", fetchedRef} {
		_ = os.Remove(filepath.Join(dir, locked+".lock"))
	}
	r.dir = dir
	r.env = r.remote.environment(dir)
	if r.isSparing {
		r.env = r.remote.environment(dir, r.remote.promisorSettings()...)
	}
	if _, err := r.git(ctx, "init", "--quiet", "--bare", "--template="); err != nil {
		return nil, err
	}
	return r, nil
}

func (r *Repo) git(ctx context.Context, args ...string) (string, error) {
	return run(ctx, r.env, "", args...)
}

// Fetch gets the tip of a ref, which the caller must Close.
// The tree is empty if the remote has no such ref. A remote that cannot be read is an error.
func (r *Repo) Fetch(ctx context.Context, ref string) (*Tree, error) {
	tip, err := r.remoteTip(ctx, r.remote.FetchURL, ref)
	if err != nil {
		return nil, err
	}
	if tip == "" {
		return &Tree{}, nil
	}
	commit, _ := r.git(ctx, "rev-parse", "--quiet", "--verify", fetchedRef) // empty before the first fetch
	if commit != tip {
		commit, err = r.download(ctx, ref, 1)
		if err != nil {
			return nil, fmt.Errorf("cannot fetch %s from %s: %w", ref, r.remote, err)
		}
	}
	return r.openTree(ctx, commit)
}

// Ancestors fetches up to limit commits before a ref's tip, newest first. They are closed with the tip.
func (r *Repo) Ancestors(ctx context.Context, ref string, tip *Tree, limit int) ([]*Tree, error) {
	if _, err := r.download(ctx, ref, limit+1); err != nil {
		return nil, fmt.Errorf("cannot fetch the history of %s from %s: %w", ref, r.remote, err)
	}
	commits, err := r.git(ctx, "rev-list", "--skip=1", "--max-count="+strconv.Itoa(limit), tip.commit)
	if err != nil {
		return nil, err
	}
	for commit := range strings.FieldsSeq(commits) {
		tree, err := r.openTree(ctx, commit)
		if err != nil {
			return nil, err
		}
		tip.ancestors = append(tip.ancestors, tree)
	}
	return tip.ancestors, nil
}

// remoteTip is the commit that a ref of the remote points at, or "" if there is no such ref.
func (r *Repo) remoteTip(ctx context.Context, address, ref string) (string, error) {
	listing, err := r.git(ctx, "ls-remote", "--", address, ref)
	if err != nil {
		return "", fmt.Errorf("cannot read %s; check --remote and its credentials: %w", r.remote, err)
	}
	// git also lists the refs whose names only end with this one.
	for line := range strings.Lines(listing) {
		commit, name, _ := strings.Cut(strings.TrimSpace(line), "\t")
		if name == ref {
			return commit, nil
		}
	}
	return "", nil
}

// download fetches the newest commits of a ref, without the rest of its history, and returns the id of the tip.
func (r *Repo) download(ctx context.Context, ref string, commits int) (commit string, err error) {
	depth := "--depth=" + strconv.Itoa(commits)
	refspec := "+" + ref + ":" + fetchedRef
	args := append([]string{"fetch", "--quiet", "--no-tags", "--no-write-fetch-head", depth}, r.source()...)
	if _, err := r.git(ctx, append(args, refspec)...); err != nil {
		return "", err
	}
	return r.git(ctx, "rev-parse", "--verify", fetchedRef)
}
