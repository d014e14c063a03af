package privacy

import (
	"cmp"
	"context"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strings"

	"almanac/cmd/almanac/internal/workspace"
	"almanac/data"
	"almanac/internal/collect"
	"almanac/internal/config"
	"almanac/internal/git"
	"almanac/internal/utc"
)

// Barred lists the repositories of a store whose rows must not be pushed to the workspace's remote, at this address.
// A push sends all of a repository or none, so one with excerpts of logs needs both consents.
func Barred(ctx context.Context, ws *workspace.Workspace, store *data.Store, address string) []string {
	lacksConsent := func(repo string) bool {
		cfg := ws.ConfigFor(repo)
		if !cfg.Publish.MakePrivateDataPublic {
			return true
		}
		state := store.Repo(repo)
		return !MayQuoteLogs(cfg, state.State) && mayHaveExcerpts(state)
	}
	return exposed(ctx, ws, store, address, collect.Filter(store.Repos(), lacksConsent))
}

// IsBarred reports whether nothing of a repository may be pushed to the workspace's remote.
func IsBarred(ctx context.Context, ws *workspace.Workspace, store *data.Store, repo string) bool {
	return !MayPublish(ws.ConfigFor(repo), store.Repo(repo).State) && remoteExposes(ctx, ws, store, repo)
}

// LogsWouldBar reports whether a repository may be pushed to the workspace's remote only while it has no log excerpts.
func LogsWouldBar(ctx context.Context, ws *workspace.Workspace, store *data.Store, repo string) bool {
	return SiteWithholdsLogs(ws.ConfigFor(repo), store.Repo(repo).State) && remoteExposes(ctx, ws, store, repo)
}

func remoteExposes(ctx context.Context, ws *workspace.Workspace, store *data.Store, repo string) bool {
	if !ws.HasRemote() || ws.InBucket() {
		return false
	}
	remote, err := ws.Remote(ctx)
	return err == nil && len(exposed(ctx, ws, store, remote.PushURL, []string{repo})) > 0
}

// exposed returns those of the repositories that a push to an address could show to people who may not see them.
func exposed(ctx context.Context, ws *workspace.Workspace, store *data.Store, address string, repos []string) []string {
	if len(repos) == 0 {
		return nil
	}
	to := findDestination(ctx, ws, store, address)
	private := collect.Filter(repos, func(repo string) bool {
		return !to.isHomeOf(repo) && visibilityOf(ctx, ws, store, repo) != data.VisibilityPublic
	})
	if len(private) == 0 || to.isPrivate(ctx, ws, store) {
		return nil
	}
	return private
}

// mayHaveExcerpts is also true if the logs cannot be read. No push sends the days that are away, so those do not count.
func mayHaveExcerpts(repo *data.Repo) bool {
	here := repo.Away().Gaps(utc.Always)
	days, err := data.MapDays(repo, here, []data.Table{data.LogTable}, func(rows *data.Rows) bool {
		defer rows.Release()
		return slices.ContainsFunc(rows.Logs, func(log data.Log) bool { return log.Excerpt != "" })
	})
	return err != nil || slices.Contains(days, true)
}

// place is a kind of remote.
type place int

const (
	// onGitHub is a repository on the GitHub that almanac talks to.
	onGitHub place = iota
	// onAnotherHost is a repository that there is no asking about.
	onAnotherHost
	// onDisk is a folder, which is taken for a mirror of some repository.
	onDisk
	// inBucket is object storage, which is private unless someone has opened it.
	inBucket
)

// destination is where a push goes.
type destination struct {
	place place
	// repo is the repository that the remote is, or mirrors. It is "" if that is not known.
	repo string
}

func findDestination(ctx context.Context, ws *workspace.Workspace, store *data.Store, address string) destination {
	if strings.HasPrefix(address, "s3://") {
		return destination{place: inBucket}
	}
	// git can rewrite an address, and then the one in its configuration may say more.
	written := writtenAddress(ctx, ws.RemoteName())
	addresses := []string{address, written}
	for _, a := range addresses {
		if host, repo := splitAddress(a); host != "" && isSameHost(host, ws.WebHost()) {
			return destination{place: onGitHub, repo: repo}
		}
	}
	for _, a := range addresses {
		if host, repo := splitAddress(a); host != "" {
			return destination{place: onAnotherHost, repo: repo}
		}
	}
	isStanding := written != "" || ws.RemoteName() == ws.Config.Remote
	return destination{place: onDisk, repo: mirrored(ctx, ws, store, isStanding)}
}

// writtenAddress is where the checkout's configuration says that a remote is pushed to, or "" for no such remote.
func writtenAddress(ctx context.Context, name string) string {
	for _, key := range []string{"pushurl", "url"} {
		if address, err := git.Here(ctx, "config", "--get", "remote."+name+"."+key); err == nil {
			return address
		}
	}
	return ""
}

// shortSSH is "USER@HOST:PATH". A host of one letter would be a drive on Windows.
var shortSSH = regexp.MustCompile(`^(?:[^@/:]+@)?([^@/:]{2,}):(.*)$`)

// splitAddress gives no host for a folder, and no repository for a path that is not OWNER/NAME.
func splitAddress(address string) (host, repo string) {
	var path string
	if strings.Contains(address, "://") {
		parsed, err := url.Parse(address)
		if err != nil {
			return address, ""
		}
		host, path = parsed.Hostname(), parsed.Path
	} else if match := shortSSH.FindStringSubmatch(address); match != nil {
		host, path = match[1], match[2]
	}
	repo, _ = config.RepoName(strings.Trim(path, "/"))
	return host, repo
}

// isSameHost ignores ports, and the names under which GitHub also takes git.
func isSameHost(host, webHost string) bool {
	host = strings.TrimPrefix(strings.TrimPrefix(strings.ToLower(host), "ssh."), "www.")
	return strings.EqualFold(host, (&url.URL{Host: webHost}).Hostname())
}

// mirrored is the repository that a folder is taken to mirror, or "". A standing remote, which is the checkout's or
// the configuration's, belongs to their repository, whatever --repo says.
func mirrored(ctx context.Context, ws *workspace.Workspace, store *data.Store, isStanding bool) string {
	if home := cmp.Or(ws.Config.Repo, os.Getenv("GITHUB_REPOSITORY")); isStanding && home != "" {
		return home
	}
	repo, err := ws.StoredRepo(ctx, store)
	if err != nil {
		return ""
	}
	return repo.Name
}

func (d destination) isHomeOf(repo string) bool { return strings.EqualFold(d.repo, repo) }

func (d destination) isPrivate(ctx context.Context, ws *workspace.Workspace, store *data.Store) bool {
	switch d.place {
	case inBucket:
		return true
	case onGitHub:
		visibility, err := ask(ctx, ws, d.repo)
		if err == nil {
			return visibility == data.VisibilityPrivate
		}
	case onDisk:
		return ws.Config.PrivateRemote || d.mirrorsAPrivateOne(ctx, ws, store)
	case onAnotherHost:
	}
	return ws.Config.PrivateRemote
}

// mirrorsAPrivateOne takes a folder that nothing names for private, unless it is to hold a public repository too.
func (d destination) mirrorsAPrivateOne(ctx context.Context, ws *workspace.Workspace, store *data.Store) bool {
	if d.repo != "" {
		return visibilityOf(ctx, ws, store, d.repo) == data.VisibilityPrivate
	}
	isPublic := func(repo string) bool { return visibilityOf(ctx, ws, store, repo) == data.VisibilityPublic }
	return !slices.ContainsFunc(store.Repos(), isPublic)
}
