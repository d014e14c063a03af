package gh

import (
	"context"
	"crypto/rsa"
	"errors"
	"fmt"
	"net/http"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"github.com/google/go-github/v93/github"
)

// The environment variables that name a GitHub App, and hold its private key as PEM.
const (
	AppIDVariable  = "ALMANAC_APP_ID"
	AppKeyVariable = "ALMANAC_APP_KEY"
)

// tokenMargin is how long a token must still last to be used, so that a slow push can end with it.
const tokenMargin = 20 * time.Minute

// appPlaceholder marks the requests that go-github would give a token. appAuthority replaces it.
const appPlaceholder = "placeholder"

// ErrNoAppToken means that GitHub gave an app no token. It says nothing of what a request was for.
var ErrNoAppToken = errors.New("got no token")

// App makes tokens for a GitHub App's installation on a repository or an owner. Each lasts an hour, which a night can
// outlast.
type App struct {
	apiURL string
	repo   string
	id     string
	key    *rsa.PrivateKey

	mutex   sync.Mutex
	token   string
	expires time.Time
}

// AppFromEnv returns nil if the environment names no app. repo is OWNER/NAME, or OWNER alone.
func AppFromEnv(apiURL, repo string) (*App, error) {
	id := strings.TrimSpace(os.Getenv(AppIDVariable))
	// A file of environment variables cannot hold line ends, so they are often written as \n.
	pem := strings.ReplaceAll(os.Getenv(AppKeyVariable), `\n`, "\n")
	if id == "" && pem == "" {
		return nil, nil
	}
	if id == "" || pem == "" {
		return nil, fmt.Errorf("set both %s and %s, or neither", AppIDVariable, AppKeyVariable)
	}
	key, err := jwt.ParseRSAPrivateKeyFromPEM([]byte(pem))
	if err != nil {
		return nil, errors.New(AppKeyVariable + " must hold the text of the app's .pem file")
	}
	return &App{apiURL: apiURL, repo: repo, id: id, key: key}, nil
}

// Token gives a token that lasts for a while yet, and makes a new one if need be.
func (a *App) Token(ctx context.Context) (string, error) {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	if time.Until(a.expires) > tokenMargin {
		return a.token, nil
	}
	made, err := a.makeToken(ctx)
	if err != nil {
		// The cause is not wrapped, or its 404 would pass for that of the request which needed the token.
		return "", fmt.Errorf("app %s %w for %s; check its key, and that it is installed there: %s",
			a.id, ErrNoAppToken, a.repo, err.Error())
	}
	a.token = made.GetToken()
	a.expires = made.GetExpiresAt().Time
	return a.token, nil
}

func (a *App) makeToken(ctx context.Context) (*github.InstallationToken, error) {
	// GitHub allows ten minutes, and its clock may differ from ours.
	claims := jwt.RegisteredClaims{
		Issuer:    a.id,
		IssuedAt:  jwt.NewNumericDate(time.Now().Add(-time.Minute)),
		ExpiresAt: jwt.NewNumericDate(time.Now().Add(8 * time.Minute)),
	}
	proof, err := jwt.NewWithClaims(jwt.SigningMethodRS256, claims).SignedString(a.key)
	if err != nil {
		return nil, err
	}
	asApp, err := New(a.apiURL, proof, a.repo, Budget{})
	if err != nil {
		return nil, err
	}
	installation, err := asApp.installation(ctx)
	if err != nil {
		return nil, err
	}
	made, _, err := asApp.Apps.CreateInstallationToken(ctx, installation.GetID(), nil)
	return made, err
}

// installation finds the app's installation for the client's repository, organisation or user.
func (c *Client) installation(ctx context.Context) (*github.Installation, error) {
	if c.Name != "" {
		return getOne[github.Installation](ctx, c, "/installation")
	}
	var found github.Installation
	_, err := c.getAt(ctx, "orgs/"+c.Owner+"/installation", &found)
	if IsGone(err) {
		_, err = c.getAt(ctx, "users/"+c.Owner+"/installation", &found)
	}
	return &found, err
}

// Client returns a client that acts as the app.
func (a *App) Client(budget Budget) (*Client, error) {
	client, err := New(a.apiURL, appPlaceholder, a.repo, budget)
	if err != nil {
		return nil, err
	}
	client.transport.next = appAuthority{app: a, network: client.transport.next}
	return client, nil
}

// appAuthority gives each try of a request the app's present token, as a wait for the rate limit can outlast one.
type appAuthority struct {
	app     *App
	network http.RoundTripper
}

func (t appAuthority) RoundTrip(req *http.Request) (*http.Response, error) {
	if req.Header.Get("Authorization") == "" {
		return t.network.RoundTrip(req)
	}
	token, err := t.app.Token(req.Context())
	if err != nil {
		return nil, err
	}
	req = req.Clone(req.Context())
	req.Header.Set("Authorization", "Bearer "+token)
	return t.network.RoundTrip(req)
}
