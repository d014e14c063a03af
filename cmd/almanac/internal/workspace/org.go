package workspace

import (
	"cmp"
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

// ConfigFor is the configuration of any repository, with its override.
func (ws *Workspace) ConfigFor(repo string) *config.Config {
	return cmp.Or(ws.shared, ws.Config).For(repo)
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
	ws.shared = cmp.Or(ws.shared, ws.Config)
	ws.Config = ws.shared.For(repo)
	if isOwnedBy(repo, ws.Config.Org) {
		ws.Config.Publish.URL = ws.siteURLOf(repo)
	}
	return nil
}

// ForRepo is the workspace of one of the organisation's repositories, given as OWNER/NAME. It has that repository's
// configuration, and the folder and the address of its site.
func (ws *Workspace) ForRepo(repo string) *Workspace {
	member := *ws
	member.MemberOf = ws.Org()
	member.shared = cmp.Or(ws.shared, ws.Config)
	member.Config = ws.ConfigFor(repo)
	member.Config.Publish.URL = ws.siteURLOf(repo)
	member.Flags.Repo = repo
	member.Flags.Out = filepath.Join(ws.Flags.Out, site.MemberPath(repo))
	return &member
}

// ForOrg is the workspace of a whole organisation, for a command that was told of one of its repositories.
func (ws *Workspace) ForOrg(org string) *Workspace {
	whole := *ws
	whole.Config = cmp.Or(ws.shared, ws.Config)
	whole.shared = nil
	whole.Flags.Repo = ""
	whole.Flags.Org = org
	return &whole
}

// siteURLOf is the address of a repository's site within the organisation's, or "".
func (ws *Workspace) siteURLOf(repo string) string {
	whole := cmp.Or(ws.shared, ws.Config).Publish.URL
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
		return isOwnedBy(repo, ws.Org()) && ws.Config.Repos.Selects(repo)
	})
}

func isOwnedBy(repo, org string) bool {
	owner, _, _ := strings.Cut(repo, "/")
	return strings.EqualFold(owner, org)
}
