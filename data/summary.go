package data

import (
	"cmp"
	"fmt"
	"strings"

	"almanac/internal/collect"
	"almanac/internal/utc"
)

// This file keeps each repository's summary: a file that saves the reading of old days, and whose content the store
// does not know. It can be made again from the rows, so it is dropped at any doubt, and a merge keeps only one of two.

// summaryEntry describes a summary. The zero value means that there is none.
type summaryEntry struct {
	fileEntry `json:",inline"`
	// Revision counts how often it was replaced.
	Revision int `json:"revision"`
}

func (e summaryEntry) exists() bool {
	return e.Sum != ""
}

func (e summaryEntry) supersedes(other summaryEntry) bool {
	return cmp.Or(cmp.Compare(e.Revision, other.Revision), cmp.Compare(e.Sum, other.Sum)) > 0
}

func (m *manifest) summaryFile() file {
	return file{path: summaryPath(m.Key), fileEntry: m.Summary.fileEntry}
}

// Summary returns the repository's summary. It is nil if there is none, or if it cannot be read.
func (r *Repo) Summary() []byte {
	m := r.manifest()
	if !m.Summary.exists() {
		return nil
	}
	content, err := r.store.read(m.summaryFile())
	if err != nil {
		return nil
	}
	return content
}

// KeepSummary replaces a repository's summary. It goes whenever the store forgets any of the repository's rows.
func (w *Writer) KeepSummary(name string, content []byte) error {
	m := w.manifest(w.keyOf(name))
	entry := summaryEntry{fileEntry: entryOf(content), Revision: m.Summary.Revision + 1}
	if entry.fileEntry == m.Summary.fileEntry && !w.isDamaged(summaryPath(m.Key)) {
		return nil
	}
	return w.transact(func(tx *transaction) error {
		tx.setSummary(m.Key, entry, content)
		return nil
	})
}

func (tx *transaction) setSummary(key string, entry summaryEntry, content []byte) {
	draft := tx.draft(key)
	draft.Summary = entry
	tx.stage(draft.summaryFile(), content)
}

func (tx *transaction) dropSummary(key string) {
	if draft := tx.draft(key); draft.Summary.exists() {
		draft.Summary = summaryEntry{}
		tx.remove(summaryPath(key))
	}
}

// mergeSummary takes their summary if it is the later one, and cannot speak of anything that we have forgotten.
func (m *repoMerge) mergeSummary() error {
	theirs := m.theirs.Summary
	if m.forgotMore || !theirs.supersedes(m.ours.manifest().Summary) {
		return nil
	}
	content, err := m.read(m.theirs.summaryFile(), summaryPath(m.into))
	if content != nil {
		m.tx.setSummary(m.into, theirs, content)
	}
	return err
}

// Fingerprint changes whenever Load or ScanResults may give other rows for the days that touch a span, pull requests
// aside. It reads no file, and does not depend on which days are away.
func (r *Repo) Fingerprint(span utc.Span) string {
	m := r.manifest()
	var text strings.Builder
	fmt.Fprintln(&text, m.State.Name, m.FormerNames)
	for _, day := range r.Days(utc.Spans{span}) {
		tables := m.wholeDay(day.Date()).withoutPulls()
		for _, table := range collect.SortedKeys(tables) {
			fmt.Fprintln(&text, day.Date(), table, tables[table], m.hadLossOn(day))
		}
	}
	return checksum([]byte(text.String()))
}
