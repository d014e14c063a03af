package data

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"almanac/internal/collect"
	"almanac/internal/utc"
)

// This file deals with damage. A reader leaves out the day of a damaged file. A writer mends it: it gives up that one
// file, keeps every other row, and marks what must be fetched again. The day counts as lost until a merge or a harvest
// has brought back as many rows.

// DamageError names a file of the store that is not as it was committed.
type DamageError struct {
	Path    string
	Problem string
}

func (e *DamageError) Error() string {
	return fmt.Sprintf("store file %s is damaged: %s", e.Path, e.Problem)
}

func isDamage(err error) bool {
	_, ok := errors.AsType[*DamageError](err)
	return ok
}

func (s *Store) noteDamage(path, problem string) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.damaged[path] = &DamageError{Path: path, Problem: problem}
	return s.damaged[path]
}

func (s *Store) clearDamage(paths []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, path := range paths {
		delete(s.damaged, path)
	}
}

func (s *Store) isDamaged(path string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.damaged[path] != nil
}

// Damage lists the damaged files that have been met, and not mended, in order.
func (s *Store) Damage() []*DamageError {
	s.mu.Lock()
	defer s.mu.Unlock()
	return collect.Map(collect.SortedKeys(s.damaged), func(path string) *DamageError { return s.damaged[path] })
}

// damagedDays lists the days with a file that was found damaged.
func (r *Repo) damagedDays() []utc.Time {
	var days []utc.Time
	for _, damage := range r.store.Damage() {
		if place, ok := parsePartPath(damage.Path); ok && place.key == r.key {
			days = append(days, midnightOf(place.date))
		}
	}
	return days
}

func (r *Repo) hasDamageOn(day utc.Time) bool {
	return slices.Contains(r.damagedDays(), day)
}

func (r *Repo) lostDays() utc.Spans {
	lost := utc.Spans(nil).With(collect.Map(r.damagedDays(), utc.WholeDay)...)
	for _, l := range r.manifest().Losses {
		if !l.Mended {
			lost = lost.With(utc.WholeDay(midnightOf(l.Date)))
		}
	}
	return lost
}

// loss records a file that was given up. It stays after it is mended, as the day may still have orphans.
type loss struct {
	Date  string `json:"day"`
	Table string `json:"table"`
	Sum   string `json:"xxh64"`
	// Rows is how many the table had on that day. Mended is set once it has had as many again.
	Rows   int  `json:"rows"`
	Mended bool `json:"mended,omitzero"`
}

func (l loss) compare(other loss) int {
	return cmp.Or(cmp.Compare(l.Date, other.Date), cmp.Compare(l.Table, other.Table), cmp.Compare(l.Sum, other.Sum))
}

// addLosses takes in the losses of another copy.
func (m *manifest) addLosses(losses []loss) {
	for _, l := range losses {
		if at, known := slices.BinarySearchFunc(m.Losses, l, loss.compare); known {
			m.Losses[at].Mended = m.Losses[at].Mended || l.Mended
			m.Losses[at].Rows = max(m.Losses[at].Rows, l.Rows)
		} else {
			m.Losses = slices.Insert(m.Losses, at, l)
		}
	}
}

// renewLosses adds losses that have just happened. The same file may have been lost and mended before.
func (m *manifest) renewLosses(losses []loss) {
	m.Losses = slices.DeleteFunc(m.Losses, func(old loss) bool {
		return slices.ContainsFunc(losses, func(l loss) bool { return l.compare(old) == 0 })
	})
	m.addLosses(losses)
}

func (m *manifest) noteMended() {
	for i, l := range m.Losses {
		if rowsIn(m.wholeDay(l.Date)[l.Table]) >= l.Rows {
			m.Losses[i].Mended = true
		}
	}
}

func (m *manifest) hadLossOn(day utc.Time) bool {
	return slices.ContainsFunc(m.Losses, func(l loss) bool { return l.Date == day.Date() })
}

func lostTable(losses []loss, t Table) bool {
	return slices.ContainsFunc(losses, func(l loss) bool { return l.Table == t.Name() })
}

