package data

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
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
	root   rootManifest

	mu sync.Mutex // guards the rest, and the content of the drafts
	// drafts holds the next manifest of each repository that changes, or nil for one that goes.
	drafts   map[string]*manifest
	staged   map[string]file // by path
	obsolete []string        // the paths to delete, unless they are staged
}

// transact commits all that prepare stages, or nothing. Every change to a store goes through it.
func (w *Writer) transact(prepare func(*transaction) error) error {
	tx := w.begin()
	err := tx.seal(prepare(tx))
	return w.excludingReaders(func() error {
		if err == nil {
			err = tx.commit()
		}
		if err != nil {
			return errors.Join(err, w.recover())
		}
		return w.settle(tx.obsolete, slices.Collect(maps.Values(tx.staged)))
	})
}

func (w *Writer) begin() *transaction {
	tx := &transaction{
		writer: w,
		root:   rootManifest{Manifests: maps.Clone(w.root.Manifests)},
		drafts: map[string]*manifest{},
		staged: map[string]file{},
	}
	tx.saves.SetLimit(savesAtOnce)
	for key := range w.unsaved {
		tx.draft(key)
	}
	return tx
}

// draft is the next manifest of a repository.
func (tx *transaction) draft(key string) *manifest {
	tx.mu.Lock()
	defer tx.mu.Unlock()
	if tx.drafts[key] == nil {
		tx.drafts[key] = tx.writer.manifest(key).clone()
	}
	return tx.drafts[key]
}

// dropRepo deletes a repository's manifest and files.
func (tx *transaction) dropRepo(key string) {
	tx.drafts[key] = nil
	tx.remove(manifestPaths(key)...)
	for _, f := range tx.writer.manifest(key).files() {
		tx.remove(f.path)
	}
}

func (tx *transaction) remove(paths ...string) {
	tx.mu.Lock()
	defer tx.mu.Unlock()
	tx.obsolete = append(tx.obsolete, paths...)
}

// stage starts to save a file in the staging folder. A manifest must list it.
func (tx *transaction) stage(f file, content []byte) {
	tx.mu.Lock()
	tx.staged[f.path] = f
	tx.mu.Unlock()
	tx.save(f.stagedPath(), content)
}

func (tx *transaction) save(name string, content []byte) {
	tx.saves.Go(func() error { return tx.writer.save(tx.writer.path(name), content) })
}

// seal stages the manifests, unless there was an error before, and waits until every staged file is on disk.
func (tx *transaction) seal(err error) error {
	if err == nil {
		err = tx.stageManifests()
	}
	// Even after an error the saves must end, or they would put files into a staging folder that was just cleared.
	if saveErr := tx.saves.Wait(); err == nil && saveErr != nil {
		return writeError(saveErr)
	}
	return err
}

func (tx *transaction) stageManifests() error {
	for key, m := range tx.drafts {
		if m == nil {
			delete(tx.root.Manifests, key)
			continue
		}
		m.noteMended()
		text, err := seal(m)
		if err != nil {
			return err
		}
		entry := entryOf(text)
		if entry == tx.root.Manifests[key] && !tx.writer.unsaved[key] {
			continue
		}
		tx.root.Manifests[key] = entry
		for _, path := range manifestPaths(key) {
			tx.stage(file{path: path, fileEntry: entry}, text)
		}
	}
	tx.obsolete = slices.DeleteFunc(tx.obsolete, func(path string) bool {
		_, replaced := tx.staged[path]
		return replaced
	})
	if len(tx.obsolete) > 0 {
		tx.save(stagedRemovals, []byte(strings.Join(tx.obsolete, "\n")+"\n"))
	}
	text, err := seal(&tx.root)
	if err == nil {
		tx.save(stagedRoot, text)
	}
	return err
}

// commit replaces the root manifest. The transaction must be sealed.
func (tx *transaction) commit() error {
	w := tx.writer
	// The names of the staged files must be on disk before a manifest that lists them is.
	if err := syncFolder(w.path(stagingFolder)); err != nil {
		return writeError(err)
	}
	if err := os.Rename(w.path(stagedRoot), w.path(ManifestName)); err != nil {
		return writeError(err)
	}
	// The commit has happened, whatever fails from here on.
	w.root = tx.root
	clear(w.unsaved)
	for key, m := range tx.drafts {
		if m == nil {
			delete(w.manifests, key)
		} else {
			w.manifests[key] = m
		}
	}
	w.clearDamage(slices.Concat(slices.Collect(maps.Keys(tx.staged)), tx.obsolete, []string{ManifestName}))
	if err := syncFolder(w.dir); err != nil {
		return writeError(err)
	}
	return nil
}

// settle ends a commit: it deletes what is obsolete, moves staged files into place, and empties the staging folder.
// The moves need no sync. If a power cut undoes one, readers find the file in the staging folder.
func (w *Writer) settle(obsolete []string, staged []file) error {
	for _, path := range obsolete {
		if err := w.delete(path); err != nil {
			return writeError(err)
		}
	}
	for _, f := range staged {
		if err := move(w.path(f.stagedPath()), w.path(f.path)); err != nil {
			return writeError(err)
		}
	}
	left, err := os.ReadDir(w.path(stagingFolder))
	if err != nil {
		return writeError(err)
	}
	for _, entry := range left {
		if stagedName.MatchString(entry.Name()) {
			if err := os.Remove(w.path(stagingFolder + "/" + entry.Name())); err != nil {
				return writeError(err)
			}
		}
	}
	return nil
}

// recover settles after a transaction that failed or was killed, be it before or after its commit.
func (w *Writer) recover() error {
	left, err := os.ReadDir(w.path(stagingFolder))
	if err != nil || len(left) == 0 {
		return err
	}
	listed := map[string]bool{}
	var staged []file
	for _, f := range w.allFiles() {
		listed[f.path] = true
		if content, err := w.files.ReadFile(f.stagedPath()); err == nil && f.describes(content) {
			staged = append(staged, f)
		}
	}
	// If the commit did not happen, the manifests still list every file that it meant to delete.
	removals, _ := w.files.ReadFile(stagedRemovals) // most commits have none
	var obsolete []string
	for line := range strings.Lines(string(removals)) {
		if path, isWhole := strings.CutSuffix(line, "\n"); isWhole && !listed[path] && fs.ValidPath(path) {
			obsolete = append(obsolete, path)
		}
	}
	return w.settle(obsolete, staged)
}

// delete removes a file, and the folders that this leaves empty.
func (w *Writer) delete(name string) error {
	if err := os.Remove(w.path(name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	for parent := path.Dir(name); parent != "."; parent = path.Dir(parent) {
		if os.Remove(w.path(parent)) != nil {
			break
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
