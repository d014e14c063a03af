package night

import (
	"os"
	"strings"
	"testing"

	"almanac/cmd/almanac/internal/cmdtest"
	"almanac/cmd/almanac/internal/report"
	"almanac/cmd/almanac/internal/workspace"
	"almanac/internal/utc"
)

func TestAnOverrideFollowsARename(t *testing.T) {
	a := newAcme(t, "private_remote = true\n[override.web.flakes]\ntarget = 0.9\n")
	cmdtest.Must(t, Run(t.Context(), a.WS, Options{}))
	a.nextNight(func() { cmdtest.Named("acme/site", a.web) })
	cmdtest.Must(t, Run(t.Context(), a.WS, Options{}))
	cmdtest.Contains(t, a.Read(workspace.DefaultOut+"/repos/site/report.json"), `"target":0.9,`)
	cmdtest.Equal(t, "the notes", strings.Count(a.Stderr(), "override.web"), 1)

	alone := a.about(t, "site")
	_, err := report.Read(t.Context(), alone, report.Question{Now: utc.At(a.hub.Now)})
	cmdtest.Must(t, err)
	cmdtest.Equal(t, "the target with --repo", alone.Config.Flakes.Target, 0.9)
}

func TestARenameNeverPublishesAPrivateRepository(t *testing.T) {
	const own = "[override." + vault + ".publish]\nmake_private_data_public = "
	for name, config := range map[string]string{
		"a consent that is withheld stays so": publishing + "make_private_data_public = true\n" + own + "false\n",
		"a consent that is given lapses":      publishing + own + "true\n",
	} {
		t.Run(name, func(t *testing.T) {
			a := newAcme(t, "private_remote = true\n"+config)
			cmdtest.Must(t, Run(t.Context(), a.WS, Options{}))
			a.nextNight(func() { cmdtest.Named("acme/strongroom", a.vault) })
			cmdtest.Must(t, os.RemoveAll(a.Path(workspace.Home)))
			cmdtest.Must(t, a.WS.Configure())
			cmdtest.Must(t, Run(t.Context(), a.WS, Options{}))
			cmdtest.Equal(t, "the runs", runsByRepo(t, a.published("report.json")), publicRuns)
		})
	}
}
