package testreport

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
)

// FramesGoTest reports whether a line of output only says that a Go test began or ended.
func FramesGoTest(line []byte) bool {
	line = bytes.TrimLeft(line, " \t")
	return bytes.HasPrefix(line, []byte("=== ")) || bytes.HasPrefix(line, []byte("--- "))
}

// EachLine calls visit with each line of r, without its ending, until visit fails. No line outlives its call.
func EachLine(r io.Reader, visit func(line []byte) error) error {
	lines := bufio.NewScanner(r)
	lines.Buffer(nil, MaxToken)
	for lines.Scan() {
		if err := visit(lines.Bytes()); err != nil {
			return err
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return fmt.Errorf("%w: a line is longer than %d MiB", ErrLimit, MaxToken>>20)
	}
	return lines.Err()
}
