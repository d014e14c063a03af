package collect

// Cycle is a map that lists its keys in the order in which they first came. It is quickest if they come again and again
// in that order, as the steps of a job do: it then hashes none. The zero value is empty.
type Cycle[K comparable, V any] struct {
	keys   []K
	values []*V
	places map[K]int
	// next is the place of the key that is expected.
	next int
}

// Entry returns the value at key, adding a zero one if there is none.
func (c *Cycle[K, V]) Entry(key K) *V {
	if c.next == len(c.keys) {
		c.next = 0
	}
	place := c.next
	if len(c.keys) == 0 || c.keys[place] != key {
		place = c.findOrAdd(key)
	}
	c.next = place + 1
	return c.values[place]
}

func (c *Cycle[K, V]) findOrAdd(key K) int {
	if place, known := c.places[key]; known {
		return place
	}
	if c.places == nil {
		c.places = map[K]int{}
	}
	place := len(c.keys)
	c.places[key] = place
	c.keys = append(c.keys, key)
	c.values = append(c.values, new(V))
	return place
}

// Keys lists the keys. The list must not be changed.
func (c *Cycle[K, V]) Keys() []K {
	return c.keys
}
