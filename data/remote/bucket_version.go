package remote

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"sync"

	"almanac/data"
	"almanac/internal/collect"
)

// errSwept means that a version is no longer whole, as a later one came and a sweep followed.
var errSwept = errors.New("the version has been swept away")

// bucketView reads the versions of one head.
type bucketView struct {
	bucket Bucket
	ctx    context.Context
	head   bucketHead

	mu sync.Mutex
	// failure is the first read that failed for any cause but damage. A reader must not take it for damage.
	failure error
}

func (b Bucket) view(ctx context.Context, head bucketHead) *bucketView {
	return &bucketView{bucket: b, ctx: ctx, head: head}
}

// lend calls use with the latest version. If a read failed it returns that error, whatever use made of it.
func (v *bucketView) lend(use func(Version) error) error {
	if v.head.Version == 0 {
		return use(nil)
	}
	files := func() map[string]bucketFile { return v.head.latest }
	err := use(bucketVersion{view: v, number: v.head.Version, files: files})
	if failure := v.failed(); failure != nil {
		return failure
	}
	return err
}

func (v *bucketView) failed() error {
	v.mu.Lock()
	defer v.mu.Unlock()
	return v.failure
}

func (v *bucketView) fail(err error) error {
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.failure == nil {
		v.failure = err
	}
	return v.failure
}

// fetch hands on a damaged content as it is, as the store has its own checks and remedies.
func (v *bucketView) fetch(file bucketFile) ([]byte, error) {
	if err := v.failed(); err != nil {
		return nil, err
	}
	if content, found := v.bucket.spooled(file); found {
		return content, nil
	}
	object, err := v.bucket.Client.Get(v.ctx, file.objectName())
	if errors.Is(err, fs.ErrNotExist) {
		return nil, v.explainAbsence(file, err)
	}
	if err != nil {
		return nil, v.fail(err)
	}
	if !file.describes(object.Content) {
		v.bucket.Memory.noteDamage(file)
	}
	return object.Content, nil
}

// explainAbsence tells a sweep from damage. No sweep deletes what the present index lists.
func (v *bucketView) explainAbsence(file bucketFile, absence error) error {
	present, err := v.bucket.Client.Tag(v.ctx, indexName)
	if err != nil {
		return v.fail(err)
	}
	if present != v.head.tag {
		return v.fail(errSwept)
	}
	v.bucket.Memory.noteDamage(file)
	return absence
}

// bucketVersion is a Version. It fetches a file only when that is asked for.
type bucketVersion struct {
	view   *bucketView
	number int
	files  func() map[string]bucketFile // by path
}

func (b bucketVersion) ReadFile(path string) ([]byte, error) {
	file, found := b.files()[path]
	if !found {
		return nil, fmt.Errorf("%s: %w", path, fs.ErrNotExist)
	}
	return b.view.fetch(file)
}

// Prefetch downloads files side by side. It leaves a missing one for ReadFile to report.
func (b bucketVersion) Prefetch(paths []string) error {
	bucket := b.view.bucket
	if bucket.Cache == "" {
		return nil
	}
	return inParallel(b.view.ctx, collect.Distinct(paths), func(_ context.Context, path string) error {
		file, found := b.files()[path]
		if !found || bucket.hasSpooled(file) {
			return nil
		}
		content, err := b.view.fetch(file)
		if errors.Is(err, fs.ErrNotExist) {
			return nil
		}
		if err != nil {
			return err
		}
		return bucket.spool(file, content)
	})
}

func (b bucketVersion) List() ([]string, error) {
	return collect.SortedKeys(b.files()), nil
}

func (b bucketVersion) Earlier() ([]data.Files, error) {
	head := b.view.head
	var earlier []data.Files
	for number := b.number - 1; number >= head.Oldest && len(earlier) < earlierVersions; number-- {
		files := sync.OnceValue(func() map[string]bucketFile { return head.filesIn(number) })
		earlier = append(earlier, bucketVersion{view: b.view, number: number, files: files})
	}
	return earlier, nil
}
