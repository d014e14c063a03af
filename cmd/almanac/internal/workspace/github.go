package workspace

import (
	"cmp"
	"context"
	"os"
	"strings"
	"sync"

	"almanac/cmd/almanac/internal/fault"
	"almanac/internal/config"
	"almanac/internal/gh"
	"almanac/internal/git"
	"almanac/internal/s3"
)

var errNoRepo = fault.Usagef("the repository is not known; give --repo OWNER/NAME, or set repo in %s", config.FileName)

// Repo is the repository to work on, as OWNER/NAME. The checkout's remote is the last resort.
func (ws *Workspace) Repo(ctx context.Context) (string, error) {
	if given := ws.GivenRepo(); given != "" {
		name, err := config.RepoName(given)
		return name, fault.AsUsage(err)
	}
	if name := ws.OriginRepo(ctx); name != "" {
		return name, nil
	}
	return "", errNoRepo
}

// GivenRepo is the repository as a flag, the configuration or the environment names it, or "".
func (ws *Workspace) GivenRepo() string {
	return cmp.Or(ws.Flags.Repo, ws.Config.Repo, os.Getenv("GITHUB_REPOSITORY"))
}

// OriginRepo is the repository that the checkout's remote "origin" names, or "".
func (ws *Workspace) OriginRepo(ctx context.Context) string {
	ws.origin.once.Do(func() { ws.origin.repo = askGitForOrigin(ctx) })
	return ws.origin.repo
}

// origin is git's answer, which all of an organisation's repositories share.
type origin struct {
	once sync.Once
	repo string
}

func askGitForOrigin(ctx context.Context) string {
	address, err := git.Here(ctx, "remote", "get-url", "origin")
	if err != nil {
		return ""
	}
	if !strings.Contains(address, ":") { // a path such as mirrors/widgets would pass for OWNER/NAME
		return ""
	}
	name, _ := config.RepoName(address) // "" if it is not the address of a repository
	return name
}

func (ws *Workspace) apiURL() string {
	return cmp.Or(ws.Flags.APIURL, os.Getenv("GITHUB_API_URL"), gh.DefaultURL)
}

// WebHost is the host of the pages and the git repositories of the GitHub that almanac talks to.
func (ws *Workspace) WebHost() string { return gh.WebHost(ws.apiURL()) }

// Client talks to GitHub about Repo, with no limit on what it may spend.
func (ws *Workspace) Client(ctx context.Context) (*gh.Client, error) {
	return ws.ClientWithin(ctx, gh.Budget{})
}

// ClientWithin talks to GitHub about Repo, within a budget.
func (ws *Workspace) ClientWithin(ctx context.Context, budget gh.Budget) (*gh.Client, error) {
	repo, err := ws.Repo(ctx)
	if err != nil {
		return nil, err
	}
	return ws.connect(ctx, repo, budget)
}

// OrgClientWithin talks to GitHub about Org, within a budget.
func (ws *Workspace) OrgClientWithin(ctx context.Context, budget gh.Budget) (*gh.Client, error) {
	return ws.connect(ctx, ws.Org(), budget)
}

// ClientFor talks to GitHub about the repository that a store or a site names.
func (ws *Workspace) ClientFor(ctx context.Context, repo string) (*gh.Client, error) {
	return ws.connect(ctx, repo, gh.Budget{})
}

// SparingClientFor is ClientFor for work that can wait. It leaves harvest.rate_reserve of the rate limit to others.
func (ws *Workspace) SparingClientFor(ctx context.Context, repo string) (*gh.Client, error) {
	return ws.connect(ctx, repo, gh.Budget{Reserve: ws.Config.Harvest.RateReserve})
}

func (ws *Workspace) connect(ctx context.Context, repo string, budget gh.Budget) (*gh.Client, error) {
	app, err := gh.AppFromEnv(ws.apiURL(), repo)
	if err != nil {
		return nil, fault.AsUsage(err)
	}
	if app != nil {
		client, err := app.Client(budget)
		return client, fault.AsUsage(err)
	}
	token, err := gh.Token(ctx, ws.apiURL())
	if err != nil {
		return nil, fault.AsUsage(err)
	}
	client, err := gh.New(ws.apiURL(), token, repo, budget)
	return client, fault.AsUsage(err)
}

// RemoteName is the remote as it was given, or "".
func (ws *Workspace) RemoteName() string { return cmp.Or(ws.Flags.Remote, ws.Config.Remote) }

// HasRemote reports whether a remote is given for the store.
func (ws *Workspace) HasRemote() bool { return ws.RemoteName() != "" }

// Remote is the git remote for the store, unless that is InBucket.
func (ws *Workspace) Remote(ctx context.Context) (git.Remote, error) {
	if !ws.HasRemote() {
		return git.Remote{}, fault.Usagef("no git remote is given; add --remote origin, or set remote in %s",
			config.FileName)
	}
	return ws.gitRemote(ctx, ws.RemoteName())
}

// Origin is the checkout's own remote.
func (ws *Workspace) Origin(ctx context.Context) (git.Remote, error) {
	return ws.gitRemote(ctx, "origin")
}

func (ws *Workspace) gitRemote(ctx context.Context, nameOrURL string) (git.Remote, error) {
	if s3.IsAddress(nameOrURL) {
		return git.Remote{}, fault.Usagef("a bucket in S3 is given where a git remote is needed")
	}
	remote, err := git.FindRemote(ctx, nameOrURL)
	if err != nil {
		return git.Remote{}, fault.AsUsage(err)
	}
	remote.TokenHost = ws.WebHost()
	remote.Token, err = ws.gitToken(ctx, remote)
	return remote, err
}

// gitToken stands in for the credentials that a runner lacks. Elsewhere it is empty, and git has the user's own.
func (ws *Workspace) gitToken(ctx context.Context, remote git.Remote) (string, error) {
	// With this, the token that reads a whole organisation need not be able to write to any of it.
	if token := os.Getenv("ALMANAC_GIT_TOKEN"); token != "" {
		return token, nil
	}
	repo, _ := ws.Repo(ctx) // with no repository, an app has no installation to act for
	if org := cmp.Or(ws.MemberOf, ws.Org()); org != "" {
		repo = cmp.Or(ws.ownerOnGitHub(remote.PushURL), org)
	}
	app, err := gh.AppFromEnv(ws.apiURL(), repo)
	if err != nil {
		return "", fault.AsUsage(err)
	}
	if app == nil || repo == "" {
		return cmp.Or(os.Getenv("GH_TOKEN"), os.Getenv("GITHUB_TOKEN")), nil
	}
	return app.Token(ctx)
}

// ownerOnGitHub is the owner of the repository at a git address, or "" if that is not one that the token is sent to.
func (ws *Workspace) ownerOnGitHub(address string) string {
	path, isThere := strings.CutPrefix(address, "https://"+ws.WebHost()+"/")
	if !isThere {
		return ""
	}
	owner, _, _ := strings.Cut(path, "/")
	return owner
}

// OnEnterpriseServer reports whether the GitHub that almanac talks to is a company's own installation.
func (ws *Workspace) OnEnterpriseServer() bool {
	return strings.HasSuffix(strings.TrimSuffix(ws.apiURL(), "/"), "/api/v3")
}
