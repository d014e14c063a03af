package ci_test

import (
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"almanac/cmd/almanac/internal/cmdtest"
	"almanac/cmd/almanac/internal/fault"
	"almanac/cmd/almanac/internal/night"
	"almanac/cmd/almanac/internal/workspace"
)

// afterANight has a store, a site and a remote, which all show that c::a is in breach.
func afterANight(t *testing.T) (s *cmdtest.Sandbox, remote string) {
	w := cmdtest.NewWorld()
	for i := range 5 {
		cmdtest.AddPush(w, cmdtest.SHA(i+1), "ci.yml", "success", cmdtest.Flaky("c::a", "late"))
	}
	remote = cmdtest.NewRemote(t).Dir
	s = cmdtest.NewSandbox(t, cmdtest.Serve(t, w))
	s.WS.Flags.Remote = remote
	cmdtest.Must(t, night.Run(t.Context(), s.WS, night.Options{}))
	s.WS.Flags.Remote = ""
	return s, remote
}

func TestTestsFindsItsHistoryWhereverThatIsKept(t *testing.T) {
	s, remote := afterANight(t)
	site := httptest.NewServer(http.FileServer(http.Dir(s.Path(workspace.DefaultOut))))
	t.Cleanup(site.Close)
	blocks := func(given, source string) {
		t.Helper()
		cmdtest.FailsAs(t, testsStep(t, s, flakyA, given).Run(t.Context()), fault.ErrViolated, "1 blocking flaky pass")
		cmdtest.Contains(t, s.Stdout(), "History is from "+source)
	}
	blocks("", "the store")
	blocks(site.URL+"/absent.json", "the store")

	cmdtest.Must(t, os.RemoveAll(workspace.DefaultStore))
	blocks(site.URL+"/report.json", "--history")
	s.Configure("[publish]\nurl = '" + site.URL + "'")
	blocks("", "the site")
	s.Configure("remote = '" + remote + "'")
	blocks("", "the remote")
	cmdtest.Equal(t, "whether it left a store", s.Has(workspace.DefaultStore), false)
}

func TestTestsGoesByNoHistoryThatItCannotTrust(t *testing.T) {
	const firstRelease = `{"record_version": 1, "repo": "acme/widgets", "trial": null,
		"generated_at": "2026-11-15T00:00:00Z", "window": {"until": "2026-11-15T00:00:01Z"},
		"coverage": {"harvested_until": "2026-11-15T00:00:02Z"},
		"flakes": {"tests": [{"id": "c::a", "breach": true}]}}`
	for _, c := range []struct{ history, old, spoilt, says string }{
		{history: breachOfA, old: "acme/widgets", spoilt: "acme/other", says: "another repository, acme/other"},
		{history: breachOfA, old: "11-14", spoilt: "11-07", says: "stale: it ends on 2026-11-07"},
		{history: breachOfA, old: `"trial": false`, spoilt: `"trial": true`, says: "a trial"},
		{history: breachOfA, old: "almanac_history", spoilt: "other", says: "not a history.json"},
		{history: firstRelease, old: "null", spoilt: "{}", says: "a trial"},
		{history: firstRelease, old: "11-15T00:00:01", spoilt: "10-01T00:00:00", says: "stale"},
		{history: firstRelease, old: "11-15T00:00:02", spoilt: "10-01T00:00:00", says: "stale"},
	} {
		s := cmdtest.NewSandbox(t, nil)
		s.Write("history.json", c.history)
		cmdtest.FailsAs(t, testsStep(t, s, flakyA, "history.json").Run(t.Context()), fault.ErrViolated)
		s.Write("history.json", strings.Replace(c.history, c.old, c.spoilt, 1))
		cmdtest.Must(t, testsStep(t, s, flakyA, "history.json").Run(t.Context()))
		cmdtest.Contains(t, s.Stdout(), "History is missing", c.says)
	}
}

func TestTestsSaysThatARemoteHasNoStoreYet(t *testing.T) {
	remote := cmdtest.NewRemote(t).Dir
	s := cmdtest.NewSandbox(t, nil)
	s.WS.Flags.Remote = remote
	cmdtest.Must(t, testsStep(t, s, flakyA, "").Run(t.Context()))
	cmdtest.Contains(t, s.Stdout(), "History is missing", "the remote: it has no store yet")
}
