package parallel

import (
	"errors"
	"slices"
	"strconv"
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

func TestMapKeepsTheOrder(t *testing.T) {
	got := Map([]int{3, 1, 2, 10}, strconv.Itoa)
	if want := []string{"3", "1", "2", "10"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestTryMapKeepsTheOrderOrReturnsAnItemsError(t *testing.T) {
	got, err := TryMap([]string{"3", "1", "2"}, strconv.Atoi)
	if want := []int{3, 1, 2}; err != nil || !slices.Equal(got, want) {
		t.Errorf("got %v and %v, want %v", got, err, want)
	}
	if _, err := TryMap([]string{"3", "one"}, strconv.Atoi); !errors.Is(err, strconv.ErrSyntax) {
		t.Errorf("got %v, want the error of the second item", err)
	}
}

func TestAMemoFindsEachResultOnce(t *testing.T) {
	var memo Memo[int, string]
	var asked []int
	var got []string
	for _, n := range []int{1, 2, 1, 1, 2} {
		got = append(got, memo.Get(n, func(n int) string {
			asked = append(asked, n)
			return strconv.Itoa(n)
		}))
	}
	if !slices.Equal(got, []string{"1", "2", "1", "1", "2"}) || !slices.Equal(asked, []int{1, 2}) {
		t.Errorf("got %q, and the function was asked for %v", got, asked)
	}
}

func TestEachReturnsAnItemsError(t *testing.T) {
	broken := errors.New("broken")
	err := Each([]error{nil, broken, nil}, func(err error) error { return err })
	if !errors.Is(err, broken) {
		t.Errorf("got %v, want the error of the second item", err)
	}
}
