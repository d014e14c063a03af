package remote

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"almanac/data"
	"almanac/internal/collect"
	"almanac/internal/s3"
)

// Bucket is the Backend that keeps its versions under a prefix in S3.
//
// These hold at every instant, whoever is killed and whatever the clocks say:
//
//   - The index lists every file. Replacing it, on the condition that it is still the one that was read, is the commit.
//   - A file's object is written once, before the commit, under a name that is never used again.
//   - That name has the epoch of the index on which the push was built, and a commit adds only objects of the epoch of
//     the index that it replaces. So no later index can list an object of an earlier epoch that this one does not.
//
// A sweep deletes just those objects. A reader whose version they belonged to starts again with the latest.
type Bucket struct {
	Client *s3.Client
	// Cache is the folder in which files that are fetched ahead wait until a call ends. With none, no file is.
	Cache string
	// Memory may be nil.
	Memory *BucketMemory
	// Now decides only when the next sweep is due. Nil is the system's clock.
	Now func() time.Time
}

const (
	// maxBackoff is the longest wait after a lost race.
	maxBackoff = 2 * time.Second
	// maxFalseRefusals is how often a commit may be refused though the index stays the same. Amazon may refuse both
	// of two that arrive together.
	maxFalseRefusals = 5
)

func (b Bucket) String() string {
	return b.Client.String()
}

// Read implements Backend.
func (b Bucket) Read(ctx context.Context, use func(Version) error) error {
	b = b.remembering()
	defer b.emptySpool()
	for {
		latest, err := b.latestHead(ctx)
		if err != nil {
			return err
		}
		if err := b.view(ctx, latest).lend(use); !errors.Is(err, errSwept) {
			return err
		}
	}
}

// Update implements Backend.
func (b Bucket) Update(ctx context.Context, prepare func(Version) (data.Outgoing, error)) (changed bool, err error) {
	b = b.remembering()
	defer b.emptySpool()
	p := &bucketPush{Bucket: b, id: randomName(), lookedFor: map[string]bool{}, uploads: map[string]bucketFile{}}
	final, err := p.commit(ctx, prepare)
	if err != nil {
		return false, err
	}
	changed = slices.Contains(final.Pushes, p.id)
	if err := p.tidy(ctx, final); err != nil {
		return changed, fmt.Errorf("%s has the store, but also files that must go, which the next push removes: %w",
			b, err)
	}
	return changed, nil
}

func (b Bucket) now() time.Time {
	if b.Now == nil {
		return time.Now()
	}
	return b.Now()
}

// bucketPush is one Update, through all the races that it loses.
type bucketPush struct {
	Bucket
	id              string
	serverIsChecked bool
	// lookedFor has the objects that findMissing has asked about.
	lookedFor map[string]bool

	mu sync.Mutex
	// uploads has the last upload of each path, which a later try can use again. written has every object's name.
	uploads map[string]bucketFile
	written []string
}

// commit returns the head that holds the change, be it one that it wrote or one that needed nothing.
func (p *bucketPush) commit(ctx context.Context, prepare func(Version) (data.Outgoing, error)) (bucketHead, error) {
	base, err := p.latestHead(ctx)
	falseRefusals := 0
	for lost := 0; err == nil; lost++ {
		next, tryErr := p.try(ctx, base, prepare)
		if !errors.Is(tryErr, s3.ErrChanged) && !errors.Is(tryErr, errSwept) {
			return next, tryErr
		}
		if err := backOff(ctx, lost); err != nil {
			return bucketHead{}, err
		}
		refused := base.tag
		if base, err = p.latestHead(ctx); err != nil {
			break
		}
		if slices.Contains(base.Pushes, p.id) { // the commit was made, and only its reply was lost
			p.copyIndex(ctx, base.stored)
			return base, nil
		}
		if base.tag != refused {
			falseRefusals = 0
		} else if falseRefusals++; falseRefusals == maxFalseRefusals {
			err = fmt.Errorf("the server of %s refuses a write whose condition is true: %w", p, s3.ErrUnsafe)
		}
	}
	return bucketHead{}, err
}

