package main

import (
	"cmp"

	"github.com/spf13/cobra"

	"almanac/cmd/almanac/internal/fault"
	"almanac/cmd/almanac/internal/publish"
	"almanac/cmd/almanac/internal/workspace"
	"almanac/internal/config"
)

func publishCommand(ws *workspace.Workspace) *cobra.Command {
	var branch, dir string
	var onlyCheck bool
	c := &cobra.Command{
		Use:   "publish",
		Short: "Push the site to a Pages branch",
		Long: `Push the site in --out to a Pages branch. Other people's files on that branch stay.
A report is refused unless its repository is known to be public, or the configuration consents.
So is one with a window, a filter or constants of its own: pin that instead.`,
		Example: "  almanac publish --remote origin --dir ci",
		Args:    noArguments,
		RunE: configured(ws, func(c *cobra.Command, _ []string) error {
			if onlyCheck {
				return publish.Check(c.Context(), ws)
			}
			target := &ws.Config.Publish
			folder, err := config.SubFolder(cmp.Or(dir, target.Dir))
			if err != nil {
				return fault.Usagef("--dir: %w", err)
			}
			target.Dir = folder
			target.Branch = cmp.Or(branch, target.Branch)
			return publish.Site(c.Context(), ws.WithNightlysRemote())
		}),
	}
	f := c.Flags()
	f.StringVar(&branch, "branch", "", "the Pages `BRANCH` (default: publish.branch, which is gh-pages)")
	f.StringVar(&dir, "dir", "", "the `SUB`-folder of that branch (default: publish.dir)")
	f.BoolVar(&onlyCheck, "check", false, "only check that the site may be made public, before a Pages deployment")
	return c
}
