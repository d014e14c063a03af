package git_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"almanac/internal/git"
	"almanac/internal/git/gittest"
)

// pushNoise pushes a file of 10 KB that does not compress, from a new machine, with room for two such in the history.
func pushNoise(t *testing.T, remote *gittest.Remote, ref string, seed byte) {
	t.Helper()
	noise := make([]byte, 10_000)
	_, _ = rand.NewChaCha8([32]byte{seed}).Read(noise) // it never fails
	repo, err := git.Open(t.Context(), t.TempDir(), remote.Remote)
	if err != nil {
		t.Fatal(err)
	}
	_, err = repo.Update(t.Context(), ref, "Publish", func(*git.Tree) (git.Change, error) {
		put := remote.OnDisk(map[string]string{"noise": string(noise)})
		return git.Change{Put: put, Trim: &git.Trim{Above: 25_000, Harmless: []string{"CNAME"}}}, nil
	})
	if err != nil {
		t.Fatal(err)
	}
}

func TestALargeHistoryStartsAnewOnlyIfItIsOurOwn(t *testing.T) {
	const ref = "refs/heads/pages"
	for _, c := range []struct {
		name      string
		theirs    string // a file that someone else commits first
		protected bool
		commits   []int // after each push
	}{
		{name: "our own", commits: []int{1, 2, 3, 1, 2}},
		{name: "a harmless file", theirs: "CNAME", commits: []int{2, 3, 1, 2}},
		{name: "their file, since replaced", theirs: "noise", commits: []int{2, 3, 4, 5, 6, 7}},
		{name: "a forced push is refused", protected: true, commits: []int{1, 2, 3, 4, 5}},
	} {
		t.Run(c.name, func(t *testing.T) {
			remote := gittest.NewRemote(t)
			if c.theirs != "" {
				remote.Commit(ref, map[string]string{c.theirs: "theirs"})
			}
			remote.Git("config", "receive.denyNonFastForwards", fmt.Sprint(c.protected))
			for push, want := range c.commits {
				pushNoise(t, remote, ref, byte(push))
				if got := remote.Commits(ref); got != want {
					t.Fatalf("after push %d the ref has %d commits, want %d", push+1, got, want)
				}
			}
		})
	}
}
