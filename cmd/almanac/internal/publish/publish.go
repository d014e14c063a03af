// Package publish makes the site public, once its privacy gate allows that.
package publish

import (
	"context"

	"almanac/cmd/almanac/internal/workspace"
	"almanac/site"
)

// Site pushes the site in --out to the Pages branch that the configuration names.
func Site(ctx context.Context, ws *workspace.Workspace) error {
	remote, err := ws.Remote(ctx)
	if err != nil {
		return err
	}
	if err := Check(ctx, ws); err != nil {
		return err
	}
	branch := ws.Config.Publish.Branch
	changed, err := site.Publish(ctx, remote, ws.Flags.Out, branch, ws.Config.Publish.Dir)
	if err != nil {
		return err
	}
	if changed {
		ws.Logf("Published the site to %s of %s.", branch, remote)
	} else {
		ws.Logf("%s of %s has this site already.", branch, remote)
	}
	return nil
}