// try makes the change on top of one head.
func (p *bucketPush) try(
	ctx context.Context, base bucketHead, prepare func(Version) (data.Outgoing, error),
) (bucketHead, error) {
	var out data.Outgoing
	err := p.view(ctx, base).lend(func(latest Version) (err error) {
		out, err = prepare(latest)
		return err
	})
	if err != nil {
		return bucketHead{}, err
	}
	if err := p.findMissing(ctx, base, out); err != nil {
		return bucketHead{}, err
	}
	send := collect.Filter(collect.SortedKeys(out.Put), func(path string) bool {
		file, isListed := base.latest[path]
		return !isListed || file.Sum != out.Put[path].Sum || p.Memory.isDamaged(file)
	})
	remove := collect.Filter(out.Remove, func(path string) bool {
		_, isListed := base.latest[path]
		return isListed
	})
	if len(send) == 0 && len(remove) == 0 && !out.DropHistory && !base.isFromCopy {
		return base, nil
	}
	if err := p.checkServer(ctx); err != nil {
		return bucketHead{}, err
	}
	if err := inParallel(ctx, send, func(ctx context.Context, path string) error {
		return p.upload(ctx, path, out.Put[path], base.Epoch)
	}); err != nil {
		return bucketHead{}, err
	}
	return p.writeHead(ctx, base, base.followedBy(indexChange{
		push:        p.id,
		at:          p.now(),
		put:         collect.Map(send, func(path string) bucketFile { return p.uploads[path] }),
		remove:      remove,
		dropHistory: out.DropHistory,
	}))
}

// findMissing looks for the objects of the files that a push offers though they are listed, so that it can put back
// one that someone has deleted. Manifests, which come as content, are read by every push in any case.
func (p *bucketPush) findMissing(ctx context.Context, base bucketHead, out data.Outgoing) error {
	var offered []bucketFile
	for path, source := range out.Put {
		file, isListed := base.latest[path]
		if isListed && source.Content == nil && file.Sum == source.Sum && !p.lookedFor[file.objectName()] {
			p.lookedFor[file.objectName()] = true
			offered = append(offered, file)
		}
	}
	return inParallel(ctx, offered, func(ctx context.Context, file bucketFile) error {
		tag, err := p.Client.Tag(ctx, file.objectName())
		if err == nil && tag == "" {
			p.Memory.noteDamage(file)
		}
		return err
	})
}

func (p *bucketPush) checkServer(ctx context.Context) error {
	if p.serverIsChecked {
		return nil
	}
	err := p.Client.CheckConditions(ctx, probeName)
	p.serverIsChecked = err == nil
	return err
}

// upload writes a file's object, unless an earlier try has. One of an earlier epoch may have been swept.
func (p *bucketPush) upload(ctx context.Context, path string, source data.Source, epoch int) error {
	p.mu.Lock()
	before, found := p.uploads[path]
	p.mu.Unlock()
	if found && before.Sum == source.Sum && isOfEpoch(before.objectName(), epoch) {
		return nil
	}
	content := source.Content
	if content == nil {
		var err error
		if content, err = os.ReadFile(source.Path); err != nil {
			return err
		}
	}
	file := newBucketFile(path, source.Sum, content, epoch)
	if err := p.Client.Put(ctx, file.objectName(), content); err != nil {
		return err
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.uploads[path] = file
	p.written = append(p.written, file.objectName())
	return nil
}

// tidy deletes what was uploaded for a try that lost, and does any sweep that is due or was cut short.
func (p *bucketPush) tidy(ctx context.Context, final bucketHead) error {
	listed := final.objectNames()
	unused := collect.Filter(p.written, func(name string) bool { return !listed[name] })
	err := inParallel(ctx, unused, func(ctx context.Context, name string) error {
		return p.Client.Delete(ctx, s3.Listed{Name: name})
	})
	if err != nil {
		return err
	}
	return p.sweep(ctx, final)
}

// inParallel does a transfer for each item, and stops at the first error.
func inParallel[T any](ctx context.Context, items []T, transfer func(context.Context, T) error) error {
	group, running := errgroup.WithContext(ctx)
	group.SetLimit(s3.Transfers)
	for _, item := range items {
		if running.Err() != nil {
			break
		}
		group.Go(func() error { return transfer(running, item) })
	}
	if err := group.Wait(); err != nil {
		return err
	}
	return ctx.Err()
}

// backOff waits for a random time that grows with the races lost, so that the losers do not meet again.
func backOff(ctx context.Context, lost int) error {
	longest := min(time.Duration(lost+1)*100*time.Millisecond, maxBackoff)
	select {
	case <-time.After(rand.N(longest)):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
