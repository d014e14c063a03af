// Package gittest gives tests a git remote on disk.
package gittest

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"almanac/internal/git"
)

// Remote is a bare repository that lasts as long as its test.
type Remote struct {
	git.Remote
	t *testing.T
}

// NewRemote creates a remote with no refs. For the rest of the test, git ignores the machine's configuration.
func NewRemote(t *testing.T) *Remote {
	t.Helper()
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	dir := t.TempDir()
	remote := &Remote{Remote: git.Remote{FetchURL: dir, PushURL: dir}, t: t}
	remote.Git("init", "--quiet", "--bare")
	return remote
}

// Git runs a command in the remote, and returns its output.
func (r *Remote) Git(args ...string) string {
	r.t.Helper()
	out, err := git.Here(r.t.Context(), append([]string{"--git-dir", r.FetchURL}, args...)...)
	r.must(err)
	return out
}

// ObjectsIn lists the objects that another repository has fetched, one a line.
func (r *Remote) ObjectsIn(gitDir string) string {
	r.t.Helper()
	out, err := git.Here(r.t.Context(), "--git-dir", gitDir, "cat-file", "--batch-all-objects", "--batch-check")
	r.must(err)
	return out
}

// Commits is the length of a ref's history.
func (r *Remote) Commits(ref string) int {
	r.t.Helper()
	return len(strings.Fields(r.Git("rev-list", ref)))
}

// Files is the content of each file at a ref's tip, without its last newline.
func (r *Remote) Files(ref string) map[string]string {
	r.t.Helper()
	files := map[string]string{}
	for _, name := range git.Names(r.Git("ls-tree", "-r", "-z", "--name-only", ref)) {
		files[name] = r.Git("cat-file", "blob", ref+":"+name)
	}
	return files
}

// Commit adds files to a ref, as someone else's push would.
func (r *Remote) Commit(ref string, files map[string]string) {
	r.t.Helper()
	repo, err := git.Open(r.t.Context(), r.t.TempDir(), r.Remote)
	r.must(err)
	_, err = repo.Update(r.t.Context(), ref, "Someone else's commit", func(*git.Tree) (git.Change, error) {
		return git.Change{Put: r.OnDisk(files)}, nil
	})
	r.must(err)
}

// OnDisk writes files to a temporary folder, and returns them in the form of git.Change.Put.
func (r *Remote) OnDisk(files map[string]string) map[string]string {
	r.t.Helper()
	put := map[string]string{}
	for name, content := range files {
		put[name] = filepath.Join(r.t.TempDir(), "content")
		r.must(os.WriteFile(put[name], []byte(content), 0o644))
	}
	return put
}

func (r *Remote) must(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}
