package data

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"time"

	"almanac/internal/parallel"
	"almanac/internal/utc"

	"github.com/gofrs/flock"
	"golang.org/x/sync/errgroup"
)

const (
	writerLock = WorkFolder + "/writer.lock"
	writerName = WorkFolder + "/writer"
	// fullPart is the size at which a file of artifact contents is left as it is, so that
	// a late re-run does not rewrite a large day.
	fullPart = 200_000
)

// Writer is the one process that may change a store. Its methods must not be called concurrently.
type Writer struct {
	*Store
	dir    string
	writer *flock.Flock
	// save puts a whole file on disk. Tests replace it to fill the disk.
	save func(path string, content []byte) error
}

// OpenWriter opens or creates the store in dir. It waits for another writer until ctx ends,
// and is then refused by the name that the other gave as who.
func OpenWriter(ctx context.Context, dir, who string) (*Writer, error) {
	if err := os.MkdirAll(filepath.Join(dir, stagingFolder), 0o755); err != nil {
		return nil, fmt.Errorf("create the store: %w", err)
	}
	w := &Writer{dir: dir, writer: flock.New(filepath.Join(dir, writerLock)), save: saveSynced}
	if _, err := w.writer.TryLockContext(ctx, 20*time.Millisecond); errors.Is(err, context.DeadlineExceeded) {
		other, _ := os.ReadFile(filepath.Join(dir, writerName))
		return nil, fmt.Errorf("the store in %s is being written by %s; try again when that ends", dir, other)
	} else if err != nil {
		return nil, fmt.Errorf("lock the store: %w", err)
	}
	if err := w.open(who); err != nil {
		w.Close()
		return nil, err
	}
	return w, nil
}

func (w *Writer) open(who string) error {
	err := os.WriteFile(filepath.Join(w.dir, writerName), fmt.Appendf(nil, "%s (process %d)", who, os.Getpid()), 0o644)
	if err != nil {
		return fmt.Errorf("write the store: %w", err)
	}
	if w.Store, err = openFolder(w.dir); errors.Is(err, ErrNoStore) {
		w.Store = &Store{
			manifest: manifest{Format, map[string]State{}, map[string]fileEntry{}},
			read:     func(path string) ([]byte, error) { return os.ReadFile(filepath.Join(w.dir, path)) },
		}
	} else if err != nil {
		return err
	}
	return w.excludingReaders(w.settle)
}

// Close lets the next writer in.
func (w *Writer) Close() { _ = w.writer.Close() } // the lock ends with the process in any case

// Dir is the store's folder.
func (w *Writer) Dir() string { return w.dir }

func (w *Writer) excludingReaders(work func() error) error {
	lock := flock.New(filepath.Join(w.dir, filesLock), flock.SetPermissions(0o644))
	if err := lock.Lock(); err != nil {
		return fmt.Errorf("lock the store: %w", err)
	}
	return errors.Join(work(), lock.Close())
}

