package collect

import (
	"hash/maphash"
	"math/bits"
)

// Index finds the position of a key in a list that its owner keeps. It holds no key, so on hundreds of thousands of
// test names it takes a quarter of a map's memory and about half of its time. The zero value is empty.
type Index struct {
	slots []slot // their number is a power of two, and at most half of them are used
	used  int
}

// slot is empty if its hash is 0.
type slot struct {
	hash     Hash
	position int32
}

// Hash stands for a key in an Index. It differs from one process to the next, and is never 0.
type Hash uint32

var hashSeed = maphash.MakeSeed()

// HashOf hashes a key.
func HashOf(key string) Hash {
	return max(Hash(maphash.String(hashSeed, key)), 1)
}

// HashOfBytes is HashOf for bytes.
func HashOfBytes(key []byte) Hash {
	return max(Hash(maphash.Bytes(hashSeed, key)), 1)
}

// With is the hash of a key of two parts.
func (h Hash) With(next Hash) Hash {
	const oddMultiplier = 0x9e3779b1 // so that the order of the parts matters
	return max(h*oddMultiplier+next, 1)
}

// Find returns the position of the key that has this hash. Different keys can share one, so isAt must tell whether the
// key at a position is the one that is wanted.
func (x *Index) Find(hash Hash, isAt func(position int32) bool) (position int32, found bool) {
	if x.used == 0 {
		return 0, false
	}
	mask := Hash(len(x.slots) - 1)
	for i := hash & mask; x.slots[i].hash != 0; i = (i + 1) & mask {
		if s := x.slots[i]; s.hash == hash && isAt(s.position) {
			return s.position, true
		}
	}
	return 0, false
}

// Add notes the position of a key that the index lacks.
func (x *Index) Add(hash Hash, position int32) {
	x.Grow(1)
	x.place(slot{hash: hash, position: position})
	x.used++
}

// Grow makes room for so many more keys.
func (x *Index) Grow(more int) {
	needed := 2 * (x.used + more)
	if needed <= len(x.slots) {
		return
	}
	old := x.slots
	x.slots = make([]slot, 1<<bits.Len(uint(needed-1)))
	for _, s := range old {
		if s.hash != 0 {
			x.place(s)
		}
	}
}

func (x *Index) place(s slot) {
	mask := Hash(len(x.slots) - 1)
	i := s.hash & mask
	for x.slots[i].hash != 0 {
		i = (i + 1) & mask
	}
	x.slots[i] = s
}
