package collect

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// Each part is filled with its own number. One that shared memory with another would show that one's.
func TestThePartsOfARoomNeverOverlap(t *testing.T) {
	for seed := range uint64(200) {
		rng := rand.New(rand.NewPCG(seed, 0))
		room := NewRoom[int](rng.IntN(30))
		var got, want [][]int
		for number := 1; number <= 12; number++ {
			length := rng.IntN(6)
			filled := slices.Repeat([]int{number}, length)
			var part []int
			if rng.IntN(2) == 0 {
				part = room.Take(length)
				if slices.ContainsFunc(part, func(value int) bool { return value != 0 }) {
					t.Fatalf("seed %d: Take gave %v, want zero values", seed, part)
				}
				copy(part, filled)
			} else {
				part = append(room.Spare(), filled[:length/2]...)
				part = append(part, filled[length/2:]...) // which may outgrow the room
				part = room.Keep(part)
			}
			got = append(got, part)
			want = append(want, filled)
		}
		for i := range got {
			got[i] = append(got[i], -1)
			want[i] = append(want[i], -1)
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Fatalf("seed %d (-want +got):\n%s", seed, diff)
		}
	}
}

func TestARoomAllocatesOnlyOnceItIsUsedUp(t *testing.T) {
	const size = 100
	var last *int
	allocations := testing.AllocsPerRun(10, func() {
		room := NewRoom[int](size)
		for range size + 1 {
			last = room.New()
		}
	})
	if allocations != 2 || *last != 0 {
		t.Errorf("%v allocations and a last value of %d, want 2 and 0", allocations, *last)
	}
}
