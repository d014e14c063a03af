package data

import (
	"cmp"
	"slices"

	"almanac/internal/collect"
	"almanac/internal/utc"
)

// Exchange says how to take in another store.
type Exchange struct {
	// Published is set if links may point at the other store's write-once files.
	Published bool
	// Days, unless it is nil, limits the days that are taken from a remote, and the others are then away. Those that we
	// have here are taken all the same, and all are if we have renamed the repository or forgotten more of it.
	Days utc.Spans
	// Outlines holds more days, of which the tables that say what ran are borrowed at once.
	Outlines utc.Spans
	// Repos, unless it is nil, chooses the repositories that are taken. Those that we have are taken all the same.
	Repos func(State) bool
	// Spares gives older versions of the other store. It is called only for a damaged file, and may be nil.
	Spares func() ([]Files, error)
}

// Merge adds all that other holds, and forgets what that has forgotten. Each repository is a commit of its own.
// The rows that result do not depend on the order of merges. A damaged file of other's costs only its own rows.
//
// If the two have different write-once files of one name, both are kept, and one gets a suffix. That is theirs, unless
// otherIsPublished: links may then point at theirs, so ours gives way. The error is then a *ConflictError.
func (w *Writer) Merge(other *Store, otherIsPublished bool) error {
	merged, err := w.TakeIn(other, Exchange{Published: otherIsPublished})
	if err != nil {
		return err
	}
	return merged.Conflicts()
}

// Merged is what a merge did, as a push needs to know it.
type Merged struct {
	other     *Store
	repos     []mergedRepo
	conflicts []Conflict
	// passedOver holds the repositories that were not chosen.
	passedOver []*manifest
}

// mergedRepo is one of the other store's repositories.
type mergedRepo struct {
	theirs *manifest
	// removedOurs is set if we learnt that something of ours was to be removed.
	removedOurs bool
	conflicts   []Conflict
}

// Conflicts is a *ConflictError, or nil if there were none.
func (m *Merged) Conflicts() error {
	if len(m.conflicts) == 0 {
		return nil
	}
	return &ConflictError{Conflicts: m.conflicts}
}

// RemovedOurs reports whether the other store had forgotten, replaced or withdrawn something that we had not.
func (m *Merged) RemovedOurs() bool {
	return slices.ContainsFunc(m.repos, func(repo mergedRepo) bool { return repo.removedOurs })
}

// TakeIn is Merge, with more to choose.
func (w *Writer) TakeIn(other *Store, how Exchange) (*Merged, error) {
	choice, err := w.chooseDays(other, how.Days)
	if err != nil {
		return nil, err
	}
	merged := &Merged{other: other}
	var keys []string
	var likely []file
	for _, key := range collect.SortedKeys(other.manifests) {
		if theirs := other.manifests[key]; w.takes(theirs, how) {
			keys = append(keys, key)
			likely = append(likely, choice.filesToRead(w.manifest(key), theirs)...)
		} else {
			merged.passedOver = append(merged.passedOver, theirs)
		}
	}
	if err := prefetch(other.files, pathsOf(likely)); err != nil {
		return nil, err
	}
	w.clearDamageAway()
	for _, key := range keys {
		into, err := w.makePlaceFor(other.manifests[key])
		if err != nil {
			return nil, err
		}
		from := incoming{Exchange: how, dayChoice: choice, repo: other.repoAt(key), into: into}
		from.name = cmp.Or(w.manifest(into).State.Name, from.repo.Name)
		if from.name != "" && repoKey(from.name) != into {
			from.name = into
		}
		repo, err := w.absorb(from)
		if err != nil {
			return nil, err
		}
		merged.repos = append(merged.repos, repo)
		merged.conflicts = append(merged.conflicts, repo.conflicts...)
	}
	if err := w.settleLoans(); err != nil {
		return nil, err
	}
	return merged, w.borrowOutlines(other, how.Outlines)
}

// takes reports whether one of another store's repositories is to be taken in.
func (w *Writer) takes(theirs *manifest, how Exchange) bool {
	if how.Repos == nil || theirs.State.Name == "" || how.Repos(theirs.State) {
		return true
	}
	return w.manifests[theirs.Key] != nil || len(w.sameAs(theirs)) > 0
}

// incoming is a repository's history on its way into one of our manifests.
type incoming struct {
	Exchange
	dayChoice
	repo *Repo
	into string // our key
	name string // our name
	// isOwn is set if it lies in our own store, under a former name, and is to go from there.
	isOwn bool
}

