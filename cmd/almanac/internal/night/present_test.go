package night

import (
	"context"
	"net/http"
	"os"
	"strings"
	"testing"

	"almanac/cmd/almanac/internal/cmdtest"
	"almanac/cmd/almanac/internal/fault"
	"almanac/cmd/almanac/internal/publish"
	"almanac/cmd/almanac/internal/report"
	"almanac/cmd/almanac/internal/workspace"
	"almanac/internal/utc"
	"almanac/site"
)

// refuseTheStore makes the remote decline every push of the store's ref.
func (r runner) refuseTheStore(t *testing.T) {
	r.remote.Write("hooks/update", "#!/bin/sh\ntest $1 != "+storeRef+" || { echo 'refused by a ruleset'; exit 1; }\n")
	cmdtest.Must(t, os.Chmod(r.remote.Path("hooks/update"), 0o755))
}

func TestAFailedPushHoldsUpOnlyTheNewPin(t *testing.T) {
	r := newRunner(t, oneFlake(), publishing)
	r.refuseTheStore(t)
	cmdtest.Fails(t, Run(t.Context(), r.WS, Options{Pin: "unsafe"}), "the store was not pushed", "ruleset")
	cmdtest.Equal(t, "the published runs", cmdtest.ParseFigures(t, r.published("report.json")).Runs.Total, 3)
	cmdtest.Equal(t, "whether the pin is public", r.remote.HistoryHolds(pagesRef, "reports/unsafe"), false)
	cmdtest.Equal(t, "the outputs", r.Outputs(), map[string]string{"site": "live"})
}

func TestAnInterruptDoesNotHideAFailedPush(t *testing.T) {
	r := newRunner(t, cmdtest.GreenPushes(30), "")
	r.refuseTheStore(t)
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	r.hub.Do(func() {
		r.hub.Intercept = func(w http.ResponseWriter, req *http.Request, serve http.HandlerFunc) {
			if strings.HasSuffix(req.URL.Path, "/zip") {
				stop()
			}
			serve(w, req)
		}
	})
	err := Run(ctx, r.WS, Options{})
	cmdtest.Contains(t, fault.Describe(ctx, err), "interrupted, and the store was not pushed", "ruleset")
}

func TestAPinOrANightThatCannotBeReadCostsOnlyItself(t *testing.T) {
	r := newRunner(t, oneFlake(), publishing)
	cmdtest.Must(t, Run(t.Context(), r.WS, Options{Pin: "good"}))
	store, err := r.WS.OpenWriter(t.Context(), "test")
	cmdtest.Must(t, err)
	cmdtest.Must(t, store.PutOpaque(cmdtest.Repo+"/pins/bad.zip", []byte("no zip")))
	cmdtest.Must(t, site.KeepNight(store, cmdtest.Repo, utc.Day, []byte("no JSON")))
	store.Close()

	cmdtest.Change(r.hub, func() { cmdtest.AddPush(r.hub.World, cmdtest.SHA(4), "ci.yml", "success") })
	cmdtest.Fails(t, Run(t.Context(), r.WS, Options{}), "pinned report bad", "nights/1970-01-02")
	cmdtest.Equal(t, "the published runs", cmdtest.ParseFigures(t, r.published("report.json")).Runs.Total, 4)
	cmdtest.Contains(t, r.published("archive/index.html"), "reports/good/")
}

func TestAPinOfATakenNameIsHeardOf(t *testing.T) {
	r := newRunner(t, oneFlake(), publishing)
	cmdtest.Must(t, Run(t.Context(), r.WS, Options{Pin: "adr"}))
	first := r.published("reports/adr/report.json")

	cmdtest.Must(t, os.RemoveAll(workspace.Home))
	cmdtest.Must(t, Harvest(t.Context(), r.WS, Limits{}, 0))
	_, err := report.Write(t.Context(), r.WS, report.Question{Now: utc.At(cmdtest.Now), Window: lastHour, Pin: "adr"})
	cmdtest.Must(t, err)
	cmdtest.Fails(t, publish.Site(t.Context(), r.WS), "different report pinned as adr")
	cmdtest.Fails(t, Run(t.Context(), r.WS, Options{}), "adr")
	cmdtest.Contains(t, r.published("archive/index.html"), "reports/adr_")
	cmdtest.Equal(t, "the first pin", r.published("reports/adr/report.json"), first)
}

func TestAnAdHocWindowNeverReplacesTheLiveSite(t *testing.T) {
	r := newRunner(t, oneFlake(), publishing)
	r.WS.Flags.Out = "www"
	cmdtest.Must(t, Run(t.Context(), r.WS, Options{}))
	live := r.published("report.json")
	r.WS.Flags.Window = lastHour
	cmdtest.FailsAs(t, Run(t.Context(), r.WS, Options{}), fault.ErrUsage, "www holds the live site")

	// A runner that has kept nothing has no live site to protect, and still publishes no answer.
	r.WS.Flags.Out = workspace.DefaultOut
	cmdtest.Must(t, Run(t.Context(), r.WS, Options{}))
	cmdtest.Equal(t, "the answer's runs", r.SiteFigures().Runs.Total, 0)
	cmdtest.Equal(t, "the outputs", r.Outputs(), map[string]string{"site": "ad-hoc"})
	cmdtest.FailsAs(t, publish.Site(t.Context(), r.WS), fault.ErrUsage, "never replaces the live site")
	cmdtest.Equal(t, "the published report", r.published("report.json"), live)
}

func TestAnAnswerGoesBesideTheSiteOfANight(t *testing.T) {
	r := newRunner(t, oneFlake(), "")
	cmdtest.Must(t, Run(t.Context(), r.WS, Options{}))
	_, err := report.Write(t.Context(), r.WS, report.Question{Now: utc.At(cmdtest.Now), Window: lastHour})
	cmdtest.Must(t, err)
	cmdtest.Equal(t, "the site's runs", r.SiteFigures().Runs.Total, 3)
	cmdtest.Equal(t, "the answer's", cmdtest.ParseFigures(t, r.Read(report.AnswerDir+"/report.json")).Runs.Total, 0)
}
