package site

import (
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

// mostHistory is the bytes that a branch's earlier commits may hold, if it is almanac's alone. Each night changes most
// pages, so a busy repository's would grow by hundreds of megabytes a year. The tip has every pin and past night.
const mostHistory = 50_000_000

// pagesSettings are the files by which anyone sets up GitHub Pages.
var pagesSettings = []string{".nojekyll", "CNAME"}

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

// Publish pushes the site in dir to the folder sub of a branch, with the sites of its members if it is an
// organisation's. Other people's files stay, and so do pinned reports and past nights that a site lacks, unless its
// label rules them out.
func Publish(ctx context.Context, remote git.Remote, dir, branch, sub string) (Outcome, error) {
	top, err := readPlacement(dir, sub, "")
	if err != nil {
		return Outcome{}, err
	}
	p := &publication{top: top}
	for _, folder := range top.label.Members {
		member, err := readPlacement(dir, sub, folder)
		if err != nil {
			return Outcome{}, err
		}
		top.members = append(top.members, member)
	}
	p.scratch, err = os.MkdirTemp("", "almanac-publish-")
	if err != nil {
		return Outcome{}, err
	}
	defer func() { _ = os.RemoveAll(p.scratch) }() // a leftover temporary folder does no harm
	repo, err := git.Open(ctx, filepath.Join(p.scratch, "git"), remote)
	if err != nil {
		return Outcome{}, err
	}
	err = p.push(ctx, repo, branch)
	if err != nil && p.outcome.Past == PastDropped {
		p.keepPast = true // a ruleset may forbid a forced push, and a clean tip is still worth having
		err = p.push(ctx, repo, branch)
	}
	return p.outcome, err
}

// publication is a site on its way to a branch.
type publication struct {
	top      *placement
	scratch  string // a temporary folder, for the files that only the branch has
	keepPast bool

	outcome Outcome
}

// draft is a publication as it is laid over one tip of the branch.
type draft struct {
	tip    *git.Tree
	change git.Change
	// notes has the files to put that are not in the site on disk, by their paths in the branch.
	notes Files
	// ours has the paths of the tip's files that are almanac's, or a setting of Pages.
	ours map[string]bool
	// removesForGood is set if the tip shows something that must no longer be seen.
	removesForGood bool
	outcome        Outcome
}

func (p *publication) push(ctx context.Context, repo *git.Repo, branch string) (err error) {
	p.outcome.Changed, err = repo.Update(ctx, "refs/heads/"+branch, "Publish the CI report", p.changeTo)
	return err
}

// changeTo lays the site over the branch's tip.
func (p *publication) changeTo(tip *git.Tree) (git.Change, error) {
	p.outcome = Outcome{}
	d := &draft{
		tip:    tip,
		change: git.Change{Put: map[string]string{}},
		notes:  Files{},
		ours:   map[string]bool{},
	}
	for _, name := range pagesSettings {
		d.ours[name] = true
	}
	if err := p.removeFormerMembers(d); err != nil {
		return git.Change{}, err
	}
	for _, site := range append([]*placement{p.top}, p.top.members...) {
		if err := site.layOver(d); err != nil {
			return git.Change{}, err
		}
	}
	// The site does not need Jekyll, but on a branch that has other files, someone else's site might.
	if tip.Empty() {
		d.notes[".nojekyll"] = nil
	}
	for target, content := range d.notes {
		source := filepath.Join(p.scratch, Checksum([]byte(target)))
		d.change.Put[target] = source
		if err := os.WriteFile(source, content, 0o644); err != nil {
			return git.Change{}, err
		}
	}
	p.outcome = d.outcome
	p.outcome.Past = p.fateOfPast(d)
	d.change.Orphan = p.outcome.Past == PastDropped
	if !d.sharesBranch() {
		d.change.Trim = &git.Trim{Above: mostHistory, Harmless: pagesSettings}
	}
	return d.change, nil
}

// removeFormerMembers takes off the branch all of a repository that the organisation's site no longer has, pins too.
// It may have become private.
func (p *publication) removeFormerMembers(d *draft) error {
	old, err := d.readPublished(p.top.sub)
	if err != nil {
		return err
	}
	if old.label.Org != "" && p.top.label.Org == "" {
		return fmt.Errorf("the branch has the site of the organisation %s, which one repository's never replaces; "+
			"give --org, or use --dir SUB or publish.dir for a folder of its own", old.label.Org)
	}
	for _, folder := range old.label.Members {
		if slices.Contains(p.top.label.Members, folder) {
			continue
		}
		sub := p.top.target(folder)
		former, err := d.readPublished(sub)
		if err != nil {
			return err
		}
		for _, name := range append(collect.SortedKeys(former.files), ownedList) {
			d.change.Remove = append(d.change.Remove, path.Join(sub, name))
		}
		d.removesForGood = true
	}
	return nil
}

// published is the site that a branch has in one folder.
type published struct {
	files map[string]bool
	label Label
}

// readPublished also notes the site's files as almanac's.
func (d *draft) readPublished(sub string) (published, error) {
	list, err := d.tip.ReadFile(path.Join(sub, ownedList))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return published{}, err
	}
	label, err := labelFrom(d.tip.ReadFile(path.Join(sub, labelFile)))
	if err != nil {
		return published{}, fmt.Errorf("on the branch, %w", err)
	}
	files := parseOwned(list)
	d.ours[path.Join(sub, ownedList)] = true
	for name := range files {
		d.ours[path.Join(sub, name)] = true
	}
	return published{files: files, label: label}, nil
}

// fateOfPast drops the branch's history if that may show what must go, and if it is nobody else's.
func (p *publication) fateOfPast(d *draft) PastCommits {
	switch {
	case d.tip.Empty() || !d.removesForGood:
		return PastHarmless
	case d.sharesBranch():
		return PastShared
	case p.keepPast:
		return PastProtected
	}
	return PastDropped
}

// sharesBranch reports whether the branch has a file that is neither the site's nor a setting of Pages.
func (d *draft) sharesBranch() bool {
	return slices.ContainsFunc(d.tip.Names(), func(name string) bool { return !d.ours[name] })
}
