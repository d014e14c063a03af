package collect

import "slices"

// Room hands out the parts of one allocation, so that many small values cost one and lie side by side. All of it stays
// in memory for as long as any part does. Once it is used up, or if it is the zero value, each part is allocated anew.
type Room[T any] struct {
	free []T
}

// NewRoom has room for so many values.
func NewRoom[T any](size int) Room[T] {
	return Room[T]{free: make([]T, size)}
}

// Take returns count zero values, or nil for none. An append to them overwrites no other part.
func (r *Room[T]) Take(count int) []T {
	if count == 0 {
		return nil
	}
	if count > len(r.free) {
		return make([]T, count)
	}
	taken := r.free[:count:count]
	r.free = r.free[count:]
	return taken
}

// New returns one zero value.
func (r *Room[T]) New() *T {
	return &r.Take(1)[0]
}

// Spare is for a list whose length is not known beforehand: append to it, and hand the result to Keep before the room
// is used again.
func (r *Room[T]) Spare() []T {
	return r.free[:0]
}

// Keep takes a list that began as Spare out of the room. It returns nil for an empty one.
func (r *Room[T]) Keep(list []T) []T {
	if len(list) == 0 {
		return nil
	}
	r.free = r.free[min(len(list), len(r.free)):]
	return slices.Clip(list)
}