// reopen makes the next harvest look again at the days of some losses.
func (s *State) reopen(losses []loss) {
	for _, l := range losses {
		s.listAgain(midnightOf(l.Date))
		if l.Table == PullTable.Name() {
			s.PullsListed = nil
		}
	}
}

// incompleteReading is the Parser of an artifact that has lost some of its rows. Any other reading replaces it.
const incompleteReading = -1

// reopen clears, in one day's rows, each mark that says that what was lost has been fetched.
// If results were lost, the rows must hold those that are left.
func (r *Rows) reopen(losses []loss) {
	if lostTable(losses, JobTable) || lostTable(losses, StepTable) {
		for i := range r.Attempts {
			r.Attempts[i].JobsListed = false
		}
	}
	if lostTable(losses, ArtifactTable) {
		for i := range r.Runs {
			r.Runs[i].ArtifactsListed = 0
		}
	}
	if lostTable(losses, AnnotationTable) {
		for i := range r.Jobs {
			if r.Jobs[i].Annotations == AnnotationsRead {
				r.Jobs[i].Annotations = AnnotationsPending
			}
		}
	}
	if !slices.ContainsFunc(allTables, func(t Table) bool { return !t.keyed() && lostTable(losses, t) }) {
		return
	}
	lostResults := lostTable(losses, resultTable{})
	for i := range r.Artifacts {
		a := &r.Artifacts[i]
		if a.State != Read {
			continue
		}
		a.Parser = incompleteReading
		if lostResults && r.Results.countOf(a.ID) < a.Executions()+int(a.Skipped) {
			*a = a.unread()
		}
	}
}

func (s *ResultSet) countOf(artifact int64) int {
	if report := s.reports[artifact]; report != nil {
		return len(report.rows)
	}
	return 0
}

// unread is the artifact as it was listed.
func (a *Artifact) unread() Artifact {
	return Artifact{
		RunID:   a.RunID,
		ID:      a.ID,
		Name:    a.Name,
		Created: a.Created,
		Expires: a.Expires,
		Size:    a.Size,
		State:   Listed,
	}
}

// wholeOwners returns a test for the rows of a day that lost a file, which are not orphans. A run needs its row and an
// attempt, and contents also need their artifact to be read. Orphans stay in the files, for a merge to find their kin.
func (r *Repo) wholeOwners(day utc.Time) (runs, artifacts map[int64]bool, err error) {
	index, err := r.loadAsStored(day, RunTable, AttemptTable, ArtifactTable)
	if err != nil {
		return nil, nil, err
	}
	attempts := GroupBy(index.Attempts, func(a *Attempt) int64 { return a.RunID })
	runs = map[int64]bool{}
	for _, run := range index.Runs {
		runs[run.ID] = len(attempts[run.ID]) > 0
	}
	artifacts = map[int64]bool{}
	for _, artifact := range index.Artifacts {
		artifacts[artifact.ID] = runs[artifact.RunID] && artifact.State == Read
	}
	return runs, artifacts, nil
}

func (r *Repo) hideOrphans(day utc.Time, rows *Rows) error {
	if !r.manifest().hadLossOn(day) {
		return nil
	}
	runs, artifacts, err := r.wholeOwners(day)
	if err != nil {
		return err
	}
	for _, t := range allTables {
		if t.keyed() && t != PullTable && t != ImportedTable {
			t.remove(rows, func(o owner) bool { return !runs[o.run] })
		}
	}
	rows.removeContents(func(o owner) bool { return !artifacts[o.artifact] })
	return nil
}

// withoutOrphans narrows a query to the artifacts of a day that are whole.
func (r *Repo) withoutOrphans(day utc.Time, q ResultQuery) (ResultQuery, error) {
	if !r.manifest().hadLossOn(day) {
		return q, nil
	}
	_, artifacts, err := r.wholeOwners(day)
	narrowed := q
	narrowed.Artifacts = func(id int64) bool { return artifacts[id] && q.wantsArtifact(id) }
	return narrowed, err
}

