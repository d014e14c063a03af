package site

import (
	"slices"

	"almanac/internal/collect"
	"almanac/internal/config"
)

// An organisation's site can take the place of one repository's on a branch. That repository's pins and past nights
// then stay at the top, as they may have been cited, and must go whenever those in its own folder do.

// Predecessor is the repository whose site an organisation's has replaced.
type Predecessor struct {
	Repo string `json:"repo"`
	ID   int64  `json:"id,omitzero"`
}

// inherit gives the label of an organisation's site what its predecessor has forgotten, withdrawn or withheld. old is
// what the branch has at the top. mayStay is false if the organisation's site no longer shows that repository at all.
func (l Label) inherit(old published, members []Label) (merged Label, mayStay bool) {
	isInherited := func(file string) bool { return l.keeps(file, l) }
	if l.Org == "" || !slices.ContainsFunc(collect.SortedKeys(old.files), isInherited) {
		return l, true
	}
	former := old.label.Predecessor
	if old.label.Repo != "" {
		former = Predecessor{Repo: old.label.Repo, ID: old.label.RepoID}
	}
	heirs := members // a site with no label may have been that of any of them
	if former.Repo != "" {
		heirs = collect.Filter(members, func(member Label) bool { return member.IsAbout(former.Repo, former.ID) })
	}
	if len(heirs) == 0 && config.IsOwnedBy(former.Repo, l.Org) {
		return l, false
	}
	l.Predecessor = former
	for _, heir := range heirs {
		l.Forgettings = collect.Distinct(slices.Concat(l.Forgettings, heir.Forgettings))
		l.Withdrawn = collect.Distinct(slices.Concat(l.Withdrawn, heir.Withdrawn))
		l.Withheld = collect.Distinct(slices.Concat(l.Withheld, heir.Withheld))
	}
	return l, true
}