func (w *Writer) absorb(from incoming) (mergedRepo, error) {
	theirs := from.repo.manifest()
	result := mergedRepo{theirs: theirs}
	if before := w.manifests[from.into]; before != nil {
		result.removedOurs = theirs.hasRemovedMore(before)
		if theirs.State.forgetsMoreThan(&before.State) {
			if _, err := w.forget(from.into, &theirs.State); err != nil {
				return result, err
			}
		}
	}
	ours := w.repoAt(from.into)
	forgotMore := ours.forgetsMoreThan(&theirs.State)
	if from.days != nil && (forgotMore || theirs.Key != from.into) {
		from.dayChoice = dayChoice{}
		if err := prefetch(from.repo.store.files, pathsOf(from.filesToRead(ours.manifest(), theirs))); err != nil {
			return result, err
		}
	}
	err := w.transact(func(tx *transaction) (err error) {
		m := repoMerge{incoming: from, tx: tx, ours: ours, theirs: theirs, forgotMore: forgotMore}
		if err := m.mergeRows(); err != nil {
			return err
		}
		if err := m.mergeSummary(); err != nil {
			return err
		}
		if result.conflicts, err = m.mergeOpaque(); err != nil {
			return err
		}
		if from.isOwn {
			tx.dropRepo(theirs.Key)
		}
		return nil
	})
	if err == nil && forgotMore && len(theirs.State.Issues) > 0 {
		_, err = w.forget(from.into, &State{}) // their state may name tests that we have forgotten
	}
	return result, err
}

// repoMerge is the merge of one repository, within a transaction.
type repoMerge struct {
	incoming
	tx     *transaction
	ours   *Repo
	theirs *manifest
	// forgotMore is set if their files may hold rows that we have forgotten.
	forgotMore bool
	// ourState and theirState are what each side can still vouch for.
	ourState   State
	theirState State
}

// mergeRows merges the days and the state.
func (m *repoMerge) mergeRows() error {
	draft := m.tx.draft(m.into)
	before := m.ours.manifest()
	m.theirState = m.theirs.State
	if m.forgotMore {
		m.theirState.Notified = m.theirState.Notified.withoutTexts()
	}
	draft.addLosses(m.theirs.Losses)
	m.ours.forgetAlso(&m.theirState)
	m.ourState = m.ours.State
	for _, day := range m.theirs.allDays() {
		losses, err := m.mergeDayOrLeaveIt(day)
		if err != nil {
			return err
		}
		draft.addLosses(losses)
		m.theirState.reopen(losses)
	}
	m.dropEmptiedDays()
	// A day is finished only if it is as it was in the store that finished it.
	for _, day := range draft.allDays() {
		parts := draft.wholeDay(day.Date())
		if !parts.equal(before.wholeDay(day.Date())) {
			m.ourState.Finished = without(m.ourState.Finished, day)
		}
		if !parts.equal(m.theirs.wholeDay(day.Date())) {
			m.theirState.Finished = without(m.theirState.Finished, day)
		}
	}
	draft.State = united(m.ourState, m.theirState)
	if repoKey(draft.State.Name) != m.into {
		draft.State.Name = m.name
	}
	names := collect.Distinct(slices.Concat(before.FormerNames, m.theirs.FormerNames, []string{m.theirs.Key}))
	draft.FormerNames = slices.DeleteFunc(names, func(name string) bool { return name == m.into })
	return nil
}

// read returns one of their files, from another copy if theirs is damaged. ourPath is where we would have it.
// It returns nil if no copy is whole.
func (m *repoMerge) read(f file, ourPath string) ([]byte, error) {
	if content, err := m.ours.store.files.ReadFile(ourPath); err == nil && f.describes(content) {
		return content, nil
	}
	content, err := m.repo.store.read(f)
	if !isDamage(err) {
		return content, err
	}
	if m.Spares == nil {
		return nil, nil
	}
	spares, err := m.Spares()
	if err != nil {
		return nil, err
	}
	return findIn(spares, f.fileEntry, []string{f.path})
}

// hasRemovedMore reports whether other still holds something that m has forgotten, replaced or withdrawn.
func (m *manifest) hasRemovedMore(other *manifest) bool {
	for name, held := range other.Opaque {
		if entry, found := m.Opaque[name]; found && entry.origin() == held.origin() && entry.supersedes(held) {
			return true
		}
	}
	return m.State.forgetsMoreThan(&other.State)
}
