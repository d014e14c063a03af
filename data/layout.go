package data

import (
	"net/url"
	"regexp"
	"strconv"
	"strings"
)

// The places in a store's folder. All paths have forward slashes.
const (
	// ManifestName is the file that states the format, and says what is committed.
	ManifestName = "manifest.json"
	// WorkFolder holds what is not part of the store's content: locks, staged files and caches.
	WorkFolder = ".work"

	// manifestFolder holds the manifest of each repository, twice.
	manifestFolder = "manifests/"
	// opaqueFolder holds the write-once files, whose content the store does not know.
	opaqueFolder = "site/"
	// summaryFolder holds the summary of each repository that has one.
	summaryFolder = "summaries/"
	// stagingFolder holds the files of a commit until they are moved into place.
	stagingFolder = WorkFolder + "/staging"
	// stagedRoot is the next root manifest, and stagedRemovals lists the files that its commit deletes.
	stagedRoot     = stagingFolder + "/" + ManifestName
	stagedRemovals = stagingFolder + "/removals"
	// damagedFolder keeps what was left of each damaged file.
	damagedFolder = WorkFolder + "/damaged"
	// borrowedFolder keeps copies of files of the days that are away.
	borrowedFolder = WorkFolder + "/borrowed"
	// checkNotePath says when the files were last looked at for damage.
	checkNotePath = WorkFolder + "/checked"
	// filesLock is shared by readers. The writer takes it to replace the manifest and move files.
	filesLock = WorkFolder + "/files.lock"
	// writerLock is held for as long as a writer is open, and writerName says by whom.
	writerLock = WorkFolder + "/writer.lock"
	writerName = WorkFolder + "/writer"

	// noRepo is the key of the write-once files that belong to no repository.
	noRepo = "_"
)

var (
	tableName       = regexp.MustCompile(`^[a-z][a-z0-9_]*$`)
	partPattern     = regexp.MustCompile(`^([a-z][a-z0-9_]*)/repo=([^/]+)/day=([^/]+)/part-(\d+)\.parquet$`)
	manifestPattern = regexp.MustCompile(`^` + manifestFolder + `([^/]+)\.json(\.copy)?$`)
	stagedName      = regexp.MustCompile(`^([0-9a-f]{1,16}-[0-9a-f]{1,16}|manifest\.json|removals)$`)
)

// repoKey is a repository's name in the manifest and in paths. GitHub ignores the case of names.
func repoKey(name string) string {
	return strings.ToLower(name)
}

// manifestPaths names both copies of a repository's manifest. What it says cannot be fetched again.
func manifestPaths(key string) []string {
	first := manifestFolder + url.QueryEscape(key) + ".json"
	return []string{first, first + ".copy"}
}

// manifestKey is the repository whose manifest a path names, or "".
func manifestKey(path string) string {
	match := manifestPattern.FindStringSubmatch(path)
	if match == nil {
		return ""
	}
	key, _ := url.QueryUnescape(match[1]) // "" if it is not escaped as a key is
	return key
}

func summaryPath(key string) string {
	return summaryFolder + url.QueryEscape(key) + ".json"
}

// partPath names one file of a table.
func partPath(table, key, date string, number int) string {
	return table + "/repo=" + url.QueryEscape(key) + "/day=" + date + "/part-" + strconv.Itoa(number) + ".parquet"
}

// partPlace is what a partPath says.
type partPlace struct {
	table  string
	key    string
	date   string
	number int
}

func parsePartPath(path string) (place partPlace, ok bool) {
	match := partPattern.FindStringSubmatch(path)
	if match == nil || midnightOf(match[3]) == 0 {
		return partPlace{}, false
	}
	// What does not parse fails the comparison below.
	key, _ := url.QueryUnescape(match[2])
	number, _ := strconv.Atoi(match[4])
	place = partPlace{table: match[1], key: key, date: match[3], number: number}
	return place, partPath(place.table, repoKey(key), place.date, number) == path
}

// opaqueName is the whole name of one of a repository's write-once files.
func opaqueName(key, name string) string {
	if key == noRepo {
		return name
	}
	return key + "/" + name
}

func opaquePath(key, name string) string {
	return opaqueFolder + opaqueName(key, name)
}

// splitOpaqueName undoes opaqueName.
func splitOpaqueName(whole string) (key, name string) {
	pieces := strings.SplitN(whole, "/", 3)
	if len(pieces) < 3 {
		return noRepo, whole
	}
	return repoKey(pieces[0] + "/" + pieces[1]), pieces[2]
}

// stagedPath is where one version of a file waits to be moved into place.
func (f file) stagedPath() string {
	return stagingFolder + "/" + checksum([]byte(f.path)) + "-" + f.Sum
}