// settle moves committed files from the staging folder into place, and drops the rest.
// Moves need no sync: one that a power cut undoes leaves the file where readers also look.
func (w *Writer) settle() error {
	staged, err := os.ReadDir(filepath.Join(w.dir, stagingFolder))
	if err != nil || len(staged) == 0 {
		return err
	}
	places := make(map[string]string, len(w.manifest.Files))
	for path, entry := range w.manifest.Files {
		places[stagedPath(path, entry)] = filepath.Join(w.dir, path)
	}
	for _, file := range staged {
		name := stagingFolder + "/" + file.Name()
		if place, committed := places[name]; committed {
			if err = os.MkdirAll(filepath.Dir(place), 0o755); err == nil {
				err = os.Rename(filepath.Join(w.dir, name), place)
			}
		} else {
			err = os.Remove(filepath.Join(w.dir, name))
		}
		if err != nil {
			return fmt.Errorf("write the store: %w", err)
		}
	}
	return nil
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

// transaction gathers the files of one commit.
type transaction struct {
	w     *Writer
	mu    sync.Mutex
	next  manifest
	saves errgroup.Group
}

// transact commits all that prepare stages, or nothing.
func (w *Writer) transact(prepare func(*transaction) error) error {
	tx := &transaction{w: w, next: manifest{Format, maps.Clone(w.manifest.Repos), maps.Clone(w.manifest.Files)}}
	tx.saves.SetLimit(16)
	err := prepare(tx)
	if saveErr := tx.saves.Wait(); err == nil && saveErr != nil {
		err = fmt.Errorf("write the store: %w", saveErr)
	}
	return w.excludingReaders(func() error {
		if err == nil {
			err = tx.replaceManifest()
		}
		return errors.Join(err, w.settle())
	})
}

func (tx *transaction) replaceManifest() error {
	w := tx.w
	text, err := tx.next.encode()
	if err != nil {
		return err
	}
	draft := filepath.Join(w.dir, stagingFolder, ManifestName)
	if err = w.save(draft, text); err == nil {
		err = syncFolder(filepath.Dir(draft))
	}
	if err == nil {
		err = os.Rename(draft, filepath.Join(w.dir, ManifestName))
	}
	if err == nil {
		w.manifest = tx.next
		err = syncFolder(w.dir)
	}
	if err != nil {
		return fmt.Errorf("write the store: %w", err)
	}
	return nil
}

func (tx *transaction) stage(path string, file []byte, rows int) {
	entry := entryOf(file, rows)
	// Staging what is committed already would let a half-written copy replace it.
	if tx.w.manifest.Files[path] == entry {
		return
	}
	tx.mu.Lock()
	tx.next.Files[path] = entry
	tx.mu.Unlock()
	tx.saves.Go(func() error { return tx.w.save(filepath.Join(tx.w.dir, stagedPath(path, entry)), file) })
}

func (tx *transaction) stageTable(t Table, path string, rows *Rows) error {
	file, err := t.encode(rows)
	if err != nil {
		return fmt.Errorf("encode %s: %w", path, err)
	}
	tx.stage(path, file, t.count(rows))
	return nil
}

// Commit adds the rows and applies update, which may be nil, to the repository's state: all or nothing.
// Rows that the store has already, or was told to forget, change nothing. It consumes the batch.
func (w *Writer) Commit(name string, batch Batch, update func(*State)) error {
	repo := w.Repo(name)
	if update != nil {
		repo.Issues = maps.Clone(repo.Issues)
		update(&repo.State)
	}
	return w.transact(func(tx *transaction) error {
		tx.next.Repos[repoKey(name)] = repo.State
		return tx.add(repo, batch)
	})
}

func (tx *transaction) add(repo *Repo, batch Batch) error {
	type task struct {
		day   utc.Time
		table Table
	}
	var tasks []task
	for day, rows := range batch {
		if err := repo.dropKnown(day, rows); err != nil {
			return err
		}
		for _, t := range allTables {
			if t.count(rows) > 0 {
				tasks = append(tasks, task{day, t})
			}
		}
	}
	return parallel.Each(tasks, func(job task) error {
		t, parts, rows := job.table, repo.parts(job.table, job.day), &Rows{}
		n := len(parts)
		if n > 0 && (t.keyed() || tx.w.manifest.Files[parts[n-1]].Rows < fullPart) {
			n--
			if err := tx.w.decode(t, parts[n], rows); err != nil {
				return err
			}
		}
		t.absorb(rows, batch[job.day])
		return tx.stageTable(t, partPath(t, repo.Name, job.day, n), rows)
	})
}

// dropKnown removes forgotten rows, and the contents of artifacts that were read before.
func (r *Repo) dropKnown(day utc.Time, rows *Rows) error {
	skip := map[int64]bool{}
	if slices.ContainsFunc(rows.Artifacts, func(a Artifact) bool { return a.State == Read }) {
		stored, err := r.Load(day, ArtifactTable)
		if err != nil {
			return err
		}
		for _, a := range stored.Artifacts {
			skip[a.ID] = a.State == Read
		}
	}
	if r.Forgotten() == 0 && !slices.ContainsFunc(rows.Artifacts, func(a Artifact) bool { return skip[a.ID] }) {
		return nil
	}
	for _, a := range rows.Artifacts {
		skip[a.ID] = skip[a.ID] || r.Forgot(a.RunID, a.ID)
	}
	for _, t := range allTables {
		t.remove(rows, func(run, artifact int64) bool { return r.Forgot(run, artifact) || !t.keyed() && skip[artifact] })
	}
	return nil
}

// PutOpaque adds a write-once file. It fails with fs.ErrExist if the name is taken.
func (w *Writer) PutOpaque(name string, content []byte) error {
	if _, taken := w.manifest.Files[opaqueFolder+name]; taken {
		return fmt.Errorf("%s: %w", name, fs.ErrExist)
	}
	return w.transact(func(tx *transaction) error {
		tx.stage(opaqueFolder+name, content, 0)
		return nil
	})
}
