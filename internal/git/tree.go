package git

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os/exec"
	"path"
	"slices"
	"strings"
	"sync"

	"almanac/internal/collect"
)

// Tree is the files of one commit. The zero value has no commit and no files.
type Tree struct {
	commit  string
	blobs   map[string]string // the id of each file's content, by path
	folders map[string]bool
	reader  *blobReader
	// ancestors are closed with it.
	ancestors []*Tree

	fetching sync.Mutex // guards missing
	// missing holds the ids of the contents that are still to be fetched, with fetchBlobs.
	missing    map[string]bool
	fetchBlobs func(ids []string) error
}

func (r *Repo) openTree(ctx context.Context, commit string) (*Tree, error) {
	listing, err := r.git(ctx, "ls-tree", "-r", "-z", commit)
	if err != nil {
		return nil, err
	}
	tree := &Tree{commit: commit, blobs: map[string]string{}, folders: map[string]bool{}}
	for _, entry := range Names(listing) {
		// An entry is "MODE TYPE ID\tPATH".
		about, name, _ := strings.Cut(entry, "\t")
		tree.blobs[name] = about[strings.LastIndexByte(about, ' ')+1:]
		for folder := path.Dir(name); folder != "."; folder = path.Dir(folder) {
			tree.folders[folder] = true
		}
	}
	tree.fetchBlobs = func(ids []string) error { return r.fetchBlobs(ctx, ids) }
	if tree.missing, err = r.missingBlobs(ctx, commit); err != nil {
		return nil, err
	}
	tree.reader, err = startBlobReader(ctx, r.env)
	if err != nil {
		return nil, err
	}
	return tree, nil
}

// Close ends the reading of files.
func (t *Tree) Close() {
	if t.reader != nil {
		t.reader.stop()
	}
	for _, ancestor := range t.ancestors {
		ancestor.Close()
	}
}

// Exists reports whether there is a commit.
func (t *Tree) Exists() bool {
	return t.commit != ""
}

// FileNames lists the files in order.
func (t *Tree) FileNames() []string {
	return collect.SortedKeys(t.blobs)
}

// Empty reports whether there are no files.
func (t *Tree) Empty() bool {
	return len(t.blobs) == 0
}

// Names lists the files, in order.
func (t *Tree) Names() []string {
	return slices.Sorted(maps.Keys(t.blobs))
}

// Has reports whether there is a file of that name.
func (t *Tree) Has(name string) bool {
	return t.blobs[name] != ""
}

// Blocks reports whether putting a file at name would replace anything:
// a file or a folder of that name, or a file where it needs a folder.
func (t *Tree) Blocks(name string) bool {
	if t.folders[name] {
		return true
	}
	for ; name != "."; name = path.Dir(name) {
		if t.Has(name) {
			return true
		}
	}
	return false
}

// ReadFile returns a file, or fs.ErrNotExist. It is safe for concurrent use.
func (t *Tree) ReadFile(name string) ([]byte, error) {
	if !t.Has(name) {
		return nil, fmt.Errorf("%s: %w", name, fs.ErrNotExist)
	}
	if err := t.Prefetch([]string{name}); err != nil {
		return nil, err
	}
	content, err := t.reader.read(t.blobs[name])
	if err != nil {
		return nil, fmt.Errorf("read %s from %w: %w", name, ErrFailed, err)
	}
	return content, nil
}

// blobReader is a running `git cat-file --batch`, so that thousands of files cost one process.
type blobReader struct {
	process *exec.Cmd

	mu       sync.Mutex // held from a request to the end of its reply
	requests io.WriteCloser
	replies  *bufio.Reader
}

func startBlobReader(ctx context.Context, env []string) (*blobReader, error) {
	process := exec.CommandContext(ctx, "git", "cat-file", "--batch")
	process.Env = env
	requests, err := process.StdinPipe()
	if err != nil {
		return nil, err
	}
	replies, err := process.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := process.Start(); err != nil {
		return nil, err
	}
	return &blobReader{process: process, requests: requests, replies: bufio.NewReader(replies)}, nil
}

func (b *blobReader) read(id string) ([]byte, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if _, err := fmt.Fprintln(b.requests, id); err != nil {
		return nil, err
	}
	// The reply is "ID TYPE SIZE\n", the content, and another newline.
	var sameID, kind string
	var size int
	if _, err := fmt.Fscanln(b.replies, &sameID, &kind, &size); err != nil {
		return nil, err
	}
	content := make([]byte, size+len("\n"))
	if _, err := io.ReadFull(b.replies, content); err != nil {
		return nil, err
	}
	return content[:size], nil
}

func (b *blobReader) stop() {
	// Every read has reported its own error.
	_ = b.requests.Close()
	_ = b.process.Wait()
}
