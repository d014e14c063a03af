package site

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"

	"almanac/internal/git"
)

// Publish pushes the site in dir to the folder sub of a branch, and reports whether that changed anything.
// Other people's files stay, and so do pinned reports and past nights that this site lacks.
func Publish(ctx context.Context, remote git.Remote, dir, branch, sub string) (changed bool, err error) {
	list, err := os.ReadFile(filepath.Join(dir, ownedList))
	if errors.Is(err, fs.ErrNotExist) {
		return false, fmt.Errorf("there is no site in %s; run `almanac report` first", dir)
	}
	if err != nil {
		return false, err
	}
	scratch, err := os.MkdirTemp("", "almanac-publish-")
	if err != nil {
		return false, err
	}
	defer func() { _ = os.RemoveAll(scratch) }() // a leftover temporary folder does no harm
	repo, err := git.Open(ctx, filepath.Join(scratch, "git"), remote)
	if err != nil {
		return false, err
	}
	p := publication{dir: dir, files: parseOwned(list), sub: sub, scratch: scratch}
	return repo.Update(ctx, "refs/heads/"+branch, "Publish the CI report", p.changeTo)
}

// publication is a site on its way to a branch.
type publication struct {
	dir     string          // the site on disk
	files   map[string]bool // the files in dir
	sub     string          // the site's folder in the branch; empty for the root
	scratch string          // a temporary folder, for the files that only the branch has
}

// target is the path in the branch of a file of the site.
func (p publication) target(name string) string {
	return path.Join(p.sub, name)
}

// changeTo lays the site over the branch's tip.
func (p publication) changeTo(tip *git.Tree) (git.Change, error) {
	list, err := tip.ReadFile(p.target(ownedList))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return git.Change{}, err
	}
	published := parseOwned(list)

	change := git.Change{Put: map[string]string{}}
	for name := range p.files {
		target := p.target(name)
		if !published[name] && tip.Blocks(target) {
			const remedy = "use --dir SUB or publish.dir for a folder of its own"
			return git.Change{}, fmt.Errorf(
				"the branch has something at %s that almanac did not publish; %s",
				target,
				remedy,
			)
		}
		// A pinned report may have been cited, so it stays as it was first published.
		if isPinned(name) && tip.Has(target) {
			continue
		}
		change.Put[target] = filepath.Join(p.dir, name)
	}

	owned := maps.Clone(p.files)
	for name := range published {
		switch {
		case mustLast(name) && tip.Has(p.target(name)):
			owned[name] = true
		case !p.files[name]:
			change.Remove = append(change.Remove, p.target(name))
		}
	}
	if err := p.putContent(&change, p.target(ownedList), formatOwned(owned)); err != nil {
		return git.Change{}, err
	}

	// The site does not need Jekyll, but on a branch that has other files, someone else's site might.
	if tip.Empty() {
		if err := p.putContent(&change, ".nojekyll", nil); err != nil {
			return git.Change{}, err
		}
	}
	return change, nil
}

// putContent adds a file that is not in the site on disk.
func (p publication) putContent(change *git.Change, target string, content []byte) error {
	source := filepath.Join(p.scratch, path.Base(target))
	change.Put[target] = source
	return os.WriteFile(source, content, 0o644)
}
