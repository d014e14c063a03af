package data

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"time"

	"github.com/gofrs/flock"
)

// lockPoll is how often a waiting writer tries the lock.
const lockPoll = 20 * time.Millisecond

// Writer is the one process that may change a store. Its methods must not be called concurrently.
type Writer struct {
	*Store
	dir       string
	exclusive *flock.Flock // on writerLock
	// maxPartBytes is the constant of that name. Tests lower it.
	maxPartBytes int64
	// turnBytes is the constant of that name. Tests lower it.
	turnBytes int64
	// checkedInTurn holds the paths of the files whose turn it was at the last Mend.
	checkedInTurn []string
	// save puts a whole file on disk. Tests replace it to fill the disk.
	save func(path string, content []byte) error
}

// OpenWriter opens or creates the store in dir. who says what is writing, for any other writer's error message.
// If the store has a writer already, it waits for that one until ctx ends.
func OpenWriter(ctx context.Context, dir, who string) (*Writer, error) {
	if err := claim(dir); err != nil {
		return nil, err
	}
	w := &Writer{
		dir:          dir,
		exclusive:    flock.New(filepath.Join(dir, writerLock)),
		maxPartBytes: maxPartBytes,
		turnBytes:    turnBytes,
		save:         saveSynced,
	}
	_, err := w.exclusive.TryLockContext(ctx, lockPoll)
	if errors.Is(err, context.DeadlineExceeded) {
		other, _ := os.ReadFile(w.path(writerName)) // only for the message
		return nil, fmt.Errorf("the store in %s is being written by %s; try again when that ends", dir, other)
	}
	if err != nil {
		return nil, fmt.Errorf("lock the store: %w", err)
	}
	if err := w.open(who); err != nil {
		w.Close()
		return nil, err
	}
	return w, nil
}

var errForeignFolder = errors.New("the store's folder has files that almanac did not make")

// claim creates the work folder. It refuses one that is someone else's, as a writer deletes files there.
func claim(dir string) error {
	work := filepath.Join(dir, WorkFolder)
	entries, _ := os.ReadDir(work) // a new store has none
	isEmptyStaging := func(entry fs.DirEntry) bool {
		inside, err := os.ReadDir(filepath.Join(work, entry.Name()))
		return entry.Name() == path.Base(stagingFolder) && err == nil && len(inside) == 0
	}
	if len(slices.DeleteFunc(entries, isEmptyStaging)) > 0 {
		_, lockErr := os.Stat(filepath.Join(dir, writerLock))
		_, nameErr := os.Stat(filepath.Join(dir, writerName))
		if lockErr != nil && nameErr != nil {
			return fmt.Errorf("%w, in %s; give --store a folder of its own", errForeignFolder, work)
		}
	}
	if err := os.MkdirAll(filepath.Join(dir, stagingFolder), 0o755); err != nil {
		return fmt.Errorf("create the store: %w", err)
	}
	return nil
}

func (w *Writer) open(who string) error {
	signature := fmt.Appendf(nil, "%s (process %d)", who, os.Getpid())
	if err := os.WriteFile(w.path(writerName), signature, 0o644); err != nil {
		return writeError(err)
	}
	store, err := load(folder(w.dir))
	switch {
	case errors.Is(err, ErrNoStore):
		store = emptyStore(folder(w.dir))
	case err != nil:
		return err
	}
	w.Store = store
	// The last writer may have died in the middle of a commit.
	return w.excludingReaders(w.recover)
}

// Close lets the next writer in.
func (w *Writer) Close() {
	if w.Store != nil {
		w.doubtLastCheck()
	}
	_ = w.exclusive.Close() // the lock ends with the process in any case
}

// Dir is the store's folder.
func (w *Writer) Dir() string {
	return w.dir
}

// path is where a file of the store is on disk.
func (w *Writer) path(name string) string {
	return filepath.Join(w.dir, name)
}

func writeError(cause error) error {
	return fmt.Errorf("write the store: %w", cause)
}
