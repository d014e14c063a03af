// Package retries reads the checkout's part of the allowlist: the overrides of nextest, and the commits that date
// each entry.
package retries

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"path/filepath"

	"github.com/pelletier/go-toml/v2"

	"almanac/analyze/allowlist"
	"almanac/cmd/almanac/internal/workspace"
	"almanac/internal/clean"
	"almanac/internal/collect"
	"almanac/internal/git"
	"almanac/internal/nextest"
	"almanac/internal/testid"
)

// Read never fails. A test that it cannot list or date counts from its first retried pass.
func Read(ctx context.Context, ws *workspace.Workspace) allowlist.Checkout {
	root := workspace.Checkout()
	checkout := allowlist.Checkout{Overrides: readOverrides(ws, root)}
	var files []listFile
	if path := ws.Config.Flakes.NextestConfig; filepath.IsLocal(path) {
		files = append(files, listFile{path: path, parse: overridesIn})
	}
	if path := pathFrom(root, ws.ConfigFile()); path != "" {
		files = append(files, listFile{path: path, parse: entriesIn})
	}
	hasEntries := len(checkout.Overrides) > 0 || len(ws.Config.Flakes.Allowlist) > 0
	if !hasEntries || len(files) == 0 {
		return checkout
	}
	var isWhole bool
	checkout.Revisions, isWhole = pastOf(ctx, ws, root).revisions(ctx, files)
	shallow, _ := git.Here(ctx, "-C", root, "rev-parse", "--is-shallow-repository")
	checkout.Shallow = shallow != "false" || !isWhole
	return checkout
}

func readOverrides(ws *workspace.Workspace, root string) []allowlist.Covers {
	name := ws.Config.Flakes.NextestConfig
	if name == "" {
		return nil
	}
	text, err := clean.ReadFile(filepath.Join(root, name))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	var overrides []allowlist.Covers
	if err == nil {
		overrides, err = overridesIn(text)
	}
	if err != nil {
		ws.Logf("Note: the allowlist lacks what could not be read of %s: %v", name, err)
	}
	return overrides
}

// pathFrom is a file's path from the top of the checkout, or "" if it is not in there.
func pathFrom(root, file string) string {
	top, topErr := filepath.Abs(root)
	whole, wholeErr := filepath.Abs(file)
	path, err := filepath.Rel(top, whole)
	if cmp.Or(topErr, wholeErr, err) != nil || file == "" || !filepath.IsLocal(path) {
		return ""
	}
	return filepath.ToSlash(path)
}

// listFile is a file that holds part of the allowlist. Its path is from the top of the checkout.
type listFile struct {
	path  string
	parse func(text []byte) ([]allowlist.Covers, error)
}

func overridesIn(text []byte) ([]allowlist.Covers, error) {
	filters, err := nextest.Retried(text)
	return collect.Map(filters, func(f nextest.Filter) allowlist.Covers { return f.Covers }), err
}

// entriesIn reads only the tests of the allowlist, so that a mistake elsewhere in an old file does not matter.
func entriesIn(text []byte) ([]allowlist.Covers, error) {
	var file struct {
		Flakes struct {
			Allowlist []struct{ Test testid.ID }
		}
	}
	err := toml.Unmarshal(text, &file)
	var entries []allowlist.Covers
	for _, entry := range file.Flakes.Allowlist {
		entries = append(entries, allowlist.NewPattern(entry.Test).Covers)
	}
	return entries, err
}
