package notify_test

import (
	"testing"

	"almanac/cmd/almanac/internal/cmdtest"
	"almanac/cmd/almanac/internal/night"
	"almanac/cmd/almanac/internal/notify"
)

func harvest(t *testing.T, s *cmdtest.Sandbox) {
	t.Helper()
	cmdtest.Must(t, night.Harvest(t.Context(), s.WS, night.Limits{}, 0))
}

func post(t *testing.T, s *cmdtest.Sandbox) {
	t.Helper()
	cmdtest.Must(t, notify.Run(t.Context(), s.WS, notify.Post))
}

func TestNotifyMakesNoStore(t *testing.T) {
	s := cmdtest.NewSandbox(t, nil)
	cmdtest.Fails(t, notify.Run(t.Context(), s.WS, notify.Post), "there is no store")
	cmdtest.Equal(t, "whether there is a store", s.Has(s.WS.Flags.Store), false)
}

func TestAHealthyRepositoryHearsNothing(t *testing.T) {
	hub := cmdtest.Serve(t, cmdtest.GreenPushes(2))
	s := cmdtest.NewSandbox(t, hub)
	s.Write(".github/workflows/verdict.yml", "run: almanac ci verdict --post")
	harvest(t, s)
	post(t, s)
	cmdtest.Contains(t, s.Stdout(), "No head is newly stale.", "There is nothing to post.")
	cmdtest.WantWrites(t, hub, 0)
}

func TestPostingSaysThatThePlanWasCarriedOut(t *testing.T) {
	w := cmdtest.NewWorld()
	cmdtest.AddPush(w, cmdtest.SHA(1), "ci.yml", "success", cmdtest.Flaky("c::t", "timed out"))
	s := cmdtest.NewSandbox(t, cmdtest.Serve(t, w))
	harvest(t, s)
	post(t, s)
	cmdtest.Contains(t, s.Stdout(), "Plan: open an issue", "has been carried out")
}
