package workspace

import (
	"context"

	"almanac/cmd/almanac/internal/fault"
	"almanac/internal/config"
	"almanac/internal/git"
	"almanac/internal/s3"
)

// InBucket reports whether the store's remote is in S3, and not a git remote.
func (ws *Workspace) InBucket() bool { return s3.IsAddress(ws.RemoteName()) }

// Bucket is the store's remote, if that is InBucket.
func (ws *Workspace) Bucket() (*s3.Client, error) {
	address, err := s3.ParseAddress(ws.RemoteName())
	if err != nil {
		return nil, fault.AsUsage(err)
	}
	client, err := s3.Connect(address)
	return client, fault.AsUsage(err)
}

// PagesRemote is the git remote for the site: publish.remote, or else the store's, or origin if that is a bucket.
func (ws *Workspace) PagesRemote(ctx context.Context) (git.Remote, error) {
	if given := ws.Config.Publish.Remote; given != "" {
		return ws.gitRemote(ctx, given)
	}
	if !ws.InBucket() {
		return ws.Remote(ctx)
	}
	if _, err := git.Here(ctx, "remote", "get-url", "origin"); err != nil {
		return git.Remote{}, fault.Usagef("the store is in S3, but Pages needs a git remote, and this folder has "+
			"no origin; set publish.remote in %s", config.FileName)
	}
	return ws.Origin(ctx)
}
