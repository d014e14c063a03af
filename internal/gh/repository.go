package gh

import (
	"context"
	"errors"
	"fmt"

	"almanac/internal/utc"
)

// ErrNoRepository is what a mistyped name gives, and so does a private repository to a token without access.
var ErrNoRepository = errors.New("GitHub has no such repository, or the token cannot see it")

// Repository is a repository, in as much detail as the reply has.
type Repository struct {
	ID            int64    `json:"id"`
	FullName      string   `json:"full_name"`
	HTMLURL       string   `json:"html_url"`
	DefaultBranch string   `json:"default_branch"`
	Private       *bool    `json:"private"`
	Visibility    string   `json:"visibility"`
	HasPages      bool     `json:"has_pages"`
	Created       utc.Time `json:"created_at"`
}

// Public reports whether the repository is known to be public.
func (r *Repository) Public() bool {
	if r.Private == nil || *r.Private {
		return false
	}
	return r.Visibility == "" || r.Visibility == "public"
}

// Repository describes the client's repository.
func (c *Client) Repository(ctx context.Context) (*Repository, error) {
	repo, err := getOne[Repository](ctx, c, "")
	if IsGone(err) {
		return nil, fmt.Errorf("%s: %w", c.Repo(), ErrNoRepository)
	}
	return repo, err
}

// Tip is the commit at the tip of a branch.
func (c *Client) Tip(ctx context.Context, branch string) (string, error) {
	ref, _, err := c.Git.GetRef(ctx, c.Owner, c.Name, "heads/"+branch)
	return ref.GetObject().GetSHA(), err
}
