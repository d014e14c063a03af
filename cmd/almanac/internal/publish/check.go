package publish

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"almanac/cmd/almanac/internal/fault"
	"almanac/cmd/almanac/internal/privacy"
	"almanac/cmd/almanac/internal/workspace"
	"almanac/data"
	"almanac/site"
)

// Check is the gate before a branch or a deployment. It goes by the label of the site in --out, whose repository need
// not be the one that the flags name.
func Check(ctx context.Context, ws *workspace.Workspace) error {
	label, err := site.ReadLabel(ws.Flags.Out)
	if err != nil {
		return fmt.Errorf("%w; run `almanac report` again", err)
	}
	if label.IsMissing() {
		return fmt.Errorf("there is no site in %s that is ready to publish; run `almanac report` first", ws.Flags.Out)
	}
	if label.AdHoc {
		return fault.Usagef("%s holds a report with its own window, filter or constants, which never replaces "+
			"the live site; run `almanac report` without them, or freeze it with --pin NAME", ws.Flags.Out)
	}
	if label.Org != "" {
		return checkOrg(ctx, ws.ForOrg(label.Org), label)
	}
	if err := checkIsUpToDate(ws, label); err != nil {
		return err
	}
	return privacy.CheckSite(ctx, ws, label.Repo, label.QuotesLogs)
}

// checkOrg passes an organisation's site only if each repository's would pass, as its own pages speak of them all.
func checkOrg(ctx context.Context, ws *workspace.Workspace, label site.Label) error {
	var members []site.Label
	for _, folder := range label.Members {
		member, err := site.ReadLabel(filepath.Join(ws.Flags.Out, folder))
		if err != nil || member.IsMissing() || member.AdHoc {
			return fmt.Errorf("a repository's part of the site in %s is not ready to publish; "+
				"run `almanac report` again", ws.Flags.Out)
		}
		members = append(members, member)
	}
	if err := checkIsUpToDate(ws, members...); err != nil {
		return err
	}
	return privacy.CheckOrgSite(ctx, ws, members)
}

// checkIsUpToDate refuses a site that is older than a removal from the store. A site can be published with no store.
func checkIsUpToDate(ws *workspace.Workspace, labels ...site.Label) error {
	store, err := ws.OpenStore()
	if errors.Is(err, data.ErrNoStore) {
		return nil
	}
	if err != nil {
		return err
	}
	defer store.Close()
	for _, label := range labels {
		present, err := site.NewLabel(store, label.Repo)
		if err != nil {
			return err
		}
		if present.HasRemovedMore(label) {
			return fmt.Errorf("the site in %s may show what has since been forgotten or withdrawn; "+
				"run `almanac report` again", ws.Flags.Out)
		}
	}
	return nil
}
