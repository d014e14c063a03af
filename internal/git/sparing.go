package git

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"almanac/internal/collect"
)

// This file fetches a commit without the content of its files, and then the content of only some: a partial clone.
// A server that allows no filter sends it all at once, and then nothing is left to fetch.

const (
	// promisor is the name under which git knows the remote that has the content which was left out.
	promisor = "almanac"
	// withoutContent is the filter that leaves it out.
	withoutContent = "blob:none"
	// blobsAtOnce keeps one request small enough for any server.
	blobsAtOnce = 20_000
)

// ErrNoContent means that a remote sent a commit without the content of its files, and then did not send that.
var ErrNoContent = errors.New("cannot fetch the content of some files")

// OpenSparing is Open for a repository that fetches a file's content only when it is read or prefetched.
// It can go on from what Open has fetched, but Open cannot go on from it.
func OpenSparing(ctx context.Context, dir string, remote Remote) (*Repo, error) {
	return open(ctx, dir, &Repo{remote: remote, isSparing: true})
}

// promisorSettings name the remote without writing its address, which may hold a credential, to a file.
func (r Remote) promisorSettings() []setting {
	return []setting{
		{key: "remote." + promisor + ".url", value: r.FetchURL},
		{key: "remote." + promisor + ".promisor", value: "true"},
		{key: "remote." + promisor + ".partialCloneFilter", value: withoutContent},
	}
}

// source is the last arguments of a fetch before its refs.
func (r *Repo) source() []string {
	if r.isSparing {
		return []string{"--filter=" + withoutContent, "--", promisor}
	}
	return []string{"--", r.remote.FetchURL}
}

// missingBlobs holds the ids of the contents of a commit that have not been fetched.
func (r *Repo) missingBlobs(ctx context.Context, commit string) (map[string]bool, error) {
	missing := map[string]bool{}
	if !r.isSparing {
		return missing, nil
	}
	listing, err := r.git(ctx, "rev-list", "--objects", "--quiet", "--missing=print", "--no-walk", commit)
	for line := range strings.FieldsSeq(listing) {
		if id, isMissing := strings.CutPrefix(line, "?"); isMissing {
			missing[id] = true
		}
	}
	return missing, err
}

// FetchFailure is why some content could not be fetched, or nil. After one failure no more is fetched, so that a reader
// who took it for a damaged file cannot go on without it.
func (r *Repo) FetchFailure() error {
	r.fetching.Lock()
	defer r.fetching.Unlock()
	return r.fetchFailure
}

func (r *Repo) fetchBlobs(ctx context.Context, ids []string) error {
	r.fetching.Lock()
	defer r.fetching.Unlock()
	if r.fetchFailure != nil {
		return r.fetchFailure
	}
	// To say which commits we have would be to claim their content.
	env := r.remote.environment(r.dir, append(r.remote.promisorSettings(),
		setting{key: "fetch.negotiationAlgorithm", value: "noop"},
		setting{key: "gc.auto", value: "0"}, // another git is reading the packs
	)...)
	args := append([]string{"fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--stdin"}, r.source()...)
	for some := range slices.Chunk(ids, blobsAtOnce) {
		if _, err := run(ctx, env, strings.Join(some, "\n")+"\n", args...); err != nil {
			r.fetchFailure = fmt.Errorf("%w from %s: %w", ErrNoContent, r.remote, err)
			return r.fetchFailure
		}
	}
	return nil
}

// Prefetch gets the content of some files together. It passes over a name that is no file's.
// It is safe for concurrent use.
func (t *Tree) Prefetch(names []string) error {
	t.fetching.Lock()
	defer t.fetching.Unlock()
	ids := collect.Map(names, func(name string) string { return t.blobs[name] })
	ids = collect.Distinct(collect.Filter(ids, func(id string) bool { return t.missing[id] }))
	if len(ids) == 0 {
		return nil
	}
	if err := t.fetchBlobs(ids); err != nil {
		return err
	}
	for _, id := range ids {
		delete(t.missing, id)
	}
	return nil
}
