package columns

import (
	"slices"
	"testing"
)

// FuzzRuns stands in for the bytes of a page, which its checksum keeps FuzzRead from changing.
func FuzzRuns(f *testing.F) {
	f.Add([]byte{0x06, 0x02, 0x03, 0x88, 0xc6, 0xfa}, uint8(3), uint8(11))
	f.Fuzz(func(t *testing.T, encoded []byte, width, count uint8) {
		var r runs
		if r.parse(slices.Grow(encoded, padding), uint(width), int(count)) != nil {
			return
		}
		all := make([]uint32, count)
		r.expand(all)
		rows := make([]int32, count)
		for i := range rows {
			rows[i] = int32(i)
		}
		gathered := make([]uint32, count)
		r.gather(rows, 0, gathered)
		if !slices.Equal(all, gathered) {
			t.Errorf("expanded %v, but gathered %v", all, gathered)
		}
	})
}
