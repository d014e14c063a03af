package night

import (
	"errors"
	"fmt"
	"hash/crc32"
	"strconv"
	"strings"
)

// mostLegs is the most jobs that GitHub lets a matrix have.
const mostLegs = 256

// Leg is one job of a matrix that shares out an organisation's harvest. The zero value is all of it.
// It is the value of a flag, written I/N.
type Leg struct {
	number int // from 1
	of     int
}

// IsGiven reports whether the night is that of one leg.
func (l *Leg) IsGiven() bool { return l.of > 0 }

// Has reports whether a repository is this leg's. It goes by GitHub's id, which a rename keeps.
func (l *Leg) Has(id int64) bool {
	if !l.IsGiven() {
		return true
	}
	hash := crc32.ChecksumIEEE([]byte(strconv.FormatInt(id, 10)))
	return int(hash%uint32(l.of)) == l.number-1
}

// Set reads I/N.
func (l *Leg) Set(text string) error {
	first, second, _ := strings.Cut(text, "/")
	number, numberErr := strconv.Atoi(strings.TrimSpace(first))
	of, ofErr := strconv.Atoi(strings.TrimSpace(second))
	if errors.Join(numberErr, ofErr) != nil || number < 1 || number > of || of > mostLegs {
		return fmt.Errorf("write I/N like 2/4, with I from 1 to N, and N at most %d", mostLegs)
	}
	*l = Leg{number: number, of: of}
	return nil
}

func (l *Leg) String() string {
	if !l.IsGiven() {
		return ""
	}
	return fmt.Sprintf("%d/%d", l.number, l.of)
}

// Type names the flag's value.
func (*Leg) Type() string { return "leg" }
