// Package gh is the GitHub client: go-github over a transport that retries, paces and keeps to a budget.
//
// Each kind of thing that GitHub has is in a file with the requests for it. transport.go sends every request, and
// asks pacing.go and limits.go when it may.
package gh

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/go-github/v93/github"

	"almanac/internal/clean"
)

// Client talks to one repository or, if it has no Name, to an owner of repositories.
type Client struct {
	*github.Client
	Owner string
	Name  string

	apiURL    string
	token     string
	movedTo   atomic.Pointer[string] // OWNER/NAME, once the repository is known to have another name
	transport *transport
	blobs     *http.Client // for downloads; it never sees the token
	user      *string      // the token's login, once it is known
}

// New returns a client for repo, which is OWNER/NAME, or OWNER alone.
func New(apiURL, token, repo string, budget Budget) (*Client, error) {
	base, err := url.Parse(apiURL)
	if err != nil || !isWebAddress(base) {
		return nil, fmt.Errorf("%q is not an API address; write it like https://HOST/api/v3", clean.Secrets(apiURL))
	}
	network := http.DefaultTransport.(*http.Transport).Clone()
	network.MaxIdleConns = 0 // no limit
	network.MaxIdleConnsPerHost = 2 * freeInFlight
	transport := newTransport(network, budget, paceFor(base.Hostname()))
	return newClient(apiURL, token, repo, transport, &http.Client{Transport: network})
}

func newClient(apiURL, token, repo string, transport *transport, blobs *http.Client) (*Client, error) {
	api, err := github.NewClient(
		github.WithTransport(transport),
		github.WithAuthToken(token),
		github.WithURLs(&apiURL, nil),
		github.WithDisableRateLimitCheck(), // the transport waits a limit out, where go-github would fail
		github.WithRateLimitRedirectionalEndpoints(),
		github.WithUserAgent("almanac"),
	)
	if err != nil {
		return nil, err
	}
	owner, name, _ := strings.Cut(repo, "/")
	return &Client{
		Client:    api,
		Owner:     owner,
		Name:      name,
		transport: transport,
		apiURL:    apiURL,
		token:     token,
		blobs:     blobs,
	}, nil
}

func isWebAddress(address *url.URL) bool {
	return address.Host != "" && (address.Scheme == "http" || address.Scheme == "https")
}

// Repo is OWNER/NAME.
func (c *Client) Repo() string { return c.Owner + "/" + c.Name }

// Requests is the number of API requests sent so far. Those of a client that For made count for its maker too.
func (c *Client) Requests() int {
	if c.transport.share != nil {
		return c.transport.share.requestsSent()
	}
	return c.transport.limits.requestsSent()
}

// RequestsLeft is how many more API requests the budget and the share allow. With no such limit it is math.MaxInt.
func (c *Client) RequestsLeft() int {
	left := c.transport.limits.requestsLeft()
	if c.transport.share != nil {
		return min(left, c.transport.share.requestsLeft())
	}
	return left
}

// Deadline is that of the budget, or zero.
func (c *Client) Deadline() time.Time { return c.transport.limits.budget.Deadline }

// Affordable is how many more API requests can be sent without a wait for the rate limit, as far as is known.
func (c *Client) Affordable() int { return min(c.RequestsLeft(), c.transport.limits.quotaLeft()) }

// pathTo is the API's path of something under the repository. It uses the newest name, as a redirect costs a request.
func (c *Client) pathTo(path string) string {
	if name := c.movedTo.Load(); name != nil {
		return "repos/" + *name + path
	}
	return "repos/" + c.Repo() + path
}

// get decodes the reply to a path under the repository into value. This package has small types of its own for what
// a harvest lists, because go-github's take ten times as long to decode.
func (c *Client) get(ctx context.Context, path string, value any) (*github.Response, error) {
	return c.getAt(ctx, c.pathTo(path), value)
}

// getAt is get for a path from the API's root.
func (c *Client) getAt(ctx context.Context, path string, value any) (*github.Response, error) {
	req, err := c.NewRequest(ctx, http.MethodGet, path, nil)
	if err != nil {
		return nil, err
	}
	resp, err := c.BareDo(req)
	if err != nil {
		return nil, err
	}
	defer func() { _ = resp.Body.Close() }()
	err = json.UnmarshalRead(resp.Body, value, jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
	if err != nil {
		return nil, fmt.Errorf("%s did not answer as GitHub's API does; check --api-url: %w", req.URL, err)
	}
	return resp, nil
}

// getOne fetches the one thing at a path under the repository.
func getOne[T any](ctx context.Context, c *Client, path string) (*T, error) {
	var value T
	if _, err := c.get(ctx, path, &value); err != nil {
		return nil, err
	}
	return &value, nil
}
