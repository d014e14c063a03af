// Package publish makes the site public, once its privacy gate allows that.
package publish

import (
	"context"
	"fmt"
	"strings"

	"almanac/cmd/almanac/internal/workspace"
	"almanac/render/actions"
	"almanac/site"
)

// Site pushes the site in --out to the Pages branch that the configuration names.
func Site(ctx context.Context, ws *workspace.Workspace) error {
	remote, err := ws.PagesRemote(ctx)
	if err != nil {
		return err
	}
	if err := Check(ctx, ws); err != nil {
		return err
	}
	branch := ws.Config.Publish.Branch
	outcome, err := site.Publish(ctx, remote, ws.Flags.Out, branch, ws.Config.Publish.Dir)
	if err != nil {
		return err
	}
	if outcome.Changed {
		ws.Logf("Published the site to %s of %s.", branch, remote)
	} else {
		ws.Logf("%s of %s has this site already.", branch, remote)
	}
	tellWhatRemains(ws, branch, outcome)
	if len(outcome.Conflicts) > 0 {
		return fmt.Errorf("%s keeps its own, different report pinned as %s; "+
			"withdraw both with `almanac store forget --pin NAME`, and pin them again under new names",
			branch, strings.Join(outcome.Conflicts, ", "))
	}
	return nil
}

// tellWhatRemains says where the branch may still show what was forgotten or withdrawn.
func tellWhatRemains(ws *workspace.Workspace, branch string, outcome site.Outcome) {
	const remains = "The history of the Pages branch %s may still hold what was forgotten or withdrawn, as %s. " +
		"Rewrite that history yourself."
	switch outcome.Past {
	case site.PastHarmless:
	case site.PastDropped:
		ws.Logf("Dropped the history of the Pages branch %s, which held what was forgotten or withdrawn.", branch)
	case site.PastShared:
		warn(ws, remains, branch, "other people's files are on it")
	case site.PastProtected:
		warn(ws, remains, branch, "the remote refuses a forced push")
	}
	if len(outcome.Unsearched) > 0 {
		warn(ws, "%s has pins that the store lacks, so they were not searched for what was forgotten: %s.",
			branch, strings.Join(outcome.Unsearched, ", "))
	}
}

// warn also reaches the page of a workflow's run, as nobody reads the log of a night that passed.
func warn(ws *workspace.Workspace, format string, args ...any) {
	ws.Step().Annotate(actions.Warning, "almanac publish", format, args...)
}
