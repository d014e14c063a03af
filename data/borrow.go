package data

import (
	"os"
	"path/filepath"
	"slices"
	"sync"
	"syscall"
)

var spareContents = sync.Pool{New: func() any { return new([]byte) }}

// parseBorrowed is parseFile for a parser that keeps nothing of the content, whose memory then serves the next file.
// Fresh memory for each would cost a scan more than the reading does.
func (s *Store) parseBorrowed(f file, parse func(content []byte) error) error {
	content := spareContents.Get().(*[]byte)
	defer spareContents.Put(content)
	dir, isOnDisk := s.files.(folder)
	if !isOnDisk || f.away || !dir.readWhole(f, content) {
		return s.parseFile(f, parse) // that knows where else to look, and what to call the damage
	}
	if err := parse(*content); err != nil {
		return s.noteDamage(f.path, err.Error())
	}
	return nil
}

// readWhole reports whether one read gave the file as it was committed. A report opens a thousand small files, so each
// call to the system counts.
func (dir folder) readWhole(f file, into *[]byte) bool {
	if f.Size < 0 || f.Size > maxPartBytes {
		return false
	}
	// O_NONBLOCK means nothing to a plain file, but spares Go from setting it and taking it back.
	opened, err := os.OpenFile(filepath.Join(string(dir), f.path), os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return false
	}
	defer func() { _ = opened.Close() }() // it is only read
	room := int(f.Size) + 1               // to tell if it has grown
	*into = slices.Grow((*into)[:0], room)[:room]
	count, err := opened.Read(*into)
	*into = (*into)[:count]
	return err == nil && f.describes(*into)
}
