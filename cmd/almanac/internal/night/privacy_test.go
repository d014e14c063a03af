package night

import (
	"testing"

	"almanac/cmd/almanac/internal/cmdtest"
	"almanac/cmd/almanac/internal/demo/fakehub"
	"almanac/cmd/almanac/internal/fault"
	"almanac/cmd/almanac/internal/publish"
	"almanac/cmd/almanac/internal/storage"
	"almanac/cmd/almanac/internal/workspace"
)

const (
	dataConsent = "make_private_data_public = true\n"
	logsConsent = "make_private_logs_public = true\n"
	// sealed is in a private repository's logs and annotations, and nowhere else.
	sealed = "sealed"
)

// privateFailures is a private repository with a test that only logs name, and a timeout that only an annotation does.
func privateFailures() *fakehub.World {
	w := cmdtest.GreenPushes(3)
	w.Private = true
	timedOut := cmdtest.AddPush(w, cmdtest.SHA(4), "ci.yml", "cancelled")
	timedOut.Attempts[0].Jobs[0].Annotations = []fakehub.Annotation{
		{Message: "The job on the " + sealed + " runner has exceeded the maximum execution time of 1 minute"},
	}
	for i := range 4 {
		run := cmdtest.AddPush(w, cmdtest.SHA(5+i), "ci.yml", "failure")
		run.Attempts[0].Jobs[0].Log = cmdtest.FailedGoTest("Test_"+sealed, "the "+sealed+" plan is late")
	}
	return w
}

func TestTextFromLogsNeedsAConsentOfItsOwn(t *testing.T) {
	r := newRunner(t, privateFailures(), "")
	cmdtest.Must(t, Run(t.Context(), r.WS, Options{Pin: "early"}))
	withLogs := r.SiteFigures()
	cmdtest.Contains(t, r.Read(workspace.DefaultOut+"/report.json"), "Test_"+sealed)

	r.Configure(publishing + dataConsent + notifying)
	cmdtest.FailsAs(t, publish.Check(t.Context(), r.WS), fault.ErrUsage, "make_private_logs_public = true")
	cmdtest.Must(t, Run(t.Context(), r.WS, Options{Pin: "late"}))
	cmdtest.Equal(t, "whether Pages has log text", r.remote.HistoryHolds("gh-pages", sealed), false)
	cmdtest.Equal(t, "the runs", r.SiteFigures().Runs, withLogs.Runs)
	cmdtest.Equal(t, "the red runs", withLogs.Runs.Red, 5)
	cmdtest.Contains(t, r.published("index.html"), "make_private_logs_public")
	cmdtest.Contains(t, r.published("archive/index.html"), "early", "late")

	r.Configure(publishing + dataConsent + logsConsent)
	cmdtest.Must(t, Run(t.Context(), r.WS, Options{Pin: "whole"}))
	cmdtest.Contains(t, r.published("report.json"), sealed)
	cmdtest.Contains(t, r.published("reports/whole/report.json"), sealed)

	r.Configure(publishing + dataConsent)
	cmdtest.Must(t, Run(t.Context(), r.WS, Options{}))
	cmdtest.Contains(t, r.Stderr(), "these pins quote logs")
	cmdtest.Lacks(t, r.remote.Run("git", "archive", "gh-pages"), sealed)
}

func TestAPrivateRepositoryDoesNotLeaveWithAPublicOne(t *testing.T) {
	const secret = "skunkworks"
	private := cmdtest.NewWorld()
	private.ID = 2
	private.Repo = "acme/" + secret
	private.Private = true
	cmdtest.AddPush(private, cmdtest.SHA(1), "ci.yml", "success", cmdtest.Flaky("c::"+secret, "late"))
	r := newRunner(t, oneFlake(), "")
	public := r.WS.Flags
	r.WS.Flags.Repo = private.Repo
	r.WS.Flags.APIURL = cmdtest.Serve(t, private).URL
	r.WS.Flags.Remote = ""
	cmdtest.Must(t, Run(t.Context(), r.WS, Options{Pin: "deal"}))
	cmdtest.Lacks(t, r.Summary(), secret)

	r.Configure("remote = '" + r.remote.Dir + "'\n" + publishing)
	cmdtest.FailsAs(t, storage.Push(t.Context(), r.WS), fault.ErrUsage, "gets no rows of "+private.Repo)
	r.WS.Flags = public
	cmdtest.Must(t, Run(t.Context(), r.WS, Options{}))
	cmdtest.Contains(t, r.Stderr(), "gets no rows of "+private.Repo)
	cmdtest.Equal(t, "whether the store's ref has it", r.remote.HistoryHolds(storeRef, secret), false)
	cmdtest.Equal(t, "whether Pages has it", r.remote.HistoryHolds(pagesRef, secret), false)
}

func TestLogsReachAPublicRemoteOnlyWithTheirOwnConsent(t *testing.T) {
	r := newRunner(t, privateFailures(), "")
	r.WS.Flags.Repo = cmdtest.Repo
	ofAnother := "repo = 'acme/operations'\nremote = '" + r.remote.Dir + "'\n[publish]\n" + dataConsent
	r.Configure(ofAnother)
	cmdtest.Must(t, Run(t.Context(), r.WS, Options{}))
	cmdtest.Contains(t, r.Stderr(), "no logs of acme/widgets are fetched")
	cmdtest.Equal(t, "whether logs were pushed", r.remote.HistoryHolds(storeRef, "logs/repo="), false)

	r.Configure(ofAnother)
	cmdtest.Must(t, Harvest(t.Context(), r.WS, Limits{}, 0))
	cmdtest.FailsAs(t, storage.Push(t.Context(), r.WS), fault.ErrUsage, "make_private_logs_public = true")
	r.Configure(ofAnother + logsConsent)
	cmdtest.Must(t, storage.Push(t.Context(), r.WS))
	cmdtest.Equal(t, "whether logs were pushed then", r.remote.HistoryHolds(storeRef, "logs/repo="), true)
}
