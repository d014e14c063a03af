package remote

import (
	"context"
	"sync"
)

// BucketMemory is what one call of a Bucket leaves for the next. A night that borrows days makes many, and the index
// grows with the store. The zero value knows nothing.
type BucketMemory struct {
	mu   sync.Mutex
	head bucketHead
	// damaged has the objects that were found to be missing or changed.
	damaged map[string]bool
}

// remembering has a memory, if only for this call.
func (b Bucket) remembering() Bucket {
	if b.Memory == nil {
		b.Memory = &BucketMemory{}
	}
	return b
}

// latestHead downloads the index only if it is not the one that was last read.
func (b Bucket) latestHead(ctx context.Context) (bucketHead, error) {
	if known := b.Memory.lastHead(); known.tag != "" && !known.isFromCopy {
		present, err := b.Client.Tag(ctx, indexName)
		if err != nil || present == known.tag {
			return known, err
		}
	}
	head, err := b.readHead(ctx)
	if err != nil {
		return bucketHead{}, err
	}
	head.latest = head.filesIn(head.Version)
	b.Memory.keep(head)
	return head, nil
}

func (m *BucketMemory) lastHead() bucketHead {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.head
}

func (m *BucketMemory) keep(head bucketHead) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.head = head
}

func (m *BucketMemory) noteDamage(file bucketFile) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.damaged == nil {
		m.damaged = map[string]bool{}
	}
	m.damaged[file.objectName()] = true
}

func (m *BucketMemory) isDamaged(file bucketFile) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.damaged[file.objectName()]
}
