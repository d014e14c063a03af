package ci

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"almanac/analyze/route"
	"almanac/internal/gh"
	"almanac/internal/git"
)

// submoduleMode is the mode of a submodule's entry in git.
const submoduleMode = "160000"

// readChange returns a change even with an error. It then says what could not be found out.
func (r *Route) readChange(ctx context.Context) (route.Change, error) {
	change := route.Change{Event: r.Event.Name}
	event, err := r.Event.readPayload()
	if err != nil {
		change.Unreadable = true
		return change, err
	}
	switch r.Event.Name {
	case pushEvent:
		change.Diff, err = diff(ctx, event.Before, r.Event.SHA)
	case pullRequestEvent:
		change.Labels = event.Pull.LabelNames()
		change.Diff, err = r.diffOfPull(ctx, event.Pull)
	}
	if errors.Is(err, gh.ErrTruncated) {
		change.Truncated = true
	} else if err != nil {
		change.NoDiff = true
	}
	return change, err
}

// diff compares two commits of the checkout. No setting of the checkout's can hide a path from it.
func diff(ctx context.Context, base, head string) (route.Diff, error) {
	isNewBranch := strings.Trim(base, "0") == ""
	if isNewBranch || !fullSHA.MatchString(base) || !fullSHA.MatchString(head) {
		return route.Diff{}, errors.New("the event has no earlier commit to compare with")
	}
	out, err := git.Here(ctx,
		"diff", "--raw", "--no-renames", "--no-relative", "--ignore-submodules=none", "-z", base, head, "--")
	if err != nil {
		return route.Diff{}, err
	}
	var found route.Diff
	// Each entry is ":OLD-MODE NEW-MODE OLD-ID NEW-ID STATUS", and then its path.
	for entry := range slices.Chunk(git.Names(out), 2) {
		path := entry[len(entry)-1]
		found.Paths = append(found.Paths, path)
		if slices.Contains(strings.Fields(strings.TrimPrefix(entry[0], ":")), submoduleMode) {
			found.Submodules = append(found.Submodules, path)
		}
	}
	return found, nil
}

// diffOfPull asks git, and then GitHub. GitHub describes the pull request's present head,
// so its answer holds only if that is still the one under test.
func (r *Route) diffOfPull(ctx context.Context, tested *gh.Pull) (route.Diff, error) {
	if found, err := diff(ctx, tested.Base.SHA, r.Event.SHA); err == nil {
		return found, nil
	}
	client, err := r.Connect()
	if err != nil {
		return route.Diff{}, err
	}
	paths, err := client.ChangedPaths(ctx, tested)
	if err != nil {
		return route.Diff{}, err
	}
	present, err := client.Pull(ctx, tested.Number)
	if err != nil {
		return route.Diff{}, err
	}
	if present.Head.SHA != tested.Head.SHA {
		return route.Diff{}, errors.New("the pull request has moved on since this run began")
	}
	return route.Diff{Paths: paths, Submodules: submodules(ctx)}, nil
}

// submodules lists those of the checkout, as GitHub's list of files does not tell them from files.
// Outside a checkout there are none.
func submodules(ctx context.Context) []string {
	out, _ := git.Here(ctx, "ls-files", "--stage", "-z", "--full-name", ":/")
	var paths []string
	for _, entry := range git.Names(out) {
		if about, path, _ := strings.Cut(entry, "\t"); strings.HasPrefix(about, submoduleMode) {
			paths = append(paths, path)
		}
	}
	return paths
}

// routingFiles spells the configuration's path as git does: as it was given, and with its links followed.
func (r *Route) routingFiles() []string {
	if r.ConfigFile == "" {
		return nil
	}
	top, _ := filepath.Abs(r.Checkout) // it fails only if the current folder is gone, and then so does git
	file, _ := filepath.Abs(r.ConfigFile)
	linkItself := filepath.Join(followLinks(filepath.Dir(file)), filepath.Base(file))
	var spellings []string
	for _, root := range []string{top, followLinks(top)} {
		for _, path := range []string{file, linkItself, followLinks(file)} {
			if inside, err := filepath.Rel(root, path); err == nil && filepath.IsLocal(inside) {
				spellings = append(spellings, filepath.ToSlash(inside))
			}
		}
	}
	return spellings
}

// followLinks leaves a path that does not exist as it is.
func followLinks(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	return path
}
