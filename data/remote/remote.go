// Package remote keeps a store away from the machine, for runners that keep nothing themselves.
// Every kind of remote is a Backend, and passes the tests of remotetest.
package remote

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"almanac/data"
	"almanac/internal/collect"
	"almanac/internal/utc"
)

// Backend holds versions of a set of files, and knows nothing of what they mean.
// Its methods are not called concurrently, but other processes may use the same remote at any time.
type Backend interface {
	// String names the remote, without any credential.
	String() string
	// Read calls use with the latest version, or with nil if there is none. It may call it again after a failure.
	Read(ctx context.Context, use func(latest Version) error) error
	// Update makes a new version, all or nothing, of the latest one and the change that prepare returns for that.
	// If another version came first it starts again, however often. It reports whether any file changed.
	Update(ctx context.Context, prepare func(latest Version) (data.Outgoing, error)) (changed bool, err error)
}

// Version is the files as they stood at one time, whatever is pushed later. It lasts until the callback returns.
// It may be a data.Prefetcher.
type Version interface {
	data.Files
	// Earlier gives some of the versions before it, newest first. A backend need not keep any.
	Earlier() ([]data.Files, error)
}

// ErrVanished means that a remote has no store, though this one has been pulled from it or pushed to it.
var ErrVanished = errors.New("the store has vanished")

// Options limits a pull or a push.
type Options struct {
	// Days limits what is pulled, as in data.Exchange. Nil is all days. The remote keeps the others.
	Days utc.Spans
	// Outlines holds more days, of which a part is borrowed at once, as in data.Exchange.
	Outlines utc.Spans
	// Repos limits what is pulled, as in data.Exchange. Nil is all repositories. The remote keeps the others.
	Repos func(data.State) bool
	// MayHold chooses the repositories that a push sends. Nil chooses all.
	MayHold func(data.State) bool
}

// Result is what a pull or a push found and did.
type Result struct {
	// Found is set if the remote had a store, and Sent if a push changed it.
	Found bool
	Sent  bool
	// Restored is set if a push made anew a store that had vanished.
	Restored bool
	// Lost is set if a push gave up days that this store had left with the remote, and that are no longer there.
	Lost *data.StrandedError
	// Damage lists the damaged files that were met, on either side. None of them stopped anything.
	Damage []*data.DamageError
}

// Pull merges the remote's store into the local one. After a *data.ConflictError, it is whole none the less.
func Pull(ctx context.Context, store *data.Writer, backend Backend, options Options) (Result, error) {
	t := newTransfer(store, backend, options)
	err := t.aroundDamage(func() error {
		return backend.Read(ctx, func(latest Version) error {
			_, err := t.takeIn(latest)
			return err
		})
	})
	if err == nil && !t.result.Found && t.note.exists {
		const remedy = "restore it from a backup, or from this machine's copy with `almanac store push`"
		err = fmt.Errorf("%w from %s; %s", ErrVanished, backend, remedy)
	}
	return t.end(err)
}

// Push makes both stores hold their union. After a *data.ConflictError, it is whole none the less.
// If something was forgotten, replaced or withdrawn, the remote's history starts again, so that it is gone from there.
func Push(ctx context.Context, store *data.Writer, backend Backend, options Options) (Result, error) {
	t := newTransfer(store, backend, options)
	var err error
	if t.result.Damage, err = store.Mend(); err != nil {
		return t.result, err
	}
	err = t.aroundDamage(func() (err error) {
		t.result.Sent, err = backend.Update(ctx, t.prepare)
		return err
	})
	t.note.Damaged = nil
	t.result.Restored = t.result.Sent && !t.result.Found && t.note.exists
	return t.end(err)
}

// Lend gives a store's data.Lender the files of a remote.
func Lend(ctx context.Context, backend Backend, use data.Loan) error {
	return backend.Read(ctx, func(latest Version) error {
		if latest == nil {
			return fmt.Errorf("%w from %s, with the days that were not pulled", ErrVanished, backend)
		}
		return use(latest, latest.Earlier)
	})
}

// transfer is one pull or push.
type transfer struct {
	store   *data.Writer
	backend Backend
	options Options

	note      note
	result    Result
	conflicts []data.Conflict
	// cacheIsTainted is set if what was fetched, now or before, holds something that is removed for good.
	cacheIsTainted bool
}

func newTransfer(store *data.Writer, backend Backend, options Options) *transfer {
	return &transfer{store: store, backend: backend, options: options, note: readNote(store, backend)}
}

