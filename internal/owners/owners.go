// Package owners finds a test's owners in the checkout's CODEOWNERS.
package owners

import (
	"context"
	"path"
	"path/filepath"
	"strings"

	"github.com/hmarr/codeowners"

	"almanac/internal/clean"
	"almanac/internal/git"
	"almanac/internal/testid"
)

// Owners answers for the tests of one checkout.
type Owners struct {
	rules  codeowners.Ruleset
	finder *testid.FileFinder
	// paths maps every tracked file to itself, and every folder to a Go test file in it.
	paths map[string]string
}

// Load reads the CODEOWNERS that GitHub would, under root. It returns nil if there is none.
func Load(ctx context.Context, root string) *Owners {
	for _, folder := range []string{".github", ".", "docs"} {
		if text, err := clean.ReadFile(filepath.Join(root, folder, "CODEOWNERS")); err == nil {
			tracked, _ := git.Here(ctx, "-C", root, "ls-files", "-z") // without git, only reports that name their file are matched
			return New(string(text), git.Names(tracked))
		}
	}
	return nil
}

// New reads rules. Like GitHub, it skips a line that is not valid.
func New(text string, tracked []string) *Owners {
	o := &Owners{finder: testid.NewFileFinder(tracked), paths: map[string]string{}}
	for line := range strings.Lines(text) {
		if rules, err := codeowners.ParseFile(strings.NewReader(line)); err == nil {
			o.rules = append(o.rules, rules...)
		}
	}
	for _, file := range tracked {
		if o.paths[file] = file; strings.HasSuffix(file, "_test.go") && o.paths[path.Dir(file)] == "" {
			o.paths[path.Dir(file)] = file
		}
	}
	return o
}

// Of names the owners of a test, or is empty. file is what its report gave, if anything.
func (o *Owners) Of(test testid.ID, file string) string {
	group := test.Group()
	source := o.bySuffix(strings.ReplaceAll(file, `\`, "/"))
	if found, ok := o.finder.Find(test); source == "" && ok {
		source = found
	}
	if source == "" {
		source = o.bySuffix(group)
	}
	if source == "" && !path.IsAbs(file) {
		source = file
	}
	if source == "" { // a rule for everything might name the wrong people
		return ""
	}
	rule, err := o.rules.Match(path.Clean(source))
	if err != nil || rule == nil {
		return ""
	}
	names := make([]string, len(rule.Owners))
	for i, owner := range rule.Owners {
		names[i] = owner.String()
	}
	return strings.Join(names, " ")
}

// bySuffix finds the longest end of a runner's path, or of a Go import path, that the checkout has.
func (o *Owners) bySuffix(name string) string {
	for found := true; found; _, name, found = strings.Cut(name, "/") {
		if o.paths[name] != "" {
			return o.paths[name]
		}
	}
	return ""
}
