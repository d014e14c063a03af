package site

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"

	"almanac/internal/collect"
)

// placement is one labelled site on disk, and its place in a branch.
type placement struct {
	dir   string
	files map[string]bool // the files in dir
	label Label
	sub   string // its folder in the branch; empty for the root
	// folder is its MemberPath, or "" for the site at the top.
	folder string
	// members has the sites within it.
	members []*placement
}

// readPlacement reads the site in one folder of the site in dir, which is to go to sub.
func readPlacement(dir, sub, folder string) (*placement, error) {
	dir = filepath.Join(dir, folder)
	list, err := os.ReadFile(filepath.Join(dir, ownedList))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("there is no site in %s; run `almanac report` first", dir)
	}
	if err != nil {
		return nil, err
	}
	label, err := ReadLabel(dir)
	return &placement{dir: dir, files: parseOwned(list), label: label, sub: path.Join(sub, folder), folder: folder}, err
}

// target is the path in the branch of a file of the site.
func (p *placement) target(name string) string {
	return path.Join(p.sub, name)
}

// hasAnywhere reports whether the site, or one within it, has a file.
func (p *placement) hasAnywhere(name string) bool {
	return p.files[name] || slices.ContainsFunc(p.members, func(member *placement) bool { return member.files[name] })
}

// layOver adds to a draft all that makes the branch hold this site.
func (p *placement) layOver(d *draft) error {
	old, err := d.readPublished(p.sub)
	if err != nil {
		return err
	}
	label, err := p.labelAfter(old.label)
	if err != nil {
		return err
	}
	members := collect.Map(p.members, func(member *placement) Label { return member.label })
	label, leftoversMayStay := label.inherit(old, members)
	owned, err := p.putFiles(d, old, label)
	if err != nil {
		return err
	}
	p.sortLeftovers(d, old, label, owned, leftoversMayStay)
	if label.HasRemovedMore(old.label) || !leftoversMayStay {
		d.removesForGood = true
	}
	d.notes[p.target(ownedList)] = formatOwned(owned)
	d.notes[p.target(labelFile)] = label.encode()
	return nil
}

// labelAfter is the label that the branch will have. It refuses a site that could bring back what was forgotten.
func (p *placement) labelAfter(old Label) (Label, error) {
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
func (p *placement) putFiles(d *draft, old published, label Label) (owned map[string]bool, err error) {
	publishedPins, err := p.comparePins(d, old, label)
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
		if !old.files[name] && d.tip.Blocks(target) {
			const remedy = "use --dir SUB or publish.dir for a folder of its own"
			return nil, fmt.Errorf("the branch has something at %s that almanac did not publish; %s", target, remedy)
		}
		owned[name] = true
		d.change.Put[target] = filepath.Join(p.dir, name)
	}
	return owned, nil
}

// comparePins returns the set of the site's pins that the branch has already, and notes those that differ there.
func (p *placement) comparePins(d *draft, old published, label Label) (map[string]bool, error) {
	pins := map[string]bool{}
	for _, name := range collect.SortedKeys(p.files) {
		pin := pinOf(name)
		if name != PinPath(pin)+"index.html" || label.bans(name) || !old.files[name] || !d.tip.Has(p.target(name)) {
			continue
		}
		pins[pin] = true
		theirs, err := d.tip.ReadFile(p.target(name))
		if err != nil {
			return nil, err
		}
		ours, err := os.ReadFile(filepath.Join(p.dir, name))
		if err != nil {
			return nil, err
		}
		if !bytes.Equal(ours, theirs) {
			d.outcome.Conflicts = append(d.outcome.Conflicts, p.folder+pin)
		}
	}
	return pins, nil
}

// sortLeftovers takes each published file that is not among owned, and either adds it to them or removes it.
func (p *placement) sortLeftovers(d *draft, old published, label Label, owned map[string]bool, mayStay bool) {
	var unsearched []string
	for name := range old.files {
		if owned[name] {
			continue
		}
		if !mayStay || !label.keeps(name, old.label) || !d.tip.Has(p.target(name)) {
			d.change.Remove = append(d.change.Remove, p.target(name))
			continue
		}
		owned[name] = true
		if pin := pinOf(name); pin != "" && !p.hasAnywhere(name) && label.hasForgottenMore(old.label) {
			unsearched = append(unsearched, p.folder+pin)
		}
	}
	d.outcome.Unsearched = append(d.outcome.Unsearched, collect.Distinct(unsearched)...)
}
