package parallel

import "sync"

// Memo remembers the results of a pure function, for several goroutines at once. The zero value knows none.
type Memo[K comparable, V any] struct {
	results sync.Map
}

// Get returns the result for a key, and calls find if it is not known yet. The result must not be changed.
func (m *Memo[K, V]) Get(key K, find func(K) V) V {
	if known, found := m.results.Load(key); found {
		return known.(V)
	}
	result := find(key)
	m.results.Store(key, result)
	return result
}
