package site

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"almanac/internal/collect"
)

// memberFolder holds the sites of an organisation's repositories, a folder each. Each is a site of its own, with its
// own label and list of files, so that they can be written one at a time.
const memberFolder = "repos/"

// MemberPath is the folder of a repository's site within its organisation's, with its slash. repo is OWNER/NAME.
func MemberPath(repo string) string {
	_, name, _ := strings.Cut(repo, "/")
	return memberFolder + name + "/"
}

// isMemberPath refuses what would lead elsewhere, as a label on a branch can have been changed by anyone.
func isMemberPath(folder string) bool {
	folder = strings.TrimSuffix(folder, "/")
	return fs.ValidPath(folder) && path.Dir(folder)+"/" == memberFolder
}

// membersIn lists the folders of the repositories' sites that dir holds, as MemberPath gives them.
func membersIn(dir string) []string {
	lists, _ := fs.Glob(os.DirFS(dir), memberFolder+"*/"+ownedList) // the pattern is well formed
	return collect.Map(lists, func(list string) string { return strings.TrimSuffix(list, ownedList) })
}

// BeginOrg makes way for an organisation's site. The caller writes the site of each of the label's members, and then
// the organisation's own. Until then, what is in dir cannot be published.
func BeginOrg(dir string, label Label) error {
	if _, err := Check(dir); err != nil {
		return err
	}
	if err := os.Remove(filepath.Join(dir, labelFile)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return removeMembers(dir, label.Members)
}

// removeMembers deletes the repositories' sites that are in dir, except those in the folders to keep.
func removeMembers(dir string, keep []string) error {
	for _, folder := range membersIn(dir) {
		if slices.Contains(keep, folder) {
			continue
		}
		if err := Remove(filepath.Join(dir, folder)); err != nil {
			return err
		}
		// Nothing else of it is left, and its name may be private.
		if err := os.RemoveAll(filepath.Join(dir, folder)); err != nil {
			return err
		}
		_ = os.Remove(filepath.Join(dir, memberFolder)) // it stays unless it is empty
	}
	return nil
}
