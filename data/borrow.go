package data

import (
	"bytes"
	"os"
	"path/filepath"
	"sync"
)

var spareContents = sync.Pool{New: func() any { return new(bytes.Buffer) }}

// parseBorrowed is parseFile for a parser that keeps nothing of the content, whose memory then serves the next file.
// Fresh memory for each would cost a scan more than the reading does.
func (s *Store) parseBorrowed(f file, parse func(content []byte) error) error {
	content := spareContents.Get().(*bytes.Buffer)
	defer spareContents.Put(content)
	dir, isOnDisk := s.files.(folder)
	if !isOnDisk || dir.readInto(content, f) != nil || !f.describes(content.Bytes()) {
		return s.parseFile(f, parse) // that knows where else to look, and what to call the damage
	}
	if err := parse(content.Bytes()); err != nil {
		return s.noteDamage(f.path, err.Error())
	}
	return nil
}

func (dir folder) readInto(content *bytes.Buffer, f file) error {
	opened, err := os.Open(filepath.Join(string(dir), f.path))
	if err != nil {
		return err
	}
	defer func() { _ = opened.Close() }() // it is only read
	content.Reset()
	content.Grow(int(min(max(f.Size, 0), maxPartBytes)) + bytes.MinRead)
	_, err = content.ReadFrom(opened)
	return err
}
