package artifact

import (
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"almanac/data"
	"almanac/harvest/junit"
)

// ReadPath reads a file, or all files under a folder, as if they had been uploaded as one artifact.
func ReadPath(root string, repeats junit.Repeats) (*Contents, error) {
	info, err := os.Stat(root)
	if err != nil {
		return nil, err
	}
	return unpack(&data.Artifact{}, repeats, func(u *unpacking) error {
		if info.IsDir() {
			return u.readFolder(root)
		}
		return u.readLocalFile(root)
	})
}

func (u *unpacking) readFolder(root string) error {
	return fs.WalkDir(os.DirFS(root), ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return fmt.Errorf("%s: %w", root, err)
		}
		if !entry.Type().IsRegular() {
			return nil
		}
		return u.readLocalFile(filepath.Join(root, path))
	})
}

func (u *unpacking) readLocalFile(path string) error {
	open := func() (io.ReadCloser, error) { return os.Open(path) }
	return u.readMember(filepath.ToSlash(path), open, 0)
}
