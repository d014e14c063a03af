package data

import (
	"os"
	"testing"
	"time"
)

// aged is a store of three days whose files all seem old, that has been checked, and that reads one file in a turn.
func aged(t *testing.T) *Writer {
	t.Helper()
	w := openWriter(t, t.TempDir())
	must(t, w.Commit(testRepo, batchOf(0, 2, 4), nil))
	for _, f := range w.allFiles() {
		backdate(t, w.path(f.path))
	}
	w.turnBytes = 1
	equal(t, "the files that the first check reads", len(w.allFiles())-1, len(w.planCheck().changed))
	equal(t, "the damaged files at first", 0, mend(t, w))
	return w
}

func backdate(t *testing.T, path string) {
	t.Helper()
	yesterday := time.Now().Add(-24 * time.Hour)
	must(t, os.Chtimes(path, yesterday, yesterday))
}

func mend(t *testing.T, w *Writer) (damaged int) {
	t.Helper()
	found, err := w.Mend()
	must(t, err)
	return len(found)
}

// lastFile is the one whose turn comes last.
func lastFile(w *Writer) string {
	paths := w.Paths()
	return w.path(paths[len(paths)-1])
}

func TestACheckReadsOnlyItsTurnOfAStoreThatSeemsUnchanged(t *testing.T) {
	plan := aged(t).planCheck()
	equal(t, "the files that seem changed", 0, len(plan.changed))
	equal(t, "the files in turn", 1, len(plan.inTurn))
}

func TestAFileThatWasWrittenToIsCheckedAtOnce(t *testing.T) {
	w := aged(t)
	must(t, flipOneBit(lastFile(w)))
	equal(t, "the damaged files", 1, mend(t, w))
}

func TestDamageThatLeavesNoTraceIsFoundInItsTurn(t *testing.T) {
	w := aged(t)
	files := len(w.allFiles())
	must(t, flipOneBit(lastFile(w)))
	backdate(t, lastFile(w))
	checks := 2
	for mend(t, w) == 0 && checks <= files {
		checks++
	}
	equal(t, "the checks that it takes", files, checks)
}

func TestDamageThatAReaderMetIsMendedByTheNextWriter(t *testing.T) {
	w := aged(t)
	must(t, flipOneBit(lastFile(w)))
	backdate(t, lastFile(w))
	equal(t, "the store is whole", false, verify(w.Dir()) == nil)
	equal(t, "the damaged files", 1, mend(t, w))
}
