package testid

import (
	"regexp"
	"strings"

	"almanac/internal/clean"
)

// This file makes the paths in an id the same in every run and on every system.

const (
	slash    = `(?:/|\\{1,2})` // some runners double a backslash
	pathPart = `[\w.~@+-]+`
	// temporaryRoots are the temporary folders of Linux, macOS, Windows and GitHub's runners.
	temporaryRoots = `(?:/private)?(?:/var)?/tmp` +
		`|(?:/private)?/var/folders/[\w+-]+/[\w+-]+/T` +
		`|[A-Za-z]:(?:` + slash + pathPart + `)*?` + slash + `_?(?i:te?mp)` +
		`|(?:/` + pathPart + `)*/_temp`
)

var (
	// temporaryPath matches what comes before a temporary path, and the path below its root.
	temporaryPath = regexp.MustCompile(`(^|[^\w.~])(?:` + temporaryRoots + `)((?:` + slash + pathPart + `)+)`)
	// pytestSession matches the folders that pytest numbers for each session and each worker.
	pytestSession = regexp.MustCompile(`^pytest-of-[^/]+/pytest-\d+(?:/popen-gw\d+)?`)
	// libraryName matches the names that Python, mktemp, Rust and .NET make up.
	libraryName = regexp.MustCompile(`^(?:tmp[a-z0-9_]{8}|tmp\.\w{10}|\.tmp\w{6}|tmp\w{4,6}\.tmp)(?:$|\.)`)
	// counter matches a process id, a time or a random number.
	counter = regexp.MustCompile(`\d{4}`)
	// randomEnding matches the characters that mkdtemp adds to a prefix.
	randomEnding  = regexp.MustCompile(`[-_.]([A-Za-z0-9]{6}|[a-z0-9_]{8})$`)
	plainWord     = regexp.MustCompile(`^[A-Z]?[a-z_]+\d?$`)
	fileExtension = regexp.MustCompile(`\w(\.[a-z][a-z0-9]{0,6})$`)
	// windowsFile matches a path with a backslash that ends in a file's name and extension.
	windowsFile = regexp.MustCompile(`(?:[\w.~@+:-]*\\{1,2})+\w[\w.~@+-]*\.[a-z][a-z0-9]{0,6}\b`)

	forwardSlashes = strings.NewReplacer(`\\`, "/", `\`, "/")
)

func mayHaveTemporaryPath(text string) bool {
	if strings.Contains(text, `\`) {
		return true
	}
	return strings.Contains(text, "mp/") || strings.Contains(text, "/T/")
}

// withoutTemporaryFolders writes <tmp> for a temporary root and the made-up name below it.
// A path with a fixed name, such as /tmp/config.yml, is left as it is.
func withoutTemporaryFolders(text string) string {
	return temporaryPath.ReplaceAllStringFunc(text, func(match string) string {
		parts := temporaryPath.FindStringSubmatch(match)
		lead := parts[1]
		below := strings.TrimPrefix(forwardSlashes.Replace(parts[2]), "/")
		madeUp := madeUpStart(below)
		if madeUp == "" {
			return match
		}
		return lead + "<tmp>" + below[len(madeUp):]
	})
}

// madeUpStart is the start of a path below a temporary root that was made up at run time, or else empty.
// It leaves out a file's extension.
func madeUpStart(path string) string {
	if session := pytestSession.FindString(path); session != "" {
		return session
	}
	name, _, isFolder := strings.Cut(path, "/")
	stem := name
	if extension := fileExtension.FindStringSubmatch(name); extension != nil && !isFolder {
		stem = strings.TrimSuffix(name, extension[1])
	}
	if libraryName.MatchString(name) || counter.MatchString(stem) || clean.LooksRandom(stem) {
		return stem
	}
	if ending := randomEnding.FindStringSubmatch(stem); ending != nil && !plainWord.MatchString(ending[1]) {
		return stem
	}
	return ""
}

// withForwardSlashes rewrites the paths of files. Other backslashes stay: those of a PHP class, or of an escape.
func withForwardSlashes(text string) string {
	group, name, hasName := strings.Cut(text, separator)
	if hasName && !strings.Contains(group, `\.`) {
		text = Path(group) + separator + name
	}
	return windowsFile.ReplaceAllStringFunc(text, forwardSlashes.Replace)
}

// Path gives a file's path with forward slashes. Text that does not end in a file's extension is left as it is.
func Path(file string) string {
	if !strings.Contains(file, `\`) || !fileExtension.MatchString(file) {
		return file
	}
	return forwardSlashes.Replace(file)
}
