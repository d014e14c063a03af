package columns

import (
	"encoding/binary"
	"errors"
)

var errBadRuns = errors.New("a page's runs are malformed")

// runs is a page's numbers in Parquet's hybrid encoding. In each run, one number is repeated or several are packed.
type runs struct {
	all []run
	// bytes has padding after its end.
	bytes []byte
	width uint // of a packed number, in bits
}

type run struct {
	// start and end are the places of its first number, and of the next run's.
	start int32
	end   int32
	// number is the one that is repeated. If they are packed, it is the offset of their bytes.
	number uint32
	packed bool
}

// parse finds the runs of count numbers. encoded must have padding.
func (r *runs) parse(encoded []byte, width uint, count int) error {
	const mostBits = 32
	const numbersInPack = 8
	if width > mostBits {
		return errBadRuns
	}
	r.bytes = encoded[:len(encoded)+padding]
	r.width = width
	all := r.all[:0]
	mask := uint32(uint64(1)<<width - 1)
	offset := 0
	for start := 0; start < count; {
		header, headerBytes := binary.Uvarint(encoded[offset:])
		if headerBytes <= 0 || header>>1 > mostRows {
			return errBadRuns
		}
		offset += headerBytes
		length := int(header >> 1)
		next := run{start: int32(start), packed: header&1 != 0}
		if next.packed {
			next.number = uint32(offset)
			offset += length * int(width)
			length *= numbersInPack
		} else {
			next.number = binary.LittleEndian.Uint32(r.bytes[offset:]) & mask
			offset += int(width+7) / 8
		}
		if offset > len(encoded) {
			return errBadRuns
		}
		start = min(start+length, count)
		next.end = int32(start)
		all = append(all, next)
	}
	r.all = all
	return nil
}

// packedAt is the number at a place in a packed run.
func (r *runs) packedAt(in run, place int32) uint32 {
	bit := uint(place-in.start) * r.width
	word := binary.LittleEndian.Uint64(r.bytes[uint(in.number)+bit/8:])
	return uint32(word >> (bit % 8) & (1<<(r.width%64) - 1))
}

// expand fills numbers with all of them.
func (r *runs) expand(numbers []uint32) {
	for _, one := range r.all {
		own := numbers[one.start:one.end]
		if one.packed {
			r.unpack(one, own)
			continue
		}
		for i := range own {
			own[i] = one.number
		}
	}
}

// unpack fills numbers with those of a packed run.
func (r *runs) unpack(in run, numbers []uint32) {
	bytes := r.bytes[in.number:]
	width := r.width
	mask := uint64(1)<<width - 1
	bit := uint(0)
	for i := range numbers {
		numbers[i] = uint32(binary.LittleEndian.Uint64(bytes[bit/8:bit/8+8]) >> (bit % 8) & mask)
		bit += width
	}
}

// gather sets the number at each place, which is a row less firstRow. The rows ascend, and are all in the page.
func (r *runs) gather(rows []int32, firstRow int32, numbers []uint32) {
	left := r.all
	for i, row := range rows {
		place := row - firstRow
		for left[0].end <= place {
			left = left[1:]
		}
		if left[0].packed {
			numbers[i] = r.packedAt(left[0], place)
		} else {
			numbers[i] = left[0].number
		}
	}
}

// find adds the rows whose number is marked.
func (r *runs) find(marks []bool, firstRow int32, found *Found) error {
	for _, one := range r.all {
		if one.packed {
			if err := r.findPacked(one, marks, firstRow, found); err != nil {
				return err
			}
			continue
		}
		if int(one.number) >= len(marks) {
			return errBadIndex
		}
		for place := one.start; place < one.end && marks[one.number]; place++ {
			found.add(firstRow+place, one.number)
		}
	}
	return nil
}

// findPacked is the innermost loop of a scan, and so has packedAt's work spelled out.
func (r *runs) findPacked(in run, marks []bool, firstRow int32, found *Found) error {
	bytes := r.bytes[in.number:]
	width := r.width
	mask := uint64(1)<<width - 1
	bit := uint(0)
	for place := in.start; place < in.end; place++ {
		number := binary.LittleEndian.Uint64(bytes[bit/8:bit/8+8]) >> (bit % 8) & mask
		if number >= uint64(len(marks)) {
			return errBadIndex
		}
		if marks[number] {
			found.add(firstRow+place, uint32(number))
		}
		bit += width
	}
	return nil
}
