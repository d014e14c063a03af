// Package parallel spreads work over the machine's cores.
package parallel

import (
	"runtime"

	"golang.org/x/sync/errgroup"
)

// Each does work on every item, on all cores, and returns the first error.
func Each[T any](items []T, work func(T) error) error {
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for _, item := range items {
		group.Go(func() error { return work(item) })
	}
	return group.Wait()
}

// Do is Each for work that cannot fail.
func Do[T any](items []T, work func(T)) {
	_ = Each(items, func(item T) error {
		work(item)
		return nil
	})
}
