package artifact

import (
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"almanac/harvest/junit"
)

// ReadPath reads a file, or all files under a folder, as if they had been uploaded as one artifact.
func ReadPath(root string, repeats junit.Repeats) (*Contents, error) {
	info, err := os.Stat(root)
	if err != nil {
		return nil, err
	}
	return unpack(0, 0, repeats, func(u *unpacking) error {
		read := func(path string) error {
			return u.readMember(filepath.ToSlash(path), func() (io.ReadCloser, error) { return os.Open(path) }, 0)
		}
		if !info.IsDir() {
			return read(root)
		}
		return fs.WalkDir(os.DirFS(root), ".", func(path string, entry fs.DirEntry, err error) error {
			if err != nil {
				return fmt.Errorf("%s: %w", root, err)
			}
			if !entry.Type().IsRegular() {
				return nil
			}
			return read(filepath.Join(root, path))
		})
	})
}

// Empty reports whether nothing in it is of a format that almanac reads.
func (c *Contents) Empty() bool {
	return len(c.Reports) == 0 && c.Traces == nil && len(c.Measurements) == 0
}
