package workspace

import (
	"cmp"
	"context"
	"errors"
	"io"
	"path/filepath"
	"strings"

	"almanac/cmd/almanac/internal/fault"
	"almanac/data"
	"almanac/internal/collect"
	"almanac/internal/config"
	"almanac/site"
)

// CheckOrg refuses an --org that cannot be meant, and makes it a bare name.
func (f *Flags) CheckOrg() error {
	if f.Org == "" {
		return nil
	}
	if f.Repo != "" {
		return fault.Usagef("--org stands in place of --repo; give one of them")
	}
	name, err := config.OrgName(f.Org)
	if err != nil {
		return fault.Usagef("--org: %w", err)
	}
	f.Org = name
	return nil
}

// Org is the organisation or user that the command is about, or "" if it is about one repository.
func (ws *Workspace) Org() string {
	if ws.Flags.Repo != "" {
		return ""
	}
	return cmp.Or(ws.Flags.Org, ws.Config.Org)
}

// NamesRepo reports whether the user has said which one repository the command is about.
func (ws *Workspace) NamesRepo() bool {
	return ws.Flags.Repo != "" || ws.Config.Repo != "" && ws.Org() == ""
}

// HasSubject reports whether anything, if only the checkout, says what the command is about.
func (ws *Workspace) HasSubject(ctx context.Context) bool {
	_, err := ws.Repo(ctx)
	return ws.Org() != "" || !errors.Is(err, errNoRepo)
}

// AdoptOrg makes the command about an organisation, as if the configuration named it.
func (ws *Workspace) AdoptOrg(org string) {
	ws.Flags.Org = org
	ws.Config.Org = org
}

// AdoptRepo makes the command about one repository, as if --repo named it.
func (ws *Workspace) AdoptRepo(repo string) error {
	ws.Flags.Repo = repo
	return ws.narrowToNamedRepo()
}

// sharedConfig is the configuration with no override applied.
func (ws *Workspace) sharedConfig() *config.Config { return cmp.Or(ws.shared, ws.Config) }

// ConfigFor is the configuration of any repository, with its override.
func (ws *Workspace) ConfigFor(repo string) *config.Config {
	return ws.renames.configFor(ws.sharedConfig(), repo)
}

// narrowToNamedRepo applies the override of the repository that --repo names, so that it is judged as it is within its
// organisation. With an organisation in the configuration, --repo needs no owner.
func (ws *Workspace) narrowToNamedRepo() error {
	if ws.Flags.Repo == "" {
		return nil
	}
	if ws.Config.Org != "" && !strings.Contains(ws.Flags.Repo, "/") {
		ws.Flags.Repo = ws.Config.Org + "/" + ws.Flags.Repo
	}
	repo, err := config.RepoName(ws.Flags.Repo)
	if err != nil {
		return fault.AsUsage(err)
	}
	ws.applyOverrideOf(repo)
	return nil
}

func (ws *Workspace) applyOverrideOf(repo string) {
	ws.shared = ws.sharedConfig()
	ws.Config = ws.ConfigFor(repo)
	if config.IsOwnedBy(repo, ws.shared.Org) {
		ws.Config.Publish.URL = ws.siteURLOf(repo)
	}
}

// ForRepo is the workspace of one of the organisation's repositories, given as OWNER/NAME. It has that repository's
// configuration, and the folder and the address of its site.
func (ws *Workspace) ForRepo(repo string) *Workspace {
	member := *ws
	member.MemberOf = ws.Org()
	member.shared = ws.sharedConfig()
	member.Config = ws.ConfigFor(repo)
	member.Config.Publish.URL = ws.siteURLOf(repo)
	member.Flags.Repo = repo
	member.Flags.Out = filepath.Join(ws.Flags.Out, site.MemberPath(repo))
	return &member
}

// ForOrg is the workspace of a whole organisation, for a command that was told of one of its repositories.
func (ws *Workspace) ForOrg(org string) *Workspace {
	whole := *ws
	whole.Config = ws.sharedConfig()
	whole.shared = nil
	whole.Flags.Repo = ""
	whole.Flags.Org = org
	return &whole
}

// siteURLOf is the address of a repository's site within the organisation's, or "".
func (ws *Workspace) siteURLOf(repo string) string {
	whole := ws.sharedConfig().Publish.URL
	if whole == "" {
		return ""
	}
	return strings.TrimSuffix(whole, "/") + "/" + site.MemberPath(repo)
}

// Silenced is the same workspace, but prints nothing.
func (ws *Workspace) Silenced() *Workspace {
	silenced := *ws
	silenced.Stdout = io.Discard
	silenced.Stderr = io.Discard
	return &silenced
}

// OrgRepos names the organisation's repositories in a store that the configuration chooses, as OWNER/NAME.
func (ws *Workspace) OrgRepos(store *data.Store) []string {
	return collect.Filter(store.Repos(), func(repo string) bool {
		return ws.IsOfOrg(repo) && ws.Config.Repos.Selects(repo)
	})
}

// IsOfOrg reports whether a repository, given as OWNER/NAME, belongs to Org.
func (ws *Workspace) IsOfOrg(repo string) bool { return config.IsOwnedBy(repo, ws.Org()) }
