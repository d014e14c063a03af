// Package owners finds a test's owners in the checkout's CODEOWNERS.
package owners

import (
	"context"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"almanac/internal/clean"
	"almanac/internal/git"
	"almanac/internal/testid"
)

// Owners answers for the tests of one checkout.
type Owners struct {
	rules  []rule
	finder *testid.FileFinder
	// files maps every tracked file to itself, and the folder of every Go package to its first test file.
	files map[string]string
	// crates has the folder of each Rust package.
	crates map[string]string
}

// Load reads the CODEOWNERS that GitHub would, under root. It returns nil if there is none.
func Load(ctx context.Context, root string) *Owners {
	for _, folder := range []string{".github", ".", "docs"} {
		text, err := clean.ReadFile(filepath.Join(root, folder, "CODEOWNERS"))
		if err != nil {
			continue
		}
		// If this fails, a test still gets its owners when its report names its file.
		tracked, _ := git.Here(ctx, "-C", root, "ls-files", "-z")
		files := git.Names(tracked)
		o := New(string(text), files)
		o.crates = findCrates(root, files)
		return o
	}
	return nil
}

// New reads the text of a CODEOWNERS file. Like GitHub, it skips a line that is not valid.
func New(text string, tracked []string) *Owners {
	o := &Owners{finder: testid.NewFileFinder(tracked), files: map[string]string{}}
	for line := range strings.Lines(text) {
		if parsed, valid := parseRule(line); valid {
			o.rules = append(o.rules, parsed)
		}
	}
	for _, file := range tracked {
		o.files[file] = file
		folder := path.Dir(file)
		if strings.HasSuffix(file, "_test.go") && o.files[folder] == "" {
			o.files[folder] = file
		}
	}
	return o
}

// Of names the owners of a test, separated by spaces. reported is the file that its report gave, if any.
// A test whose file is not known has no owners, because a rule for every file might name the wrong people.
func (o *Owners) Of(test testid.ID, reported string) string {
	file := o.fileOf(test, reported)
	if file == "" {
		return ""
	}
	return o.OfFile(file)
}

// OfFile names the owners of a file, given by its path from the top of the checkout.
func (o *Owners) OfFile(file string) string {
	file = path.Clean(file)
	for _, r := range slices.Backward(o.rules) { // the last that matches wins
		if r.paths.MatchString(file) {
			return strings.Join(r.owners, " ")
		}
	}
	return ""
}

// fileOf finds a test's file in the checkout, by the surest means first. It is empty if none works.
func (o *Owners) fileOf(test testid.ID, reported string) string {
	if file := o.fileAtEndOf(strings.ReplaceAll(reported, `\`, "/")); file != "" {
		return file
	}
	if file := o.fileInCrate(test); file != "" {
		return file
	}
	if file, found := o.finder.Find(test); found {
		return file
	}
	if file := o.fileAtEndOf(test.Group()); file != "" {
		return file
	}
	if path.IsAbs(reported) {
		return ""
	}
	return reported
}

// fileAtEndOf drops folders from the start of a path on a runner, or of a Go import path, until the checkout has it.
func (o *Owners) fileAtEndOf(name string) string {
	for name != "" {
		if file := o.files[name]; file != "" {
			return file
		}
		_, name, _ = strings.Cut(name, "/")
	}
	return ""
}
