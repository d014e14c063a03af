package gh

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"strings"

	"github.com/google/go-github/v93/github"

	"almanac/internal/utc"
)

// ErrNoRepository is what a mistyped name gives, and so does a private repository to a token without access.
var ErrNoRepository = errors.New("GitHub has no such repository, or the token cannot see it")

var fullName = regexp.MustCompile(`^[\w-]+/[\w.-]+$`)

// Repository is a repository, in as much detail as the reply has.
type Repository struct {
	ID            int64    `json:"id"`
	FullName      string   `json:"full_name"`
	HTMLURL       string   `json:"html_url"`
	DefaultBranch string   `json:"default_branch"`
	Private       *bool    `json:"private"`
	Visibility    string   `json:"visibility"`
	HasPages      bool     `json:"has_pages"`
	HasPulls      *bool    `json:"has_pull_requests"`
	Archived      bool     `json:"archived"`
	Disabled      bool     `json:"disabled"` // by GitHub, which then refuses all access
	Created       utc.Time `json:"created_at"`
	// AsOf is GitHub's clock when it described the repository, or 0 if it did not say.
	AsOf utc.Time `json:"-"`
}

// Public reports whether the repository is known to be public.
func (r *Repository) Public() bool {
	if r.Private == nil || *r.Private {
		return false
	}
	return r.Visibility == "" || r.Visibility == "public"
}

// IsOwnedBy reports whether the repository has a well-formed name, under an owner.
func (r *Repository) IsOwnedBy(owner string) bool {
	itsOwner, _, _ := strings.Cut(r.FullName, "/")
	return fullName.MatchString(r.FullName) && strings.EqualFold(itsOwner, owner)
}

// PullsOff reports whether the repository is known to have pull requests turned off.
func (r *Repository) PullsOff() bool { return r.HasPulls != nil && !*r.HasPulls }

// clockOf is GitHub's clock at a reply, or 0 if that does not say.
func clockOf(resp *github.Response) utc.Time {
	date, err := http.ParseTime(resp.Header.Get("Date"))
	if err != nil {
		return 0
	}
	return utc.At(date)
}

// Repository describes the client's repository. If that was renamed, later listings and downloads use its new name.
func (c *Client) Repository(ctx context.Context) (*Repository, error) {
	var repo Repository
	resp, err := c.get(ctx, "", &repo)
	if IsGone(err) {
		return nil, fmt.Errorf("%s: %w", c.Repo(), ErrNoRepository)
	}
	if err != nil {
		return nil, err
	}
	repo.AsOf = clockOf(resp)
	if fullName.MatchString(repo.FullName) && !strings.EqualFold(repo.FullName, c.Repo()) {
		c.movedTo.Store(new(repo.FullName))
	}
	return &repo, nil
}

// Named describes the repository that has, or once had, a name.
func (c *Client) Named(ctx context.Context, name string) (*Repository, error) {
	if !fullName.MatchString(name) {
		return nil, fmt.Errorf("%s: %w", name, ErrNoRepository)
	}
	var repo Repository
	resp, err := c.getAt(ctx, "repos/"+name, &repo)
	if IsGone(err) {
		return nil, fmt.Errorf("%s: %w", name, ErrNoRepository)
	}
	if err != nil {
		return nil, err
	}
	repo.AsOf = clockOf(resp)
	return &repo, nil
}

// IDOf is the id of the repository that has, or once had, a name.
func (c *Client) IDOf(ctx context.Context, name string) (int64, error) {
	repo, err := c.Named(ctx, name)
	if err != nil {
		return 0, err
	}
	return repo.ID, nil
}

// Tip is the commit at the tip of a branch.
func (c *Client) Tip(ctx context.Context, branch string) (string, error) {
	ref, _, err := c.Git.GetRef(ctx, c.Owner, c.Name, "heads/"+branch)
	return ref.GetObject().GetSHA(), err
}
