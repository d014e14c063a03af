package night

import (
	"os"
	"strings"
	"testing"

	"almanac/cmd/almanac/internal/cmdtest"
	"almanac/cmd/almanac/internal/forget"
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

// afterOwnSite is an organisation whose site has replaced that of web, which had a pin.
func afterOwnSite(t *testing.T) acme {
	a := newAcme(t, publishing)
	cmdtest.Must(t, Run(t.Context(), a.about(t, "web"), Options{Pin: "adr"}))
	cmdtest.Must(t, Run(t.Context(), a.WS, Options{}))
	cmdtest.Must(t, Run(t.Context(), a.WS, Options{}))
	cmdtest.Contains(t, a.publishedFiles(), "\nreports/adr/index.html", "\nrepos/web/reports/adr/index.html")
	return a
}

func TestAWithdrawnPinAlsoLeavesItsAddressFromBeforeTheOrganisation(t *testing.T) {
	a := afterOwnSite(t)
	cmdtest.Must(t, forget.Run(t.Context(), a.about(t, "web"), forget.Unwanted{Pins: []string{"adr"}}))
	cmdtest.Must(t, Run(t.Context(), a.WS, Options{}))
	cmdtest.Lacks(t, a.publishedFiles(), "reports/adr")
}

func TestARepositoryThatTurnsPrivateTakesAwayItsPagesFromBeforeTheOrganisation(t *testing.T) {
	a := afterOwnSite(t)
	a.nextNight(func() { a.web.Private = true })
	cmdtest.Must(t, Run(t.Context(), a.WS, Options{}))
	cmdtest.Equal(t, "whether Pages names it", a.remote.HistoryHolds(pagesRef, "acme/web"), false)
}

// A remote that may be public gets no word of a private repository, not even that it has become so.
func TestTheReportAfterTheLegsLearnsThatARepositoryHasTurnedPrivate(t *testing.T) {
	a := newAcme(t, publishing)
	cmdtest.Must(t, Run(t.Context(), a.WS, Options{}))
	a.nextNight(func() { a.web.Private = true })
	for _, options := range []Options{{Leg: Leg{number: 1, of: 1}}, {SkipHarvest: true}} {
		cmdtest.Must(t, os.RemoveAll(a.Path(workspace.Home)))
		cmdtest.Must(t, Run(t.Context(), a.WS, options))
	}
	cmdtest.Equal(t, "the runs", runsByRepo(t, a.published("report.json")), map[string]int{"acme/api": 3})
}
