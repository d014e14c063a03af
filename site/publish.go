package site

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"

	"almanac/internal/collect"
	"almanac/internal/git"
)

// PastCommits says what became of the earlier commits of a branch.
type PastCommits int

const (
	// PastHarmless means that nothing was forgotten or withdrawn since the last publication.
	PastHarmless PastCommits = iota
	// PastDropped means that they may have held such things, and the branch now starts at its tip.
	PastDropped
	// PastShared means that they may hold such things, and stay because other people's files are on the branch.
	PastShared
	// PastProtected means that they may hold such things, and stay because the remote refused to drop them.
	PastProtected
)

// Outcome is what a publication did.
type Outcome struct {
	Changed bool
	Past    PastCommits
	// Unsearched names the pins that only the branch has, if they may show what has just been forgotten.
	Unsearched []string
	// Conflicts names the pins of which the branch has another report than the site. The branch's stay.
	Conflicts []string
}

// Publish pushes the site in dir to the folder sub of a branch. Other people's files stay, and so do pinned reports
// and past nights that this site lacks, unless its label rules them out.
func Publish(ctx context.Context, remote git.Remote, dir, branch, sub string) (Outcome, error) {
	list, err := os.ReadFile(filepath.Join(dir, ownedList))
	if errors.Is(err, fs.ErrNotExist) {
		return Outcome{}, fmt.Errorf("there is no site in %s; run `almanac report` first", dir)
	}
	if err != nil {
		return Outcome{}, err
	}
	label, err := ReadLabel(dir)
	if err != nil {
		return Outcome{}, err
	}
	scratch, err := os.MkdirTemp("", "almanac-publish-")
	if err != nil {
		return Outcome{}, err
	}
	defer func() { _ = os.RemoveAll(scratch) }() // a leftover temporary folder does no harm
	repo, err := git.Open(ctx, filepath.Join(scratch, "git"), remote)
	if err != nil {
		return Outcome{}, err
	}
	p := &publication{dir: dir, files: parseOwned(list), label: label, sub: sub, scratch: scratch}
	err = p.push(ctx, repo, branch)
	if err != nil && p.outcome.Past == PastDropped {
		p.keepPast = true // a ruleset may forbid a forced push, and a clean tip is still worth having
		err = p.push(ctx, repo, branch)
	}
	return p.outcome, err
}

// publication is a site on its way to a branch.
type publication struct {
	dir      string          // the site on disk
	files    map[string]bool // the files in dir
	label    Label
	sub      string // the site's folder in the branch; empty for the root
	scratch  string // a temporary folder, for the files that only the branch has
	keepPast bool

	outcome Outcome
}

// published is the site that a branch has.
type published struct {
	tip   *git.Tree
	files map[string]bool
	label Label
}

func (p *publication) push(ctx context.Context, repo *git.Repo, branch string) (err error) {
	p.outcome.Changed, err = repo.Update(ctx, "refs/heads/"+branch, "Publish the CI report", p.changeTo)
	return err
}

// target is the path in the branch of a file of the site.
func (p *publication) target(name string) string {
	return path.Join(p.sub, name)
}

func (p *publication) readPublished(tip *git.Tree) (published, error) {
	list, err := tip.ReadFile(p.target(ownedList))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return published{}, err
	}
	label, err := labelFrom(tip.ReadFile(p.target(labelFile)))
	if err != nil {
		return published{}, fmt.Errorf("on the branch, %w", err)
	}
	return published{tip: tip, files: parseOwned(list), label: label}, nil
}

// changeTo lays the site over the branch's tip.
func (p *publication) changeTo(tip *git.Tree) (git.Change, error) {
	p.outcome = Outcome{}
	old, err := p.readPublished(tip)
	if err != nil {
		return git.Change{}, err
	}
	label, err := p.labelAfter(old.label)
	if err != nil {
		return git.Change{}, err
	}
	change := git.Change{Put: map[string]string{}}
	owned, err := p.putFiles(&change, old, label)
	if err != nil {
		return git.Change{}, err
	}
	p.sortLeftovers(&change, old, label, owned)
	p.outcome.Past = p.fateOfPast(old, label)
	change.Orphan = p.outcome.Past == PastDropped

	notes := Files{p.target(ownedList): formatOwned(owned), p.target(labelFile): label.encode()}
	// The site does not need Jekyll, but on a branch that has other files, someone else's site might.
	if tip.Empty() {
		notes[".nojekyll"] = nil
	}
	for target, content := range notes {
		if err := p.putContent(&change, target, content); err != nil {
			return git.Change{}, err
		}
	}
	return change, nil
}

