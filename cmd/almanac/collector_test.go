package main

import "testing"

func TestTheMemoryLimitRisesWithALargeHeap(t *testing.T) {
	const mebibyte = 1 << 20
	tests := []struct{ live, limit int64 }{
		{live: 0, limit: 256},
		{live: 200, limit: 256},
		{live: 800, limit: 1000},
	}
	for _, test := range tests {
		if got := memoryLimit(test.live*mebibyte) / mebibyte; got != test.limit {
			t.Errorf("with %d MiB live, the limit is %d MiB, want %d", test.live, got, test.limit)
		}
	}
}
