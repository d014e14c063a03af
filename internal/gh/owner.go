package gh

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"strings"

	"github.com/google/go-github/v93/github"
)

// ErrNoOwner is what a mistyped name of an organisation gives.
var ErrNoOwner = errors.New("GitHub has no such organisation or user")

// oldestFirst keeps a new repository, or a rename, from moving another to a page that was already read.
var oldestFirst = url.Values{"sort": {"created"}, "direction": {"asc"}}

// ownerListing gathers the repositories of one owner, from any number of listings.
type ownerListing struct {
	client *Client
	repos  []Repository
	seen   map[int64]bool
}

// OwnersRepos lists those of the client's owner that the token sees, archived ones too. The owner is an organisation
// or a user. With an error, it returns those that it got before that.
//
// One that exists can be missing, if another is deleted between two pages.
func (c *Client) OwnersRepos(ctx context.Context) ([]Repository, error) {
	l := &ownerListing{client: c, seen: map[int64]bool{}}
	err := l.readArrays(ctx, Listing{Path: "orgs/" + c.Owner + "/repos", Query: oldestFirst})
	if !IsGone(err) || len(l.repos) > 0 {
		return l.repos, err
	}
	err = l.readArrays(ctx, Listing{Path: "users/" + c.Owner + "/repos", Query: oldestFirst})
	if IsGone(err) && len(l.repos) == 0 {
		return nil, fmt.Errorf("%s: %w", c.Owner, ErrNoOwner)
	}
	if err == nil {
		err = l.readPrivate(ctx)
	}
	return l.repos, err
}

// readPrivate adds a user's private repositories. GitHub lists those only among all that the token reaches, in one way
// for a user's token and in another for an app's.
func (l *ownerListing) readPrivate(ctx context.Context) error {
	if !l.client.actsAsInstallation() {
		query := url.Values{"visibility": {"private"}, "affiliation": {"owner,collaborator"}}
		maps.Copy(query, oldestFirst)
		err := l.readArrays(ctx, Listing{Path: "user/repos", Query: query})
		if Status(err) != http.StatusForbidden {
			return err
		}
	}
	installed := Listing{Path: "installation/repositories"}
	return l.read(installed, func(path string) ([]Repository, *github.Response, error) {
		var page struct {
			Repositories []Repository `json:"repositories"`
		}
		resp, err := l.client.getAt(ctx, path, &page)
		return page.Repositories, resp, err
	})
}

// actsAsInstallation reports whether the token is known to be an app's, as a workflow's own is.
func (c *Client) actsAsInstallation() bool {
	return c.token == appPlaceholder || strings.HasPrefix(c.token, "ghs_")
}

func (l *ownerListing) readArrays(ctx context.Context, listing Listing) error {
	return l.read(listing, func(path string) ([]Repository, *github.Response, error) {
		var page []Repository
		resp, err := l.client.getAt(ctx, path, &page)
		return page, resp, err
	})
}

// read takes in the owner's repositories from every page of a listing, whose path is from the API's root.
func (l *ownerListing) read(listing Listing, getPage func(path string) ([]Repository, *github.Response, error)) error {
	const mostPages = 1000
	for number := 1; number <= mostPages; number++ {
		page, resp, err := getPage(listing.address(number))
		if err != nil {
			return err
		}
		for _, repo := range page {
			if repo.IsOwnedBy(l.client.Owner) && !l.seen[repo.ID] {
				l.seen[repo.ID] = true
				repo.AsOf = clockOf(resp)
				l.repos = append(l.repos, repo)
			}
		}
		if resp.NextPage == 0 || len(page) == 0 {
			return nil
		}
	}
	return fmt.Errorf("the listing of repositories is still full at page %d", mostPages)
}