// labelAfter is the label that the branch will have. It refuses a site that could bring back what was forgotten.
func (p *publication) labelAfter(old Label) (Label, error) {
	label := p.label
	if !old.IsAbout(label.Repo, label.RepoID) {
		return label, nil
	}
	if old.hasForgottenMore(label) {
		return Label{}, fmt.Errorf("the site in %s may show what the published one has forgotten; "+
			"run `almanac store pull` and `almanac report`, or delete %s from the branch if its store is lost",
			p.dir, p.target(labelFile))
	}
	label.Withdrawn = collect.Distinct(slices.Concat(label.Withdrawn, old.Withdrawn))
	return label, nil
}

// putFiles adds the site's files to a change, and returns the set of them.
func (p *publication) putFiles(change *git.Change, old published, label Label) (owned map[string]bool, err error) {
	publishedPins, err := p.comparePins(old, label)
	if err != nil {
		return nil, err
	}
	owned = map[string]bool{}
	for _, name := range collect.SortedKeys(p.files) {
		// A pinned report may have been cited, so it stays as it was first published.
		if label.bans(name) || publishedPins[pinOf(name)] {
			continue
		}
		target := p.target(name)
		if !old.files[name] && old.tip.Blocks(target) {
			const remedy = "use --dir SUB or publish.dir for a folder of its own"
			return nil, fmt.Errorf("the branch has something at %s that almanac did not publish; %s", target, remedy)
		}
		owned[name] = true
		change.Put[target] = filepath.Join(p.dir, name)
	}
	return owned, nil
}

// comparePins returns the set of the site's pins that the branch has already, and notes those that differ there.
func (p *publication) comparePins(old published, label Label) (map[string]bool, error) {
	pins := map[string]bool{}
	for _, name := range collect.SortedKeys(p.files) {
		pin := pinOf(name)
		if name != PinPath(pin)+"index.html" || label.bans(name) || !old.files[name] || !old.tip.Has(p.target(name)) {
			continue
		}
		pins[pin] = true
		theirs, err := old.tip.ReadFile(p.target(name))
		if err != nil {
			return nil, err
		}
		ours, err := os.ReadFile(filepath.Join(p.dir, name))
		if err != nil {
			return nil, err
		}
		if !bytes.Equal(ours, theirs) {
			p.outcome.Conflicts = append(p.outcome.Conflicts, pin)
		}
	}
	return pins, nil
}

// sortLeftovers takes each published file that is not among owned, and either adds it to them or removes it.
func (p *publication) sortLeftovers(change *git.Change, old published, label Label, owned map[string]bool) {
	var unsearched []string
	for name := range old.files {
		if owned[name] {
			continue
		}
		if !label.keeps(name, old.label) || !old.tip.Has(p.target(name)) {
			change.Remove = append(change.Remove, p.target(name))
			continue
		}
		owned[name] = true
		if pin := pinOf(name); pin != "" && !p.files[name] && label.hasForgottenMore(old.label) {
			unsearched = append(unsearched, pin)
		}
	}
	p.outcome.Unsearched = collect.Distinct(unsearched)
}

// fateOfPast drops the branch's history if that may show what must go, and if it is nobody else's.
func (p *publication) fateOfPast(old published, label Label) PastCommits {
	switch {
	case old.tip.Empty() || !label.HasRemovedMore(old.label):
		return PastHarmless
	case p.sharesBranch(old):
		return PastShared
	case p.keepPast:
		return PastProtected
	}
	return PastDropped
}

// sharesBranch reports whether the branch has a file that is neither the site's nor a setting of Pages.
func (p *publication) sharesBranch(old published) bool {
	ours := map[string]bool{".nojekyll": true, "CNAME": true, p.target(ownedList): true}
	for name := range old.files {
		ours[p.target(name)] = true
	}
	return slices.ContainsFunc(old.tip.Names(), func(name string) bool { return !ours[name] })
}

// putContent adds a file that is not in the site on disk.
func (p *publication) putContent(change *git.Change, target string, content []byte) error {
	source := filepath.Join(p.scratch, path.Base(target))
	change.Put[target] = source
	return os.WriteFile(source, content, 0o644)
}