// aroundDamage does work again if it met a damaged local file, which no check before it had found.
func (t *transfer) aroundDamage(work func() error) error {
	err := work()
	if _, isDamage := errors.AsType[*data.DamageError](err); !isDamage {
		return err
	}
	mended, mendErr := t.store.Mend()
	if mendErr != nil || len(mended) == 0 {
		return errors.Join(err, mendErr)
	}
	t.result.Damage = append(t.result.Damage, mended...)
	return work()
}

// prepare takes in a version, and returns what a push changes in it.
func (t *transfer) prepare(latest Version) (data.Outgoing, error) {
	merged, err := t.takeIn(latest)
	if err != nil {
		return data.Outgoing{}, err
	}
	out, err := t.store.Outgoing(merged, t.options.MayHold)
	if stranded, ok := errors.AsType[*data.StrandedError](err); ok {
		if err := t.giveUp(stranded); err != nil {
			return data.Outgoing{}, err
		}
		out, err = t.store.Outgoing(merged, t.options.MayHold)
	}
	t.cacheIsTainted = t.cacheIsTainted || out.DropHistory
	return out, err
}

// giveUp takes days for lost if this is the remote that had them. Any other would get a copy that only seems whole.
func (t *transfer) giveUp(stranded *data.StrandedError) error {
	if !t.note.HeldDaysAway {
		return fmt.Errorf("cannot push to %s: %w; first run `almanac store pull` with the remote that has them",
			t.backend, stranded)
	}
	t.result.Lost = stranded
	return t.store.GiveUp(stranded)
}

// takeIn merges a version into the local store. It returns nil if there is no version.
func (t *transfer) takeIn(latest Version) (*data.Merged, error) {
	t.result.Found = latest != nil
	if latest == nil {
		return nil, nil
	}
	theirs, err := data.OpenFrom(latest)
	if errors.Is(err, data.ErrNoStore) {
		return nil, fmt.Errorf("%s is not a store; set store_ref to a ref of almanac's own", t.backend)
	}
	if err != nil {
		return nil, fmt.Errorf("pull %s: %w", t.backend, err)
	}
	if theirs.Salvaged() {
		if err := t.takeInEarlierState(latest); err != nil {
			return nil, err
		}
	}
	// What an earlier pull found damaged is not read by this merge, and a push must know of it to mend it.
	if err := theirs.Recheck(t.note.Damaged); err != nil {
		return nil, fmt.Errorf("pull %s: %w", t.backend, err)
	}
	merged, err := t.merge(theirs, latest)
	t.result.Damage = append(t.result.Damage, theirs.Damage()...)
	if err != nil {
		return nil, err
	}
	t.note.Damaged = collect.Map(theirs.Damage(), func(damage *data.DamageError) string { return damage.Path })
	if merged.HoldsDaysAwayOf(t.store) {
		t.note.HeldDaysAway = t.store.HasDaysAway()
	}
	return merged, nil
}

// takeInEarlierState merges the last version whose manifests are whole, as only they say what was forgotten.
func (t *transfer) takeInEarlierState(latest Version) error {
	versions, err := latest.Earlier()
	if err != nil {
		return err
	}
	for _, version := range versions {
		if earlier, err := data.OpenFrom(version); err == nil && !earlier.Salvaged() {
			_, err := t.merge(earlier, latest)
			return err
		}
	}
	return nil
}

func (t *transfer) merge(theirs *data.Store, latest Version) (*data.Merged, error) {
	merged, err := t.store.TakeIn(theirs, data.Exchange{
		Published: true,
		Days:      t.options.Days,
		Outlines:  t.options.Outlines,
		Repos:     t.options.Repos,
		Spares:    latest.Earlier,
	})
	if err != nil {
		return nil, fmt.Errorf("pull %s: %w", t.backend, err)
	}
	if met, ok := errors.AsType[*data.ConflictError](merged.Conflicts()); ok {
		t.conflicts = append(t.conflicts, met.Conflicts...)
	}
	t.cacheIsTainted = t.cacheIsTainted || merged.RemovedOurs()
	return merged, nil
}

func (t *transfer) end(err error) (Result, error) {
	if t.cacheIsTainted {
		err = errors.Join(err, DropCache(t.store))
	}
	if err == nil && (t.result.Found || t.result.Sent) {
		err = writeNote(t.store, t.backend, t.note)
	}
	if err == nil && len(t.conflicts) > 0 {
		err = &data.ConflictError{Conflicts: t.conflicts}
	}
	return t.result, err
}

// CacheOf is where a backend may keep what it has fetched, so that the next pull or push moves only what is new.
func CacheOf(store *data.Writer) string {
	return filepath.Join(store.Dir(), data.WorkFolder, "git")
}

// DropCache deletes what earlier pulls and pushes fetched, which may hold rows that the store was told to forget.
func DropCache(store *data.Writer) error {
	return os.RemoveAll(CacheOf(store))
}
