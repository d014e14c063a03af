// Package collector says how much garbage may gather between two collections.
package collector

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync/atomic"
)

// ballastBytes makes the heap look larger, so that a small one goes uncollected.
const ballastBytes = 96 << 20

// Budget trades memory for time.
type Budget struct {
	// growthPercent is how much the heap may grow between two collections.
	growthPercent int
	// memory is what the process stays within, for as long as that costs little time.
	memory int64
}

var (
	// Modest is for one repository.
	Modest = Budget{growthPercent: 50, memory: 256 << 20}
	// Roomy is for a report on many, where each leaves its whole history as garbage.
	Roomy = Budget{growthPercent: 250, memory: 700 << 20}
)

// limit always leaves room for garbage, as a fixed one would have a large heap collected without pause.
func (b *Budget) limit(live int64) int64 {
	return max(b.memory, live+live/4)
}

// inUse is nil unless the collector is tuned.
var inUse atomic.Pointer[Budget]

// Tune begins with the Modest budget, unless the user has settings of their own. The caller keeps the ballast alive.
// It is never touched, so it takes no memory.
func Tune() (ballast []byte) {
	if os.Getenv("GOGC") != "" || os.Getenv("GOMEMLIMIT") != "" {
		return nil
	}
	ballast = make([]byte, ballastBytes)
	inUse.Store(&Modest)
	followCollections(struct{}{})
	return ballast
}

// Use changes the budget, if the collector is tuned.
func Use(budget Budget) {
	if inUse.Load() != nil {
		inUse.Store(&budget)
		apply()
	}
}

// followCollections has itself called again after the next one.
func followCollections(struct{}) {
	apply()
	// An object with a pointer is never allocated together with others, so the next collection frees it.
	runtime.AddCleanup(new(*byte), followCollections, struct{}{})
}

// apply suits the collector to the budget, and to what the last collection left.
func apply() {
	budget := inUse.Load()
	// The gaps between live objects count against the limit too, and no collection closes them.
	heap := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/memory/classes/heap/unused:bytes"}}
	metrics.Read(heap)
	live := int64(heap[0].Value.Uint64()+heap[1].Value.Uint64()) - ballastBytes
	debug.SetGCPercent(budget.growthPercent)
	debug.SetMemoryLimit(ballastBytes + budget.limit(live))
}
