package storage

import (
	"context"
	"slices"
	"strings"

	"almanac/cmd/almanac/internal/fault"
	"almanac/cmd/almanac/internal/privacy"
	"almanac/cmd/almanac/internal/workspace"
	"almanac/data"
	"almanac/internal/collect"
	"almanac/render/actions"
)

// allowance is what of a store may go to one remote.
type allowance struct {
	// barred has the repositories that may not.
	barred []data.State
	// refusal is set if the command's own repository is among them, or all are.
	refusal error
	// note says what is left out, if there is no refusal. It is empty if nothing is.
	note string
}

// allowanceFor works that out for the remote at an address. isPart is set if the store has only some of an
// organisation.
func allowanceFor(
	ctx context.Context, ws *workspace.Workspace, store *data.Store, address string, isPart bool,
) allowance {
	names := privacy.Barred(ctx, ws, store, address)
	if len(names) == 0 {
		return allowance{}
	}
	a := allowance{barred: collect.Map(names, func(name string) data.State { return store.Repo(name).State })}
	what := strings.Join(names, ", ") + ", which may be private"
	if ws.Org() != "" { // a workflow's log may be as public as its remote
		what = "the private repositories"
	}
	why := "the remote may be public, so it gets no rows of " + what +
		"; to keep them, use a private repository or s3://BUCKET/PREFIX as --remote. " +
		"If this remote is private, set private_remote = true; to make them public, set "
	if ws.Config.Publish.MakePrivateDataPublic {
		why += privacy.LogsConsent + ", as the rows have excerpts of logs"
	} else {
		why += privacy.DataConsent
	}
	own, _ := ws.Repo(ctx) // with none named, the command is about them all
	barsOwn := ws.Org() == "" && a.bars(store.Repo(own).State)
	if barsOwn || len(names) == len(store.Repos()) && !isPart {
		a.refusal = fault.Usagef("%s", why)
	} else {
		a.note = why
	}
	return a
}

// tellOfBarred puts an organisation's note on the page of the workflow's run, as history is lost every night.
func tellOfBarred(ws *workspace.Workspace, note string) {
	if ws.Org() != "" && workspace.InWorkflow() {
		ws.Step().Annotate(actions.Notice, "almanac", "Note: %s.", note)
	} else {
		ws.Logf("Note: %s.", note)
	}
}

// bars also goes by the id, as a push can learn of a new name.
func (a allowance) bars(repo data.State) bool {
	return slices.ContainsFunc(a.barred, func(barred data.State) bool {
		return strings.EqualFold(barred.Name, repo.Name) || barred.ID != 0 && barred.ID == repo.ID
	})
}

// mayHold chooses the repositories to push. It is nil if that is all of them.
func (a allowance) mayHold() func(data.State) bool {
	if len(a.barred) == 0 {
		return nil
	}
	return func(repo data.State) bool { return !a.bars(repo) }
}
