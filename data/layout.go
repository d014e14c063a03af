package data

import (
	"io/fs"
	"net/url"
	"strconv"
	"strings"

	"almanac/internal/utc"
)

// The places in a store's folder. All paths have forward slashes.
const (
	// ManifestName is the file that says what is committed.
	ManifestName = "manifest.json"
	// WorkFolder holds what is not part of the store's content: locks, staged files and caches.
	WorkFolder = ".work"

	// opaqueFolder holds the write-once files, whose content the store does not know.
	opaqueFolder = "site/"
	// stagingFolder holds the files of a commit until they are moved into place.
	stagingFolder = WorkFolder + "/staging"
	// filesLock is shared by readers. The writer takes it to replace the manifest and move files.
	filesLock = WorkFolder + "/files.lock"
	// writerLock is held for as long as a writer is open, and writerName says by whom.
	writerLock = WorkFolder + "/writer.lock"
	writerName = WorkFolder + "/writer"
)

// repoKey is a repository's name in the manifest and in paths. GitHub ignores the case of names.
func repoKey(name string) string {
	return strings.ToLower(name)
}

// partitionPrefix is what stands between the table and the date in the paths of a repository's files.
func partitionPrefix(repo string) string {
	return "/repo=" + url.QueryEscape(repoKey(repo)) + "/day="
}

// partPath names one file of a table. The parts of a day are numbered from 0, with no gap.
func partPath(t Table, repo string, day utc.Time, part int) string {
	return t.Name() + partitionPrefix(repo) + day.Date() + "/part-" + strconv.Itoa(part) + ".parquet"
}

// stagedPath is where one version of a file waits to be moved into place.
func stagedPath(path string, entry fileEntry) string {
	return stagingFolder + "/" + checksum([]byte(path)) + "-" + entry.Sum
}

// isContentPath reports whether a manifest may list path. A manifest from elsewhere must not reach outside the store.
func isContentPath(path string) bool {
	if !fs.ValidPath(path) || strings.Contains(path, `\`) {
		return false
	}
	return strings.HasPrefix(path, opaqueFolder) || strings.HasSuffix(path, ".parquet")
}
