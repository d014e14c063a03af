package data

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"sync"

	"github.com/gofrs/flock"
	"golang.org/x/sync/errgroup"
)

// savesAtOnce is how many staged files may be waiting for the disk.
const savesAtOnce = 16

// transaction gathers the files of one commit. Files may be staged concurrently.
type transaction struct {
	writer *Writer
	saves  errgroup.Group

	mu   sync.Mutex // guards next.Files
	next manifest
}

// transact commits all that prepare stages, or nothing. Every change to a store goes through it.
func (w *Writer) transact(prepare func(*transaction) error) error {
	tx := w.begin()
	err := prepare(tx)
	// Even after an error the saves must end, or they would put files into a staging folder that was just cleared.
	saveErr := tx.saves.Wait()
	if err == nil && saveErr != nil {
		err = writeError(saveErr)
	}
	return w.excludingReaders(func() error {
		if err == nil {
			err = tx.commit()
		}
		return errors.Join(err, w.settle())
	})
}

func (w *Writer) begin() *transaction {
	tx := &transaction{writer: w, next: w.manifest.draft()}
	tx.saves.SetLimit(savesAtOnce)
	return tx
}

func (tx *transaction) setState(name string, state State) {
	tx.next.Repos[repoKey(name)] = state
}

// stage lists a file in the next manifest, and starts to save it in the staging folder.
func (tx *transaction) stage(path string, file []byte, rows int) {
	tx.stageAs(path, file, entryOf(file, rows))
}

func (tx *transaction) stageAs(path string, file []byte, entry fileEntry) {
	w := tx.writer
	// This very file is committed already. If a copy were staged and cut short, settle would take it for the real one.
	if w.manifest.Files[path] == entry {
		return
	}
	tx.mu.Lock()
	tx.next.Files[path] = entry
	tx.mu.Unlock()
	tx.saves.Go(func() error { return w.save(w.path(stagedPath(path, entry)), file) })
}

// stageTable stages t's part of rows as the file at path.
func (tx *transaction) stageTable(t Table, path string, rows *Rows) error {
	file, err := t.encode(rows)
	if err != nil {
		return fmt.Errorf("encode %s: %w", path, err)
	}
	tx.stage(path, file, t.count(rows))
	return nil
}

// commit replaces the manifest. Every staged file must have been saved.
func (tx *transaction) commit() error {
	w := tx.writer
	text, err := tx.next.encode()
	if err != nil {
		return err
	}
	draft := w.path(stagingFolder + "/" + ManifestName)
	if err := w.save(draft, text); err != nil {
		return writeError(err)
	}
	// The names of the staged files must be on disk before a manifest that lists them is.
	if err := syncFolder(w.path(stagingFolder)); err != nil {
		return writeError(err)
	}
	if err := os.Rename(draft, w.path(ManifestName)); err != nil {
		return writeError(err)
	}
	// The commit has happened, whatever fails from here on.
	w.manifest = tx.next
	if err := syncFolder(w.dir); err != nil {
		return writeError(err)
	}
	return nil
}

// settle empties the staging folder: it moves the files that the manifest lists into place, and deletes the rest.
// The moves need no sync. If a power cut undoes one, readers find the file in the staging folder.
func (w *Writer) settle() error {
	staged, err := os.ReadDir(w.path(stagingFolder))
	if err != nil || len(staged) == 0 {
		return err
	}
	places := make(map[string]string, len(w.manifest.Files)) // by staged path
	for path, entry := range w.manifest.Files {
		places[stagedPath(path, entry)] = path
	}
	for _, file := range staged {
		name := stagingFolder + "/" + file.Name()
		if place, committed := places[name]; committed {
			err = move(w.path(name), w.path(place))
		} else {
			err = os.Remove(w.path(name))
		}
		if err != nil {
			return writeError(err)
		}
	}
	return nil
}

// excludingReaders waits until no reader has the store open, and keeps new ones out while it works.
func (w *Writer) excludingReaders(work func() error) error {
	lock := flock.New(w.path(filesLock), flock.SetPermissions(0o644))
	if err := lock.Lock(); err != nil {
		return fmt.Errorf("lock the store: %w", err)
	}
	err := work()
	return errors.Join(err, lock.Close())
}

func move(from, to string) error {
	if err := os.MkdirAll(filepath.Dir(to), 0o755); err != nil {
		return err
	}
	return os.Rename(from, to)
}

func saveSynced(path string, content []byte) error {
	f, err := os.Create(path)
	if err != nil {
		return err
	}
	_, err = f.Write(content)
	return errors.Join(err, f.Sync(), f.Close())
}

func syncFolder(path string) error {
	if runtime.GOOS == "windows" { // which cannot sync a folder
		return nil
	}
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(f.Sync(), f.Close())
}