// Mend looks for damaged files as check.go says, gives up those and any that were met before, and returns them. What
// was left of each is kept in the work folder. It also splits any file that is too large to push, as format 1 could
// make.
func (w *Writer) Mend() ([]*DamageError, error) {
	plan := w.planCheck()
	if err := w.findDamage(slices.Concat(plan.changed, plan.inTurn)); err != nil {
		return nil, err
	}
	if len(w.damageHere()) > 0 { // giving up one file reads its neighbours, and damage seldom comes alone
		if err := w.findDamage(w.allFiles()); err != nil {
			return nil, err
		}
	}
	found := w.damageHere()
	if len(found) > 0 {
		if err := w.transact(func(tx *transaction) error { return tx.giveUp(found) }); err != nil {
			return nil, err
		}
	}
	w.noteCheck(plan)
	return found, w.splitLargeParts()
}

func (tx *transaction) giveUp(found []*DamageError) error {
	w := tx.writer
	for _, damage := range found {
		if err := w.keepRemains(damage.Path); err != nil {
			return writeError(err)
		}
		if key := manifestKey(damage.Path); w.manifests[key] != nil {
			w.unsaved[key] = true
			tx.draft(key)
		}
	}
	for key, m := range w.manifests {
		for name := range m.Opaque {
			if path := opaquePath(key, name); w.isDamaged(path) && !m.Opaque[name].Withdrawn {
				delete(tx.draft(key).Opaque, name)
				tx.remove(path)
			}
		}
		if w.isDamaged(summaryPath(key)) {
			tx.dropSummary(key)
		}
		repo := w.repoAt(key)
		for _, day := range collect.Distinct(repo.damagedDays()) {
			if err := tx.giveUpParts(repo, day); err != nil {
				return err
			}
		}
	}
	return nil
}

func (w *Writer) keepRemains(path string) error {
	remains, _ := w.files.ReadFile(path) // there may be none
	if len(remains) == 0 {
		return nil
	}
	kept := w.path(damagedFolder + "/" + path)
	if err := os.MkdirAll(filepath.Dir(kept), 0o755); err != nil {
		return err
	}
	return os.WriteFile(kept, remains, 0o644)
}

// giveUpParts drops a day's damaged files, and marks in its other files what must be fetched again.
func (tx *transaction) giveUpParts(repo *Repo, day utc.Time) error {
	var losses []loss
	var partitions []*partition
	var results ResultSet
	for table, parts := range repo.manifest().Days[day.Date()] {
		p := tx.partition(repo, table, day)
		p.parts = slices.DeleteFunc(p.parts, func(one draftPart) bool {
			if !repo.store.isDamaged(p.fileOf(one.part).path) {
				return false
			}
			losses = append(losses, loss{Date: day.Date(), Table: table, Sum: one.Sum, Rows: rowsIn(parts)})
			return true
		})
		partitions = append(partitions, p)
		if table == (resultTable{}).Name() && len(p.parts) < len(parts) {
			err := p.rewrite(0, len(p.parts), func(rows *Rows) bool {
				results = rows.Results
				return false
			})
			if err != nil {
				return err
			}
		}
	}
	for _, p := range partitions {
		if slices.Contains([]Table{RunTable, AttemptTable, JobTable, ArtifactTable}, tableNamed(p.table)) {
			err := p.rewriteEach(func(rows *Rows) bool {
				rows.Results = results
				rows.reopen(losses)
				return true
			})
			if err != nil {
				return err
			}
		}
		p.stage()
	}
	draft := tx.draft(repo.key)
	draft.renewLosses(losses)
	draft.State.reopen(losses)
	return nil
}

func (w *Writer) splitLargeParts() error {
	for _, f := range w.contentFiles() {
		if f.Size <= w.maxPartBytes {
			continue
		}
		place, isPart := parsePartPath(f.path)
		if !isPart || tableNamed(place.table) == nil {
			continue
		}
		err := w.transact(func(tx *transaction) error {
			p := tx.partition(w.repoAt(place.key), place.table, midnightOf(place.date))
			at := slices.IndexFunc(p.parts, func(one draftPart) bool { return one.Number == place.number })
			if err := p.rewrite(at, at+1, func(*Rows) bool { return true }); err != nil {
				return err
			}
			p.stage()
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}
