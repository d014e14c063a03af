package parallel

import (
	"errors"
	"sync/atomic"
	"testing"
)

func TestDoVisitsEveryItemOnce(t *testing.T) {
	var sum atomic.Int64
	Do([]int64{1, 10, 100, 1000}, func(n int64) { sum.Add(n) })
	if sum.Load() != 1111 {
		t.Errorf("the items add up to %d, want 1111", sum.Load())
	}
}

func TestEachReturnsAnItemsError(t *testing.T) {
	broken := errors.New("broken")
	err := Each([]error{nil, broken, nil}, func(err error) error { return err })
	if !errors.Is(err, broken) {
		t.Errorf("got %v, want the error of the second item", err)
	}
}
