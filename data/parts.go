package data

import (
	"fmt"
	"slices"

	"almanac/internal/collect"
	"almanac/internal/utc"
)

const (
	// At fullPart rows or fullPartBytes, a file of artifact contents is left as it is, and the next one begun.
	// A late re-run then does not rewrite a large day.
	fullPart      = 200_000
	fullPartBytes = 8 << 20
	// maxPartBytes is the size past which a file is split, and maxOpaqueBytes that past which a write-once file is
	// refused. GitHub takes no file over 100 MiB.
	maxPartBytes   = 48 << 20
	maxOpaqueBytes = 96 << 20
)

// partition is one table's files for one day, as a transaction changes them. Nothing is staged before stage.
type partition struct {
	tx    *transaction
	repo  *Repo
	table string
	date  string
	parts []draftPart
}

// draftPart is a part and, unless it is committed, its content.
type draftPart struct {
	part
	content []byte
}

func (tx *transaction) partition(repo *Repo, table string, day utc.Time) *partition {
	p := &partition{tx: tx, repo: repo, table: table, date: day.Date()}
	p.parts = collect.Map(p.committed(), func(committed part) draftPart { return draftPart{part: committed} })
	return p
}

func (p *partition) committed() []part {
	return p.repo.manifest().Days[p.date][p.table]
}

func (p *partition) fileOf(one part) file {
	return p.repo.manifest().partFile(p.date, p.table, one)
}

// rewrite replaces the parts from index start up to end with what change makes of their rows.
// change reports whether it changed anything.
func (p *partition) rewrite(start, end int, change func(*Rows) bool) error {
	t := tableNamed(p.table)
	rows := &Rows{}
	for _, one := range p.parts[start:end] {
		var err error
		if one.content != nil {
			err = t.decode(one.content, rows)
		} else {
			err = p.repo.store.decode(t, p.fileOf(one.part), rows)
		}
		if err != nil {
			return err
		}
	}
	if !change(rows) {
		return nil
	}
	pieces, err := encodeWithin(t, rows, p.tx.writer.maxPartBytes)
	if err != nil {
		return fmt.Errorf("encode %s of %s: %w", p.table, p.date, err)
	}
	p.parts = slices.Delete(p.parts, start, end)
	for i, piece := range pieces {
		piece.Number = p.freeNumber()
		p.parts = slices.Insert(p.parts, start+i, piece)
	}
	return nil
}

// rewriteEach is rewrite for one part at a time.
func (p *partition) rewriteEach(change func(*Rows) bool) error {
	for i := len(p.parts) - 1; i >= 0; i-- {
		if err := p.rewrite(i, i+1, change); err != nil {
			return err
		}
	}
	return nil
}

func (p *partition) freeNumber() int {
	number := 0
	for slices.ContainsFunc(p.parts, func(one draftPart) bool { return one.Number == number }) {
		number++
	}
	return number
}

// encodeWithin makes files of t's part of rows, in order. None passes limit bytes, unless a single row does.
func encodeWithin(t Table, rows *Rows, limit int64) ([]draftPart, error) {
	count := t.count(rows)
	if count == 0 {
		return nil, nil
	}
	content, err := t.encode(rows)
	if err != nil {
		return nil, err
	}
	if int64(len(content)) <= limit || count == 1 {
		return []draftPart{{part: part{fileEntry: entryOf(content), Rows: count}, content: content}}, nil
	}
	var pieces []draftPart
	for _, half := range t.halve(rows) {
		more, err := encodeWithin(t, half, limit)
		if err != nil {
			return nil, err
		}
		pieces = append(pieces, more...)
	}
	return pieces, nil
}

// add puts in the table's part of added. In a keyed table, rows with one key are merged in the given way.
func (p *partition) add(added *Rows, way mergeWay) error {
	t := tableNamed(p.table)
	if t.count(added) == 0 {
		return nil
	}
	start := len(p.parts)
	if t.keyed() {
		start = 0
	} else if start > 0 && p.parts[start-1].Rows < fullPart && p.parts[start-1].Size < fullPartBytes {
		start--
	}
	return p.rewrite(start, len(p.parts), func(rows *Rows) bool {
		t.absorb(rows, added, way)
		return true
	})
}

// remove drops the rows whose owner is unwanted, and returns how many there were.
func (p *partition) remove(unwanted func(owner) bool) (removed int, err error) {
	err = p.rewriteEach(func(rows *Rows) bool {
		n := rows.remove(unwanted)
		removed += n
		return n > 0
	})
	return removed, err
}

// stage lists the parts in the next manifest, stages the new ones, and has those that are gone deleted.
func (p *partition) stage() {
	before := p.committed()
	after := collect.Map(p.parts, func(one draftPart) part { return one.part })
	for _, one := range p.parts {
		f := p.fileOf(one.part)
		if one.content != nil && (!slices.Contains(before, one.part) || p.repo.store.isDamaged(f.path)) {
			p.tx.stage(f, one.content)
		}
	}
	for _, one := range before {
		if !slices.Contains(after, one) {
			p.tx.remove(p.fileOf(one).path)
		}
	}
	draft := p.tx.draft(p.repo.key)
	p.tx.mu.Lock()
	defer p.tx.mu.Unlock()
	draft.setParts(p.date, p.table, after)
}
