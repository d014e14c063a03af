package retries

import (
	"context"
	"errors"
	"io"
	"strconv"
	"strings"
	"sync"

	"almanac/analyze/allowlist"
	"almanac/cmd/almanac/internal/workspace"
	"almanac/internal/clean"
	"almanac/internal/collect"
	"almanac/internal/git"
	"almanac/internal/utc"
)

// mostRevisions is how many commits back an entry is followed. One that is older than those has long expired.
const mostRevisions = 50

// errUnfetched means that a partial clone lacks a file of an old commit, and could not get it.
var errUnfetched = errors.New("the file could not be fetched")

// past reads the checkout's earlier commits.
type past struct {
	root   string
	origin func() (git.Remote, error)
}

func pastOf(ctx context.Context, ws *workspace.Workspace, root string) past {
	return past{root: root, origin: sync.OnceValues(func() (git.Remote, error) { return ws.Origin(ctx) })}
}

// revisions follows first parents, so that an entry dates from its merge, and not from the branch that made it.
// They are not whole if there are earlier ones that were not read.
func (p past) revisions(ctx context.Context, files []listFile) (revisions []allowlist.Revision, isWhole bool) {
	args := []string{"-C", p.root, "log", "--first-parent", "--no-show-signature", "--format=%H %ct"}
	args = append(args, "--max-count", strconv.Itoa(mostRevisions), "--")
	args = append(args, collect.Map(files, func(f listFile) string { return f.path })...)
	log, _ := git.Here(ctx, args...) // there may be no checkout, or no commit

	for line := range strings.Lines(log) {
		commit, digits, _ := strings.Cut(strings.TrimSpace(line), " ")
		seconds, _ := strconv.ParseInt(digits, 10, 64)
		entries, err := p.entriesAt(ctx, commit, files)
		if errors.Is(err, errUnfetched) {
			return revisions, false
		}
		if err != nil { // a commit that broke a file took no test off the list
			continue
		}
		revisions = append(revisions, allowlist.Revision{At: utc.Time(seconds) * utc.Second, Entries: entries})
		if len(entries) == 0 {
			break
		}
	}
	return revisions, len(revisions) < mostRevisions
}

func (p past) entriesAt(ctx context.Context, commit string, files []listFile) ([]allowlist.Covers, error) {
	var all []allowlist.Covers
	for _, file := range files {
		text, err := p.textAt(ctx, commit, file.path)
		if err != nil {
			return nil, err
		}
		entries, err := file.parse(asFile(text))
		if err != nil && len(entries) == 0 {
			return nil, err
		}
		all = append(all, entries...)
	}
	return all, nil
}

// asFile reads git's copy of a file as the one on disk is read. It gives back the last newline, which git's output has
// lost, as TOML refuses the carriage return that is left of a Windows line end.
func asFile(blob string) []byte {
	text, _ := io.ReadAll(clean.Reader(strings.NewReader(blob))) // what cannot be decoded is replaced, not refused
	return append(text, '\n')
}

// textAt is empty for a file that did not exist yet. A partial clone fetches an old file as it is asked for: first with
// the credentials that the checkout kept, if any, and then with almanac's token.
func (p past) textAt(ctx context.Context, commit, path string) (string, error) {
	read := []string{"-C", p.root, "cat-file", "blob", commit + ":./" + path}
	text, err := git.Remote{}.Here(ctx, read...)
	if err == nil {
		return text, nil
	}
	if listed, _ := git.Here(ctx, "-C", p.root, "ls-tree", commit, "--", path); listed == "" {
		return "", nil
	}
	if origin, err := p.origin(); err == nil {
		if text, err := origin.Here(ctx, read...); err == nil {
			return text, nil
		}
	}
	return "", errUnfetched
}
