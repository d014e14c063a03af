package git

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"
)

const (
	fetchedRef = "refs/almanac/fetched"
	pushTries  = 8
)

// Repo is a bare repository of almanac's own, so that the user's checkout is never touched.
type Repo struct {
	remote Remote
	env    []string
}

// Open creates the repository in dir, if need be. Nothing else may be using it.
func Open(ctx context.Context, dir string, remote Remote) (*Repo, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	// Locks that a killed git left behind would stop every later one.
	for _, lock := range []string{"config", "shallow", "index", "HEAD", fetchedRef} {
		_ = os.Remove(filepath.Join(dir, lock+".lock"))
	}
	r := &Repo{remote, remote.environment(dir)}
	_, err = r.git(ctx, nil, "init", "--quiet", "--bare", "--template=")
	return r, err
}

func (r *Repo) git(ctx context.Context, stdin []byte, args ...string) (string, error) {
	return run(ctx, r.env, stdin, args...)
}

// Tree is the files at the tip of a ref. It is empty if the remote has no such ref.
type Tree struct {
	commit  string
	blobs   map[string]string
	folders map[string]bool

	mu       sync.Mutex
	reader   *exec.Cmd
	requests io.WriteCloser
	replies  *bufio.Reader
}

func (r *Repo) remoteTip(ctx context.Context, address, ref string) (string, error) {
	out, err := r.git(ctx, nil, "ls-remote", "--", address, ref)
	if err != nil {
		return "", fmt.Errorf("cannot read %s; check --remote and its credentials: %w", r.remote, err)
	}
	for line := range strings.Lines(out) {
		if id, name, _ := strings.Cut(strings.TrimSpace(line), "\t"); name == ref {
			return id, nil
		}
	}
	return "", nil
}

// Fetch gets the tip of a ref. A remote that cannot be read is an error, never an empty tree.
func (r *Repo) Fetch(ctx context.Context, ref string) (*Tree, error) {
	t := &Tree{blobs: map[string]string{}, folders: map[string]bool{}}
	tip, err := r.remoteTip(ctx, r.remote.FetchURL, ref)
	if err != nil || tip == "" {
		return t, err
	}
	if t.commit, _ = r.git(ctx, nil, "rev-parse", "--quiet", "--verify", fetchedRef); t.commit != tip {
		if _, err = r.git(ctx, nil, "fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--depth=1", "--", r.remote.FetchURL, "+"+ref+":"+fetchedRef); err == nil {
			t.commit, err = r.git(ctx, nil, "rev-parse", "--verify", fetchedRef)
		}
		if err != nil {
			return nil, fmt.Errorf("cannot fetch %s from %s: %w", ref, r.remote, err)
		}
	}
	listing, err := r.git(ctx, nil, "ls-tree", "-r", "-z", t.commit)
	if err != nil {
		return nil, err
	}
	for _, entry := range Names(listing) {
		about, name, _ := strings.Cut(entry, "\t")
		t.blobs[name] = about[strings.LastIndexByte(about, ' ')+1:]
		for folder := path.Dir(name); folder != "." && !t.folders[folder]; folder = path.Dir(folder) {
			t.folders[folder] = true
		}
	}
	return t, t.startReader(ctx, r.env)
}

func (t *Tree) startReader(ctx context.Context, env []string) error {
	reader := exec.CommandContext(ctx, "git", "cat-file", "--batch")
	reader.Env = env
	requests, err := reader.StdinPipe()
	if err != nil {
		return err
	}
	replies, err := reader.StdoutPipe()
	if err == nil {
		err = reader.Start()
	}
	if err == nil {
		t.reader, t.requests, t.replies = reader, requests, bufio.NewReader(replies)
	}
	return err
}

// Close ends the reading of files.
func (t *Tree) Close() {
	if t.reader != nil {
		_ = t.requests.Close()
		_ = t.reader.Wait() // every read was checked
	}
}

// Empty reports whether there are no files.
func (t *Tree) Empty() bool { return len(t.blobs) == 0 }

// Has reports whether there is a file of that name.
func (t *Tree) Has(name string) bool { return t.blobs[name] != "" }

// Blocks reports whether putting a file at name would replace anything.
func (t *Tree) Blocks(name string) bool {
	blocked := t.folders[name]
	for ; name != "."; name = path.Dir(name) {
		blocked = blocked || t.Has(name)
	}
	return blocked
}

