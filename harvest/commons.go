package harvest

import (
	"sync"
	"sync/atomic"

	"golang.org/x/sync/semaphore"

	"almanac/data"
)

// commons is what the harvests of several repositories share while they run side by side: the store, and the memory
// that one of them would have alone.
type commons struct {
	store     *data.Writer
	storeLock sync.RWMutex

	downloads *semaphore.Weighted // bytes of downloads that are held
	readers   *semaphore.Weighted // shares of the memory in which artifacts are read
	fetching  atomic.Int32        // how many harvests hold rows that are not committed yet
}

func newCommons(store *data.Writer) *commons {
	return &commons{
		store:     store,
		downloads: semaphore.NewWeighted(downloadMemory),
		readers:   semaphore.NewWeighted(readingMemory),
	}
}
