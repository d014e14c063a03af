package remote

import (
	"os"
	"path/filepath"
)

// The spool keeps on disk the files that were fetched ahead, as a pull can be larger than the memory.

func (b Bucket) spoolFolder() string {
	return filepath.Join(b.Cache, "s3")
}

func (b Bucket) spoolPath(file bucketFile) string {
	return filepath.Join(b.spoolFolder(), file.Stamp)
}

func (b Bucket) spool(file bucketFile, content []byte) error {
	if err := os.MkdirAll(b.spoolFolder(), 0o755); err != nil {
		return err
	}
	return os.WriteFile(b.spoolPath(file), content, 0o644)
}

func (b Bucket) hasSpooled(file bucketFile) bool {
	_, err := os.Stat(b.spoolPath(file))
	return err == nil
}

// spooled does not find a file that a kill cut short.
func (b Bucket) spooled(file bucketFile) (content []byte, found bool) {
	if b.Cache == "" {
		return nil, false
	}
	content, err := os.ReadFile(b.spoolPath(file))
	return content, err == nil && file.describes(content)
}

func (b Bucket) emptySpool() {
	if b.Cache != "" {
		_ = os.RemoveAll(b.spoolFolder()) // the next call tries again
	}
}
