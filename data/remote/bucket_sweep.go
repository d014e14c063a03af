package remote

import (
	"context"
	"errors"
	"io/fs"
	"strconv"

	"almanac/internal/collect"
	"almanac/internal/s3"
)

// sweep deletes the objects of earlier epochs that a head does not list, unless that has been done.
// It is safe with any head, however old, and at the same time as other sweeps.
func (b Bucket) sweep(ctx context.Context, head bucketHead) error {
	if head.Epoch == 0 {
		return nil
	}
	record, err := b.Client.Get(ctx, sweptName)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	swept, _ := strconv.Atoi(string(record.Content)) // 0 if it is missing or damaged
	if swept == head.Epoch {
		return nil
	}
	if swept > head.Epoch { // it is of a later head, or of an earlier store under this prefix
		swept = 0
	}
	objects, err := b.listForSweep(ctx, head.Dropped > swept)
	if err != nil {
		return err
	}
	listed := head.objectNames()
	garbage := collect.Filter(objects, func(object s3.Listed) bool {
		epoch, isOurs := epochOf(object.Name)
		return isOurs && epoch < head.Epoch && !listed[object.Name]
	})
	if err := inParallel(ctx, garbage, b.Client.Delete); err != nil {
		return err
	}
	return b.Client.Put(ctx, sweptName, []byte(strconv.Itoa(head.Epoch)))
}

// listForSweep leaves a versioned bucket's old versions to its owner's rules, unless something is to go for good.
func (b Bucket) listForSweep(ctx context.Context, forGood bool) ([]s3.Listed, error) {
	if !forGood {
		return b.Client.List(ctx, filesFolder)
	}
	index, err := b.Client.Get(ctx, indexName)
	if err != nil {
		return nil, err
	}
	if index.Versioned {
		return b.Client.ListVersions(ctx, filesFolder)
	}
	return b.Client.List(ctx, filesFolder)
}
