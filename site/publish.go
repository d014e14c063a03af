package site

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"almanac/internal/git"
)

// Publish pushes the site in dir to a folder of a branch, and reports whether that changed anything.
// Other people's files stay, and so do pinned reports that this site lacks.
func Publish(ctx context.Context, remote git.Remote, dir, branch, sub string) (changed bool, err error) {
	list, err := os.ReadFile(filepath.Join(dir, ownedList))
	if errors.Is(err, fs.ErrNotExist) {
		return false, fmt.Errorf("there is no site in %s; run `almanac report` first", dir)
	} else if err != nil {
		return false, err
	}
	work, err := os.MkdirTemp("", "almanac-publish-")
	if err != nil {
		return false, err
	}
	defer func() { _ = os.RemoveAll(work) }()
	repo, err := git.Open(ctx, filepath.Join(work, "git"), remote)
	if err != nil {
		return false, err
	}
	return repo.Update(ctx, "refs/heads/"+branch, "Publish the CI report", func(tip *git.Tree) (git.Change, error) {
		return overlay(tip, parseOwned(list), dir, sub, work)
	})
}

func overlay(tip *git.Tree, ours map[string]bool, dir, sub, work string) (git.Change, error) {
	change := git.Change{Put: map[string]string{}}
	listPath := path.Join(sub, ownedList)
	list, err := tip.ReadFile(listPath)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return change, err
	}
	published := parseOwned(list)
	for name := range ours {
		target := path.Join(sub, name)
		if !published[name] && tip.Blocks(target) {
			return change, fmt.Errorf("the branch has something at %s that almanac did not publish; use --dir SUB or publish.dir for a folder of its own", target)
		}
		change.Put[target] = filepath.Join(dir, name)
	}
	for name := range published {
		if target := path.Join(sub, name); lasting(name) && tip.Has(target) {
			ours[name] = true
			if strings.HasPrefix(name, pinFolder) {
				delete(change.Put, target) // what was cited stays as it was
			}
		} else if !ours[name] {
			change.Remove = append(change.Remove, target)
		}
	}
	change.Put[listPath] = filepath.Join(work, ownedList)
	// Jekyll has nothing to do here, but switching it off would break someone else's site.
	if tip.Empty() {
		change.Put[".nojekyll"] = filepath.Join(work, ".nojekyll")
	}
	return change, errors.Join(os.WriteFile(change.Put[listPath], formatOwned(ours), 0o644), os.WriteFile(filepath.Join(work, ".nojekyll"), nil, 0o644))
}