// ReadFile returns a file. It is safe for concurrent use.
func (t *Tree) ReadFile(name string) ([]byte, error) {
	if !t.Has(name) {
		return nil, fmt.Errorf("%s: %w", name, fs.ErrNotExist)
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	var id, kind string
	var size int
	_, err := fmt.Fprintln(t.requests, t.blobs[name])
	if err == nil {
		_, err = fmt.Fscanln(t.replies, &id, &kind, &size)
	}
	content := make([]byte, size+1) // git ends it with a newline
	if err == nil {
		_, err = io.ReadFull(t.replies, content)
	}
	if err != nil {
		return nil, fmt.Errorf("read %s from git: %w", name, err)
	}
	return content[:size], nil
}

// Change is the difference from a tip to the next commit.
type Change struct {
	Put    map[string]string // by path in the tree: the file on disk
	Remove []string
	// Replace starts from an empty tree. Orphan also drops the ref's history.
	Replace, Orphan bool
}

// Update commits the change that prepare makes of the ref's tip, and pushes it. If someone else
// pushed first, it starts again from their commit, so it never discards one. It reports whether it pushed.
func (r *Repo) Update(ctx context.Context, ref, message string, prepare func(tip *Tree) (Change, error)) (bool, error) {
	for try := 1; ; try++ {
		tip, err := r.Fetch(ctx, ref)
		if err != nil {
			return false, err
		}
		change, err := prepare(tip)
		tip.Close()
		commit := ""
		if err == nil {
			commit, err = r.commit(ctx, tip.commit, change, message)
		}
		if err != nil || commit == "" {
			return false, err
		}
		args := []string{"push", "--quiet", "--no-verify", "--", r.remote.PushURL, commit + ":" + ref}
		if change.Orphan {
			args = slices.Insert(args, 1, "--force-with-lease="+ref+":"+tip.commit)
		}
		if _, err = r.git(ctx, nil, args...); err == nil {
			_, err = r.git(ctx, nil, "update-ref", fetchedRef, commit)
			return true, err
		}
		now, tipErr := r.remoteTip(ctx, r.remote.PushURL, ref)
		// Another push may hold the ref's lock without having moved it yet.
		if tipErr != nil || try == pushTries || now == tip.commit && try > 2 {
			return false, fmt.Errorf("cannot push %s to %s; check that the token may write contents: %w", ref, r.remote, err)
		}
		time.Sleep(rand.N(time.Duration(try) * 200 * time.Millisecond))
	}
}

// commit returns "" if the change leaves the tree as it is.
func (r *Repo) commit(ctx context.Context, parent string, change Change, message string) (string, error) {
	start := parent
	if parent == "" || change.Replace {
		start = "--empty"
	}
	names := slices.Sorted(maps.Keys(change.Put))
	var sources, entries strings.Builder
	for _, name := range names {
		source, err := filepath.Abs(change.Put[name])
		if err != nil {
			return "", err
		}
		sources.WriteString(source + "\n")
	}
	_, readErr := r.git(ctx, nil, "read-tree", start)
	hashes, err := r.git(ctx, []byte(sources.String()), "hash-object", "-w", "--no-filters", "--stdin-paths")
	if err = errors.Join(readErr, err); err != nil {
		return "", err
	}
	for i, id := range strings.Fields(hashes) {
		fmt.Fprintf(&entries, "100644 %s\t%s\x00", id, names[i])
	}
	for _, name := range change.Remove {
		fmt.Fprintf(&entries, "0 %s\t%s\x00", strings.Repeat("0", len(parent)), name)
	}
	if _, err := r.git(ctx, []byte(entries.String()), "update-index", "-z", "--index-info"); err != nil {
		return "", err
	}
	tree, err := r.git(ctx, nil, "write-tree")
	if err != nil {
		return "", err
	}
	args := []string{"commit-tree", "--no-gpg-sign", "-m", message, tree}
	if parent != "" && !change.Orphan {
		if before, err := r.git(ctx, nil, "rev-parse", parent+"^{tree}"); err != nil || before == tree {
			return "", err
		}
		args = append(args, "-p", parent)
	}
	return r.git(ctx, nil, args...)
}
