package data

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// Verify checks every committed file, and looks in dir for files of tables that the manifest does not list.
// It returns the number of files and rows, and an error that names each bad file.
func (s *Store) Verify(dir string) (files, rows int, err error) {
	var problems []error
	for _, path := range s.Paths() {
		if _, err := s.File(path); err != nil {
			problems = append(problems, err)
		}
		rows += s.manifest.Files[path].Rows
	}
	for _, path := range s.strayFiles(dir) {
		stray := fmt.Errorf("%s is not part of the store, and would double rows in a glob; move it away", path)
		problems = append(problems, stray)
	}
	return len(s.manifest.Files), rows, errors.Join(problems...)
}

func (s *Store) strayFiles(dir string) []string {
	var strays []string
	for _, t := range allTables {
		found, _ := fs.Glob(os.DirFS(dir), t.Name()+"/*/*/*.parquet") // the pattern is well formed
		for _, path := range found {
			if !s.has(path) {
				strays = append(strays, path)
			}
		}
	}
	return strays
}

// CheckSizes finds a file in dir that is missing or cut short. It is far quicker than Verify, as it reads no good file.
func (s *Store) CheckSizes(dir string) error {
	for _, path := range s.Paths() {
		info, err := os.Stat(filepath.Join(dir, path))
		if err == nil && info.Size() == s.manifest.Files[path].Size {
			continue
		}
		// File also looks in the staging folder, and otherwise names the damage.
		if _, err := s.File(path); err != nil {
			return err
		}
	}
	return nil
}
