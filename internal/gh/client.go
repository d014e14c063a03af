// Package gh is the GitHub client: go-github over a transport that retries, paces and keeps to a budget.
package gh

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/go-github/v93/github"

	"almanac/internal/clean"
)

// DefaultURL is github.com's API.
const DefaultURL = "https://api.github.com/"

// Budget limits what a client may spend. The zero value has no limits.
type Budget struct {
	MaxRequests int
	Deadline    time.Time
	Reserve     float64 // the share of the rate limit that is left for others
}

// Client talks to one repository.
type Client struct {
	*github.Client
	Owner, Name string
	transport   *transport
	blobs       *http.Client // never sees the token
	user        *string      // the token's login, once it is known
}

// New returns a client for repo, which is OWNER/NAME.
func New(apiURL, token, repo string, budget Budget) (*Client, error) {
	base, err := url.Parse(apiURL)
	if err != nil || base.Host == "" || base.Scheme != "http" && base.Scheme != "https" {
		return nil, fmt.Errorf("%q is not an API address; write it like https://HOST/api/v3", clean.Secrets(apiURL))
	}
	network := http.DefaultTransport.(*http.Transport).Clone()
	network.MaxIdleConns, network.MaxIdleConnsPerHost = 0, 2*freeInFlight
	c := &Client{transport: newTransport(network, budget, isGitHubs(base.Hostname())), blobs: &http.Client{Transport: network}}
	c.Owner, c.Name, _ = strings.Cut(repo, "/")
	c.Client, err = github.NewClient(github.WithTransport(c.transport), github.WithAuthToken(token), github.WithURLs(&apiURL, nil),
		github.WithDisableRateLimitCheck(), github.WithRateLimitRedirectionalEndpoints(), github.WithUserAgent("almanac"))
	return c, err
}

func isGitHubs(host string) bool {
	return strings.EqualFold(host, "api.github.com") || strings.HasSuffix(strings.ToLower(host), ".ghe.com")
}

// WebHost is the host of the web pages and git repositories that go with an API address.
func WebHost(apiURL string) string {
	base, err := url.Parse(apiURL)
	if err != nil {
		return ""
	}
	if isGitHubs(base.Hostname()) {
		return strings.TrimPrefix(base.Host, "api.")
	}
	return base.Host
}

// Token finds the user's token for an API address.
func Token(ctx context.Context, apiURL string) (string, error) {
	token := strings.TrimSpace(cmp.Or(os.Getenv("GH_TOKEN"), os.Getenv("GITHUB_TOKEN")))
	if token == "" {
		out, _ := exec.CommandContext(ctx, "gh", "auth", "token", "--hostname", WebHost(apiURL)).Output() // no gh, or no login
		token = strings.TrimSpace(string(out))
	}
	if token == "" {
		return "", errors.New("there is no GitHub token; set GH_TOKEN, or log in with `gh auth login`")
	}
	return token, nil
}

// Repo is OWNER/NAME.
func (c *Client) Repo() string { return c.Owner + "/" + c.Name }

// Requests is the number of API requests sent so far.
func (c *Client) Requests() int {
	c.transport.mu.Lock()
	defer c.transport.mu.Unlock()
	return c.transport.sent
}

// RequestsLeft is how many more API requests the budget allows.
func (c *Client) RequestsLeft() int {
	if most := c.transport.budget.MaxRequests; most > 0 {
		return most - c.Requests()
	}
	return math.MaxInt
}

// Status is the HTTP status behind an error, or 0.
func Status(err error) int {
	if reply, ok := errors.AsType[*github.ErrorResponse](err); ok && reply.Response != nil {
		return reply.Response.StatusCode
	}
	return 0
}

// IsGone reports whether GitHub answered that a thing does not exist, or no longer does.
func IsGone(err error) bool {
	return Status(err) == http.StatusNotFound || Status(err) == http.StatusGone
}

// Explain adds the likely fix to an error from GitHub.
func Explain(err error) error {
	switch Status(err) {
	case http.StatusUnauthorized:
		return errors.New("GitHub refused the token (401); set a valid GH_TOKEN, or log in again with `gh auth login`")
	case http.StatusForbidden:
		return fmt.Errorf("%w; the token lacks a permission, see docs/nightly.md", err)
	}
	if _, unreachable := errors.AsType[*url.Error](err); unreachable && !errors.Is(err, ErrBudget) && !errors.Is(err, context.Canceled) {
		return fmt.Errorf("%w; check the network and --api-url", err)
	}
	return err
}

// get decodes a path under the repository. The harvest's listings use small types of their
// own, as go-github's take ten times as long to decode.
func get[T any](ctx context.Context, c *Client, path string) (T, *github.Response, error) {
	var value T
	req, err := c.NewRequest(ctx, http.MethodGet, "repos/"+c.Repo()+path, nil)
	if err != nil {
		return value, nil, err
	}
	resp, err := c.BareDo(req)
	if err != nil {
		return value, resp, err
	}
	defer func() { _ = resp.Body.Close() }()
	if err := json.UnmarshalRead(resp.Body, &value, jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true)); err != nil {
		return value, resp, fmt.Errorf("%s did not answer as GitHub's API does; check --api-url: %w", req.URL, err)
	}
	return value, resp, nil
}
