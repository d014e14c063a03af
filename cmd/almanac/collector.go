package main

// This file says how much garbage may gather between two collections.

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

const (
	// ballastBytes makes the heap look larger, so that a small one goes uncollected.
	ballastBytes = 96 << 20
	// modestMemory is what the process stays within, for as long as that costs little time.
	modestMemory = 256 << 20
)

// tuneCollector lets the heap grow by half between collections, and not double, as far as memoryLimit allows. It gives
// way to the user's own settings. The caller keeps the ballast alive. It is never touched, so it takes no memory.
func tuneCollector() (ballast []byte) {
	if os.Getenv("GOGC") != "" {
		return nil
	}
	ballast = make([]byte, ballastBytes)
	debug.SetGCPercent(50)
	if os.Getenv("GOMEMLIMIT") == "" {
		followLiveHeap(struct{}{})
	}
	return ballast
}

// memoryLimit always leaves room for garbage, as a fixed limit would have a large heap collected without pause.
func memoryLimit(live int64) int64 {
	return max(modestMemory, live+live/4)
}

// followLiveHeap sets the limit by what the last collection left, and has itself called again after the next.
func followLiveHeap(struct{}) {
	heap := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(heap)
	debug.SetMemoryLimit(ballastBytes + memoryLimit(int64(heap[0].Value.Uint64())-ballastBytes))
	// An object with a pointer is never allocated together with others, so the next collection frees it.
	runtime.AddCleanup(new(*byte), followLiveHeap, struct{}{})
}
