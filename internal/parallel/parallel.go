// Package parallel spreads work over the machine's cores.
package parallel

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// Each does work on every item, on all cores, and returns the first error.
func Each[T any](items []T, work func(T) error) error {
	var taken atomic.Int64
	var firstErr atomic.Pointer[error]
	var workers sync.WaitGroup
	// A goroutine for each item would have to grow its stack each time.
	for range min(runtime.GOMAXPROCS(0), len(items)) {
		workers.Go(func() {
			for i := taken.Add(1) - 1; i < int64(len(items)); i = taken.Add(1) - 1 {
				if err := work(items[i]); err != nil {
					firstErr.CompareAndSwap(nil, &err)
				}
			}
		})
	}
	workers.Wait()
	if err := firstErr.Load(); err != nil {
		return *err
	}
	return nil
}

// Do is Each for work that cannot fail.
func Do[T any](items []T, work func(T)) {
	_ = Each(items, func(item T) error {
		work(item)
		return nil
	})
}

// Map returns what convert makes of each item, in their order.
func Map[T, U any](items []T, convert func(T) U) []U {
	converted := make([]U, len(items))
	Do(places(len(items)), func(i int) { converted[i] = convert(items[i]) })
	return converted
}

// TryMap is Map for work that can fail. It returns the first error.
func TryMap[T, U any](items []T, convert func(T) (U, error)) ([]U, error) {
	converted := make([]U, len(items))
	err := Each(places(len(items)), func(i int) (err error) {
		converted[i], err = convert(items[i])
		return err
	})
	return converted, err
}

func places(count int) []int {
	all := make([]int, count)
	for i := range all {
		all[i] = i
	}
	return all
}
