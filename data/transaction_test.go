package data

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"
)

// diskWithRoomFor saves that many files. Of any later one it writes half, and fails.
func diskWithRoomFor(files int32) func(path string, content []byte) error {
	var saves atomic.Int32
	return func(path string, content []byte) error {
		if saves.Add(1) > files {
			return errors.Join(os.WriteFile(path, content[:len(content)/2], 0o644), syscall.ENOSPC)
		}
		return saveSynced(path, content)
	}
}

// stageOnly does what a commit does before it replaces the manifest.
func stageOnly(t *testing.T, w *Writer, repo string, batch Batch) *transaction {
	t.Helper()
	tx := w.begin()
	must(t, tx.seal(tx.add(w.Repo(repo), batch, latestWins)))
	return tx
}

func wantEmptyStaging(t *testing.T, dir string) {
	t.Helper()
	left, err := os.ReadDir(filepath.Join(dir, stagingFolder))
	must(t, err)
	if len(left) > 0 {
		t.Errorf("%d files are left in the staging folder", len(left))
	}
}

func TestAFullDiskAtAnyWriteLosesNothing(t *testing.T) {
	for room := int32(0); ; room++ {
		dir := t.TempDir()
		w := openWriter(t, dir)
		must(t, w.Commit(testRepo, batchOf(1, 2), nil))
		w.save = diskWithRoomFor(room)
		err := w.Commit(testRepo, batchOf(3, 4), nil)
		if err == nil {
			wantRuns(t, dir, 1, 2, 3, 4)
			return
		}
		if !errors.Is(err, syscall.ENOSPC) {
			t.Fatal(err)
		}
		wantRuns(t, dir, 1, 2)
		wantEmptyStaging(t, dir)

		w.save = saveSynced
		must(t, w.Commit(testRepo, batchOf(3, 4), nil))
		wantRuns(t, dir, 1, 2, 3, 4)
	}
}

func TestACrashJustBeforeTheManifestChangesNothing(t *testing.T) {
	dir := t.TempDir()
	w := openWriter(t, dir)
	must(t, w.Commit(testRepo, batchOf(2), nil))
	stageOnly(t, w, testRepo, batchOf(3, 4))
	w.Close()
	wantRuns(t, dir, 2)

	openWriter(t, dir)
	wantEmptyStaging(t, dir)
	wantRuns(t, dir, 2)
}

func TestACrashJustAfterTheManifestIsACommit(t *testing.T) {
	dir := t.TempDir()
	w := openWriter(t, dir)
	must(t, w.Commit(testRepo, batchOf(2), nil))
	must(t, stageOnly(t, w, testRepo, batchOf(3, 4)).commit())
	w.Close()
	wantRuns(t, dir, 2, 3, 4)
	must(t, verify(dir))

	openWriter(t, dir)
	wantEmptyStaging(t, dir)
	wantRuns(t, dir, 2, 3, 4)
}

func TestAReaderSeesWholeCommits(t *testing.T) {
	dir := t.TempDir()
	w := openWriter(t, dir)
	must(t, w.Commit(testRepo, batchOf(1, 2), nil))
	done := make(chan error)
	go func() {
		var err error
		for id := int64(3); id < 20 && err == nil; id += 2 {
			err = w.Commit(testRepo, batchOf(id, id+1), nil)
		}
		done <- err
	}()
	for {
		if runs := runsIn(t, dir); len(runs)%2 != 0 {
			t.Errorf("saw half a commit: %v", runs)
		}
		select {
		case err := <-done:
			must(t, err)
			return
		case <-time.After(time.Millisecond):
		}
	}
}

func TestASecondWriterIsToldWhoIsWriting(t *testing.T) {
	dir := t.TempDir()
	openWriter(t, dir)
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	_, err := OpenWriter(ctx, dir, "another")
	if err == nil || !strings.Contains(err.Error(), "is being written by a test (process") {
		t.Errorf("got %v, want the name of the first writer", err)
	}
}

func TestSomeoneElsesWorkFolderIsRefused(t *testing.T) {
	dir := t.TempDir()
	must(t, os.MkdirAll(filepath.Join(dir, WorkFolder, "git"), 0o755))
	if _, err := OpenWriter(t.Context(), dir, "a test"); !errors.Is(err, errForeignFolder) {
		t.Errorf("got %v, want %v", err, errForeignFolder)
	}
}
