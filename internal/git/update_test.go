package git_test

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"almanac/internal/git"
	"almanac/internal/git/gittest"
)

const ref = "refs/almanac/test"

type files = map[string]string

func open(t *testing.T, remote git.Remote) *git.Repo {
	t.Helper()
	repo, err := git.Open(t.Context(), t.TempDir(), remote)
	if err != nil {
		t.Fatal(err)
	}
	return repo
}

func update(t *testing.T, repo *git.Repo, change git.Change) (pushed bool, err error) {
	return repo.Update(t.Context(), ref, "A change", func(*git.Tree) (git.Change, error) { return change, nil })
}

func TestUpdate(t *testing.T) {
	cases := []struct {
		name        string
		put         files
		change      git.Change
		wantPushed  bool
		wantFiles   files
		wantCommits int
	}{
		{
			name:        "put and remove",
			put:         files{"dir/c d": "3"},
			change:      git.Change{Remove: []string{"a"}},
			wantPushed:  true,
			wantFiles:   files{"b": "2", "dir/c d": "3"},
			wantCommits: 2,
		},
		{name: "no difference", put: files{"a": "1"}, wantFiles: files{"a": "1", "b": "2"}, wantCommits: 1},
		{
			name:        "replace",
			put:         files{"c": "3"},
			change:      git.Change{Replace: true},
			wantPushed:  true,
			wantFiles:   files{"c": "3"},
			wantCommits: 2,
		},
		{
			name:        "drop the history",
			put:         files{"c": "3"},
			change:      git.Change{Replace: true, Orphan: true},
			wantPushed:  true,
			wantFiles:   files{"c": "3"},
			wantCommits: 1,
		},
	}
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			remote := gittest.NewRemote(t)
			remote.Commit(ref, files{"a": "1", "b": "2"})
			c.change.Put = remote.OnDisk(c.put)
			pushed, err := update(t, open(t, remote.Remote), c.change)
			if err != nil || pushed != c.wantPushed {
				t.Errorf("got pushed %v and the error %v, want pushed %v", pushed, err, c.wantPushed)
			}
			if diff := cmp.Diff(c.wantFiles, remote.Files(ref)); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
			if got := remote.Commits(ref); got != c.wantCommits {
				t.Errorf("got %d commits, want %d", got, c.wantCommits)
			}
		})
	}
}

func TestAPushThatLosesARaceStartsAgainFromTheWinner(t *testing.T) {
	for _, orphan := range []bool{false, true} {
		remote := gittest.NewRemote(t)
		remote.Commit(ref, files{"first": "1"})
		_, err := open(t, remote.Remote).Update(t.Context(), ref, "Ours", func(tip *git.Tree) (git.Change, error) {
			if !tip.Has("theirs") {
				remote.Commit(ref, files{"theirs": "2"})
			}
			return git.Change{Put: remote.OnDisk(files{"ours": "3"}), Orphan: orphan}, nil
		})
		if err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(files{"first": "1", "theirs": "2", "ours": "3"}, remote.Files(ref)); diff != "" {
			t.Errorf("with Orphan %v (-want +got):\n%s", orphan, diff)
		}
	}
}

func TestFailuresAreNamed(t *testing.T) {
	remote := gittest.NewRemote(t)
	remote.Git("config", "receive.hideRefs", ref) // so that it refuses every push to it
	missing := filepath.Join(t.TempDir(), "missing")
	put := remote.OnDisk(files{"a": "1"})
	cases := []struct {
		name   string
		remote git.Remote
		put    files
		want   string
	}{
		{name: "no such remote", remote: git.Remote{FetchURL: missing}, put: put, want: "cannot read " + missing},
		{name: "a refused push", remote: remote.Remote, put: put, want: "cannot push " + ref},
		{name: "a missing file", remote: remote.Remote, put: files{"a": missing}, want: "git hash-object"},
	}
	for _, c := range cases {
		pushed, err := update(t, open(t, c.remote), git.Change{Put: c.put})
		if pushed || err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got pushed %v and the error %v, want %q", c.name, pushed, err, c.want)
		}
	}
}

func TestTheLockOfAKilledGitStopsNothing(t *testing.T) {
	remote := gittest.NewRemote(t)
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "index.lock"), nil, 0o644); err != nil {
		t.Fatal(err)
	}
	repo, err := git.Open(t.Context(), dir, remote.Remote)
	if err != nil {
		t.Fatal(err)
	}
	if pushed, err := update(t, repo, git.Change{Put: remote.OnDisk(files{"a": "1"})}); !pushed || err != nil {
		t.Errorf("got pushed %v and the error %v", pushed, err)
	}
}

func TestTree(t *testing.T) {
	remote := gittest.NewRemote(t)
	remote.Commit(ref, files{"docs/api/a.md": "two\nlines\n", "empty": ""})
	tip, err := open(t, remote.Remote).Fetch(t.Context(), ref)
	if err != nil {
		t.Fatal(err)
	}
	defer tip.Close()

	for name, want := range (files{"docs/api/a.md": "two\nlines\n", "empty": ""}) {
		if got, err := tip.ReadFile(name); err != nil || string(got) != want {
			t.Errorf("%s: got %q and the error %v, want %q", name, got, err, want)
		}
	}
	if _, err := tip.ReadFile("docs"); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("reading a folder gave %v, want %v", err, fs.ErrNotExist)
	}
	blocked := map[string]bool{"empty": true, "empty/a": true, "docs": true, "docs/api": true, "docs/b.md": false}
	for name, want := range blocked {
		if got := tip.Blocks(name); got != want {
			t.Errorf("Blocks(%q) = %v, want %v", name, got, want)
		}
	}
}
