package remote

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"sync"

	"almanac/data"
	"almanac/internal/git"
)

// earlierCommits is how far back the ref's history is searched for a file that is damaged at its tip.
const earlierCommits = 20

// GitRef is the Backend whose versions are the commits of one ref of a git remote.
type GitRef struct {
	Remote git.Remote
	Ref    string
	// Cache is the folder for fetched objects. It may be deleted between calls.
	Cache string
}

func (g GitRef) String() string {
	return fmt.Sprintf("%s of %s", g.Ref, g.Remote)
}

// Read implements Backend.
func (g GitRef) Read(ctx context.Context, use func(Version) error) error {
	return g.withRepo(ctx, func(repo *git.Repo) error {
		tip, err := repo.Fetch(ctx, g.Ref)
		if err != nil {
			return err
		}
		defer tip.Close()
		err = use(g.versionAt(ctx, repo, tip))
		return cmp.Or(repo.FetchFailure(), err)
	})
}

// Update implements Backend.
func (g GitRef) Update(ctx context.Context, prepare func(Version) (data.Outgoing, error)) (changed bool, err error) {
	err = g.withRepo(ctx, func(repo *git.Repo) error {
		changed, err = repo.Update(ctx, g.Ref, "Update the store", func(tip *git.Tree) (git.Change, error) {
			out, err := prepare(g.versionAt(ctx, repo, tip))
			if err := cmp.Or(repo.FetchFailure(), err); err != nil {
				return git.Change{}, err
			}
			return g.changeOf(out)
		})
		return err
	})
	return changed, err
}

// withRepo does work in the cache, which fetches only the files that are read. If git fails there, the cache may be
// damaged, so it tries once more with a new one. If the remote will not send single files, it fetches them all.
func (g GitRef) withRepo(ctx context.Context, work func(*git.Repo) error) error {
	try := func(open func(context.Context, string, git.Remote) (*git.Repo, error)) error {
		repo, err := open(ctx, g.Cache, g.Remote)
		if err != nil {
			return err
		}
		return work(repo)
	}
	_, statErr := os.Stat(g.Cache)
	err := try(git.OpenSparing)
	if statErr == nil && ctx.Err() == nil && errors.Is(err, git.ErrFailed) {
		if err := os.RemoveAll(g.Cache); err != nil {
			return err
		}
		err = try(git.OpenSparing)
	}
	if ctx.Err() != nil || !errors.Is(err, git.ErrNoContent) {
		return err
	}
	if err := os.RemoveAll(g.Cache); err != nil {
		return err
	}
	return try(git.Open)
}

// changeOf writes to disk the files that are not there, for git to read.
func (g GitRef) changeOf(out data.Outgoing) (git.Change, error) {
	change := git.Change{Put: map[string]string{}, Remove: out.Remove, Orphan: out.DropHistory}
	scratch := filepath.Join(g.Cache, "outgoing")
	if err := errors.Join(os.RemoveAll(scratch), os.MkdirAll(scratch, 0o755)); err != nil {
		return git.Change{}, err
	}
	for path, source := range out.Put {
		if source.Content != nil {
			source.Path = filepath.Join(scratch, strconv.Itoa(len(change.Put)))
			if err := os.WriteFile(source.Path, source.Content, 0o644); err != nil {
				return git.Change{}, err
			}
		}
		change.Put[path] = source.Path
	}
	return change, nil
}

// commit is a Version.
type commit struct {
	*git.Tree
	earlier func() ([]data.Files, error)
}

func (g GitRef) versionAt(ctx context.Context, repo *git.Repo, tip *git.Tree) Version {
	if !tip.Exists() {
		return nil
	}
	return commit{Tree: tip, earlier: sync.OnceValues(func() ([]data.Files, error) {
		trees, err := repo.Ancestors(ctx, g.Ref, tip, earlierCommits)
		var versions []data.Files
		for _, tree := range trees {
			versions = append(versions, commit{Tree: tree})
		}
		return versions, err
	})}
}

func (c commit) List() ([]string, error) {
	return c.FileNames(), nil
}

func (c commit) Earlier() ([]data.Files, error) {
	return c.earlier()
}
