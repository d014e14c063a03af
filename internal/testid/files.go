package testid

import (
	"path"
	"strings"
)

// dotted writes a file's path as the start of a JUnit classname: tests/test_a.py gives tests.test_a.
func dotted(file string) string {
	withoutExtension := strings.TrimSuffix(file, path.Ext(file))
	return strings.ReplaceAll(withoutExtension, "/", ".")
}

// InJUnit is the id that a JUnit report gives to a test that pytest itself spells as id:
// tests/test_a.py::TestB::test_c[1] gives tests.test_a.TestB::test_c[1].
func (id ID) InJUnit() ID {
	// Parameters may hold anything, the separator included.
	base, _, _ := strings.Cut(string(id), "[")
	parameters := string(id)[len(base):]
	parts := ID(base).Parts()
	if len(parts) == 1 {
		return id
	}
	last := len(parts) - 1
	parts[0] = dotted(parts[0])
	return New(strings.Join(parts[:last], "."), parts[last]+parameters)
}

// FileFinder tells which of some files a test belongs to.
type FileFinder struct {
	files    map[string]bool
	byDotted map[string]string
}

// sourceRoots are the folders below which a file's path is its class, as in src/test/java.
var sourceRoots = []string{"/java/", "/kotlin/", "/scala/", "/groovy/"}

// NewFileFinder indexes the files.
func NewFileFinder(files []string) *FileFinder {
	f := &FileFinder{files: map[string]bool{}, byDotted: map[string]string{}}
	for _, file := range files {
		f.files[file] = true
		f.byDotted[dotted(file)] = file
	}
	for _, file := range files {
		for _, root := range sourceRoots {
			_, class, found := strings.Cut(file, root)
			if found && f.byDotted[dotted(class)] == "" {
				f.byDotted[dotted(class)] = file
			}
		}
	}
	return f
}

// Find returns the file that the id starts with, or that the longest dotted prefix of its class names.
// If there is none, it returns the id's group, and false.
func (f *FileFinder) Find(id ID) (string, bool) {
	group := id.Group()
	if file := strings.TrimPrefix(group, "./"); f.files[file] {
		return file, true
	}
	prefix := group
	for f.byDotted[prefix] == "" {
		dot := strings.LastIndexAny(prefix, ".$")
		if dot < 0 {
			return group, false
		}
		prefix = prefix[:dot]
	}
	return f.byDotted[prefix], true
}
