package data

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// Verify checks every committed file, and looks in dir for tables that the manifest does not list.
// It returns the number of files and rows, and an error that names each bad file.
func (s *Store) Verify(dir string) (files, rows int, err error) {
	var problems []error
	for _, path := range s.Paths() {
		_, err := s.File(path)
		problems = append(problems, err)
		rows += s.manifest.Files[path].Rows
	}
	for _, t := range allTables {
		found, _ := fs.Glob(os.DirFS(dir), t.Name()+"/*/*/*.parquet") // the pattern is well formed
		for _, path := range found {
			if _, listed := s.manifest.Files[path]; !listed {
				problems = append(problems, fmt.Errorf("%s is not part of the store, and would double rows in a glob; move it away", path))
			}
		}
	}
	return len(s.manifest.Files), rows, errors.Join(problems...)
}

// CheckSizes finds a file in dir that is missing or cut, for a fraction of the time that Verify takes.
func (s *Store) CheckSizes(dir string) error {
	for _, path := range s.Paths() {
		if info, err := os.Stat(filepath.Join(dir, path)); err != nil || info.Size() != s.manifest.Files[path].Size {
			if _, err := s.File(path); err != nil {
				return err
			}
		}
	}
	return nil
}
