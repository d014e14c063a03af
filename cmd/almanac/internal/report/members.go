package report

import (
	"context"
	"errors"
	"fmt"
	"path"
	"strings"

	"almanac/cmd/almanac/internal/fault"
	"almanac/cmd/almanac/internal/privacy"
	"almanac/cmd/almanac/internal/workspace"
	"almanac/data"
	"almanac/internal/collect"
	"almanac/internal/suggest"
)

// Member is one repository of an organisation, as the store has it.
type Member struct {
	data.State
	// WS is its own workspace. It prints nothing if the repository is discreet.
	WS *workspace.Workspace
	// discreet is set if what the command prints may be public, and the repository is not.
	discreet bool
}

// Members lists the organisation's repositories that the configuration chooses, the retired ones too.
func Members(ctx context.Context, ws *workspace.Workspace, store *data.Store) ([]Member, error) {
	ws.FollowRenames(store)
	names := ws.OrgRepos(store)
	if len(names) == 0 {
		return nil, fault.Usagef("the store in %s has no repository of %s that repos.include and repos.exclude "+
			"choose; run `almanac harvest --org %[2]s` first", ws.Flags.Store, ws.Org())
	}
	return collect.Map(names, func(name string) Member {
		member := Member{State: store.Repo(name).State, WS: ws.ForRepo(name)}
		if privacy.Discreet(ctx, ws, store, name) {
			member.discreet = true
			member.WS = member.WS.Silenced()
		}
		return member
	}), nil
}

// Blame says whose failure an error is, if that may be said. It returns nil for nil.
func (m Member) Blame(err error) error {
	switch {
	case err == nil:
		return nil
	case m.discreet:
		return privacy.ErrUnnamed
	}
	return fmt.Errorf("%s: %w", m.Name, err)
}

// JoinDistinct is errors.Join, but gives each message once.
func JoinDistinct(failures []error) error {
	seen := map[string]bool{}
	var distinct []error
	for _, err := range failures {
		if err != nil && !seen[err.Error()] {
			seen[err.Error()] = true
			distinct = append(distinct, err)
		}
	}
	return errors.Join(distinct...)
}

// NoteUnmatchedOverrides points out a misspelt name, which would silently leave a repository with the shared values.
func NoteUnmatchedOverrides(ws *workspace.Workspace, store *data.Store) {
	stored := collect.Map(store.Repos(), func(repo string) string { return path.Base(strings.ToLower(repo)) })
	for _, name := range collect.SortedKeys(ws.Config.Overridden) {
		repo := ws.Org() + "/" + name
		switch present := store.Repo(repo).Name; {
		case !store.HasRepo(repo):
			ws.Logf("Note: override.%s names no repository of %s that is harvested%s",
				name, ws.Org(), hintAt(name, stored))
		case !strings.EqualFold(present, repo):
			ws.Logf("Note: override.%s has the former name of a repository; give it the new one.", name)
		}
	}
}

// hintAt offers a name that is much like a misspelt one, but not in a workflow, as that name may be private.
func hintAt(typed string, names []string) string {
	if hint := suggest.Hint(typed, names); hint != "" && !workspace.InWorkflow() {
		return hint
	}
	return "."
}
