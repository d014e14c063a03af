package data

import (
	"cmp"
	"os"
	"slices"
	"time"

	"github.com/go-json-experiment/json"

	"almanac/internal/collect"
)

// This file chooses the files that a writer reads to look for damage, so that the reading does not grow with the store.
// Damage that it passes over cannot spread: every file is checked when it is read, and before it is sent.

const (
	// Each check reads so many bytes, or so many files, of those that seem unchanged. The next goes on from there.
	turnBytes = 16 << 20
	turnFiles = 1000
	// clockGrain is how coarse a file system's times may be.
	clockGrain = 2 * time.Second
)

// checkNote is what one check leaves for the next. Without it, the next one reads every file.
type checkNote struct {
	Began time.Time `json:"began"`
	// Next is the path at which the next turn begins.
	Next string `json:"next"`
}

// checkPlan is the files that one check reads.
type checkPlan struct {
	// changed holds those whose size or time says that they may not be as the last check found them.
	changed []file
	// inTurn holds those whose turn it is.
	inTurn []file
	note   checkNote
}

func (w *Writer) planCheck() checkPlan {
	plan := checkPlan{note: checkNote{Began: time.Now()}}
	last := w.lastCheck()
	files := w.allFiles()
	slices.SortFunc(files, func(a, b file) int { return cmp.Compare(a.path, b.path) })
	start, _ := slices.BinarySearchFunc(files, last.Next, func(f file, path string) int {
		return cmp.Compare(f.path, path)
	})
	rest := slices.Concat(files[start:], files[:start])
	var bytes int64
	for len(rest) > 0 && bytes < w.turnBytes && len(plan.inTurn) < turnFiles {
		bytes += rest[0].Size
		plan.inTurn = append(plan.inTurn, rest[0])
		rest = rest[1:]
	}
	if len(rest) > 0 {
		plan.note.Next = rest[0].path
	}
	trustedBefore := last.Began.Add(-clockGrain)
	plan.changed = collect.Filter(rest, func(f file) bool {
		info, err := os.Stat(w.path(f.path))
		return err != nil || info.Size() != f.Size || !info.ModTime().Before(trustedBefore)
	})
	return plan
}

// lastCheck is the zero note if there is none that can be believed.
func (w *Writer) lastCheck() checkNote {
	var note checkNote
	text, err := w.files.ReadFile(checkNotePath)
	if err != nil || json.Unmarshal(text, &note) != nil || note.Began.After(time.Now()) {
		return checkNote{}
	}
	return note
}

// noteCheck records a check whose findings have been dealt with.
func (w *Writer) noteCheck(plan checkPlan) {
	w.checkedInTurn = pathsOf(plan.inTurn)
	if text, err := json.Marshal(plan.note); err == nil {
		_ = os.WriteFile(w.path(checkNotePath), text, 0o644) // without it, the next check only reads more
	}
}

// doubtLastCheck has the next writer read every file, if damage was met that is not mended.
func (s *Store) doubtLastCheck() {
	dir, isOnDisk := s.files.(folder)
	if isOnDisk && len(s.damageHere()) > 0 {
		_ = os.Remove(dir.path(checkNotePath)) // a store that cannot be written to has no next writer
	}
}

// damageHere is Damage without the files that are away.
func (s *Store) damageHere() []*DamageError {
	return slices.DeleteFunc(s.Damage(), func(damage *DamageError) bool { return s.isAwayPath(damage.Path) })
}
