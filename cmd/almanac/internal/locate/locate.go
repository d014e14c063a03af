// Package locate works out from a store of several repositories what a command is about, so that a user need not say.
package locate

import (
	"context"
	"errors"
	"slices"
	"strings"

	"almanac/cmd/almanac/internal/fault"
	"almanac/cmd/almanac/internal/privacy"
	"almanac/cmd/almanac/internal/workspace"
	"almanac/data"
	"almanac/internal/collect"
	"almanac/internal/utc"
	"almanac/internal/words"
	"almanac/site"
)

// reposNamed is how many repositories an error offers.
const reposNamed = 10

// Org makes the command about an organisation if the store has several repositories, all of that one owner, and
// neither the user nor the checkout names anything.
func Org(ctx context.Context, ws *workspace.Workspace) {
	if ws.HasSubject(ctx) {
		return
	}
	store, err := ws.OpenStore()
	if err != nil { // the command meets that error itself
		return
	}
	defer store.Close()
	owners := collect.Distinct(collect.Map(store.Repos(), func(repo string) string {
		owner, _, _ := strings.Cut(repo, "/")
		return owner
	}))
	if len(store.Repos()) > 1 && len(owners) == 1 {
		ws.AdoptOrg(owners[0])
	}
}

// OnlyRepo makes the command about the store's only repository, if at most the checkout's git remote names another.
func OnlyRepo(ctx context.Context, ws *workspace.Workspace) error {
	if ws.GivenRepo() != "" || ws.Org() != "" {
		return nil
	}
	store, err := ws.OpenStore()
	if err != nil {
		return nil // the command meets that error itself, or does without a store
	}
	defer store.Close()
	stored := store.Repos()
	origin := ws.OriginRepo(ctx)
	if len(stored) != 1 || origin != "" && store.HasRepo(origin) {
		return nil
	}
	if origin != "" {
		ws.Logf("Note: this is about %s, as the store has nothing of %s.", stored[0], origin)
	}
	return ws.AdoptRepo(stored[0])
}

// Candidates lists the repositories that a command may turn out to be about. A workflow whose log may be public is
// never led to a private one.
func Candidates(ctx context.Context, ws *workspace.Workspace, store *data.Store) []string {
	return collect.Filter(privacy.Nameable(ctx, ws, store), func(repo string) bool {
		return ws.Org() == "" || ws.IsOfOrg(repo)
	})
}

// Things is what a command was asked about: runs and artifacts by id, and pins by name.
type Things struct {
	Runs      []int64
	Artifacts []int64
	Pins      []string
}

// Runs is Repo for some runs, and opens the store itself.
func Runs(ctx context.Context, ws *workspace.Workspace, runs ...int64) error {
	if len(runs) == 0 || ws.NamesRepo() {
		return nil
	}
	store, err := ws.OpenStore()
	if errors.Is(err, data.ErrNoStore) && ws.Org() != "" {
		return unknownRun(ws, runs[0])
	}
	if err != nil {
		return nil // the command meets that error itself, or does without a store
	}
	defer store.Close()
	return Repo(ctx, ws, store, Things{Runs: runs})
}

// Repo makes the command about the repository that has some things, unless the user has named one. If none has them,
// that is an error in an organisation. Elsewhere, the command stays with the checkout's repository.
func Repo(ctx context.Context, ws *workspace.Workspace, store *data.Store, things Things) error {
	if ws.NamesRepo() || ws.Org() == "" && len(store.Repos()) < 2 {
		return nil
	}
	repos := collect.Map(Candidates(ctx, ws, store), store.Repo)
	holders := things.holdersOfRows(repos)
	// An id is unique on GitHub. A pin's name is not, so it leads away from the checkout's repository to no other.
	if things.rows() == 0 && ws.Org() != "" {
		holders = things.holdersOfPins(store, repos)
	}
	switch {
	case len(holders) == 1:
		ws.Logf("In %s:", holders[0])
		return ws.AdoptRepo(holders[0])
	case len(holders) > 1:
		return Ambiguous("that is", holders)
	case ws.Org() == "":
		return nil
	case len(things.Runs) > 0:
		return unknownRun(ws, things.Runs[0])
	}
	return fault.Usagef("no repository of %s in the store has that; check it, or give --repo %[1]s/NAME", ws.Org())
}

// Ambiguous asks the user to choose among repositories. Its message begins with a subject and a verb.
func Ambiguous(beginning string, repos []string) error {
	return fault.Usagef("%s in %s: %s; choose one, as with --repo %s",
		beginning, words.Count(len(repos), "repository"), words.List(repos, reposNamed), repos[0])
}

func unknownRun(ws *workspace.Workspace, id int64) error {
	return fault.Usagef("run %d is not in the store, so its repository is not known; "+
		"give the run's address, or --repo %s/NAME", id, ws.Org())
}

// holdersOfRows names the repositories that have any of the runs or the artifacts, or have forgotten one. It reads the
// newest days of them all first, as most questions are about those, and stops when it has found everything.
func (t *Things) holdersOfRows(repos []*data.Repo) []string {
	left := Things{Runs: slices.Clone(t.Runs), Artifacts: slices.Clone(t.Artifacts)}
	var holders []string
	var days []utc.Time
	for _, repo := range repos {
		if left.strikeForgotten(repo) {
			holders = append(holders, repo.Name)
		}
		days = append(days, repo.Days(utc.Spans{utc.Always})...)
	}
	for _, day := range slices.Backward(collect.Distinct(days)) {
		for _, repo := range repos {
			if left.rows() > 0 && left.strikeStored(repo, day) {
				holders = append(holders, repo.Name)
			}
		}
	}
	return collect.Distinct(holders)
}

func (t *Things) rows() int { return len(t.Runs) + len(t.Artifacts) }

// strikeForgotten takes out the ids that a repository has forgotten, and reports whether there were any.
func (t *Things) strikeForgotten(repo *data.Repo) bool {
	before := t.rows()
	t.Runs = slices.DeleteFunc(t.Runs, func(id int64) bool { return repo.Forgot(id, 0) })
	t.Artifacts = slices.DeleteFunc(t.Artifacts, func(id int64) bool { return repo.Forgot(0, id) })
	return t.rows() < before
}

// strikeStored takes out the ids that a repository has on one day, and reports whether there were any.
func (t *Things) strikeStored(repo *data.Repo, day utc.Time) bool {
	tables := []data.Table{data.RunTable}
	if len(t.Artifacts) > 0 {
		tables = append(tables, data.ArtifactTable)
	}
	rows, err := repo.Load(day, tables...)
	if err != nil { // the day is damaged or was not pulled, which the command says once it is given the repository
		return false
	}
	before := t.rows()
	t.Runs = slices.DeleteFunc(t.Runs, func(id int64) bool {
		return slices.ContainsFunc(rows.Runs, func(run data.Run) bool { return run.ID == id })
	})
	t.Artifacts = slices.DeleteFunc(t.Artifacts, func(id int64) bool {
		return slices.ContainsFunc(rows.Artifacts, func(artifact data.Artifact) bool { return artifact.ID == id })
	})
	return t.rows() < before
}

func (t *Things) holdersOfPins(store *data.Store, repos []*data.Repo) []string {
	var holders []string
	for _, repo := range repos {
		isWanted := func(pin string) bool { return slices.Contains(t.Pins, pin) }
		if slices.ContainsFunc(site.PinNames(store, repo.Name), isWanted) {
			holders = append(holders, repo.Name)
		}
	}
	return holders
}
