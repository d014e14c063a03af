package data

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"almanac/internal/collect"
	"almanac/internal/parallel"
)

// Verify checks every committed file, and looks in dir for files of tables that no manifest lists.
// It returns the number of files and rows, and an error that names each bad file.
func (s *Store) Verify(dir string) (files, rows int, err error) {
	if err := s.findDamage(s.allFiles()); err != nil {
		return 0, 0, err
	}
	var problems []error
	for _, damage := range s.Damage() {
		problems = append(problems, damage)
	}
	paths := s.Paths()
	for _, t := range allTables {
		found, _ := fs.Glob(os.DirFS(dir), t.Name()+"/*/*/*.parquet") // the pattern is well formed
		for _, path := range found {
			if _, listed := slices.BinarySearch(paths, path); !listed {
				const format = "%s is not part of the store, and would double rows in a glob; move it away"
				problems = append(problems, fmt.Errorf(format, path))
			}
		}
	}
	for _, m := range s.manifests {
		for _, day := range m.Days {
			for _, parts := range day {
				rows += rowsIn(parts)
			}
		}
	}
	return len(paths), rows, errors.Join(problems...)
}

// findDamage reads files, and notes those that are damaged. The error is any other.
func (s *Store) findDamage(files []file) error {
	return parallel.Each(files, func(f file) error {
		if _, err := s.read(f); !isDamage(err) {
			return err
		}
		return nil
	})
}

// Recheck reads the committed files of some paths, and notes those that are damaged.
func (s *Store) Recheck(paths []string) error {
	if len(paths) == 0 {
		return nil
	}
	files := collect.Filter(s.contentFiles(), func(f file) bool { return slices.Contains(paths, f.path) })
	if err := prefetch(s.files, pathsOf(files)); err != nil {
		return err
	}
	return s.findDamage(files)
}

// CheckSizes finds a repository's files that are missing or cut short, so that a Repo taken afterwards leaves out their
// days. It is far quicker than Verify, as it reads no good file.
func (s *Store) CheckSizes(dir, repo string) error {
	const filesAtATime = 256
	files := s.manifest(s.keyOf(repo)).files()
	return parallel.Each(slices.Collect(slices.Chunk(files, filesAtATime)), func(some []file) error {
		return s.findDamage(collect.Filter(some, func(f file) bool {
			info, err := os.Stat(filepath.Join(dir, f.path))
			return err != nil || info.Size() != f.Size
		}))
	})
}

// AroundDamage calls read. If that meets a damaged file, it finds them all and calls read again, which must take its
// Repo anew. Damage to a file that is away is found only by reading it, so that can happen more than once.
func (s *Store) AroundDamage(read func() error) error {
	err := read()
	if !isDamage(err) {
		return err
	}
	if err := s.findDamage(s.allFiles()); err != nil {
		return err
	}
	for {
		known := len(s.Damage())
		if err := read(); !isDamage(err) || len(s.Damage()) == known {
			return err
		}
	}
}
