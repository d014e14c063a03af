package quarantine_test

import (
	"strings"
	"testing"

	"almanac/cmd/almanac/internal/cmdtest"
	"almanac/cmd/almanac/internal/fault"
	"almanac/cmd/almanac/internal/night"
	"almanac/cmd/almanac/internal/notify"
	"almanac/cmd/almanac/internal/quarantine"
	"almanac/internal/config"
	"almanac/internal/testid"
)

const entryOfA = `[[flakes.quarantine]]
test = 'c::a'
owner = '@ann'
issue = 4
added = 2026-11-15
until = 2026-11-29
`

var requestForA = quarantine.Request{Test: "c::a", Owner: "@ann", Issue: 4}

func add(t *testing.T, s *cmdtest.Sandbox, request quarantine.Request) {
	t.Helper()
	cmdtest.Must(t, quarantine.Add(t.Context(), s.WS, request))
	cmdtest.Must(t, s.WS.Configure())
}

func TestAnEntryLastsTwoWeeksUnlessTold(t *testing.T) {
	s := cmdtest.NewSandbox(t, nil)
	add(t, s, requestForA)
	cmdtest.Equal(t, "the file", s.Read(config.FileName), entryOfA)
	cmdtest.Contains(t, s.Stdout(), "c::a is in quarantine until 2026-11-29")
}

func TestAReleaseLeavesTheFileAsItWas(t *testing.T) {
	for name, before := range map[string]string{
		"with comments":      "# Ours.\n[flakes]\ntarget = 0.9 # for now\n",
		"from Windows":       "\ufeff[flakes]\r\ntarget = 0.9\r\n",
		"with another entry": strings.ReplaceAll(entryOfA, "c::a", "c::b"),
		"with a table after one": strings.ReplaceAll(entryOfA, "c::a", "c::b") +
			"\n# Next.\n[notify]\nenabled = true\n",
	} {
		t.Run(name, func(t *testing.T) {
			s := cmdtest.NewSandbox(t, nil)
			s.Configure(before)
			add(t, s, requestForA)
			cmdtest.Must(t, quarantine.Release(s.WS, "c.a"))
			cmdtest.Equal(t, "the file", s.Read(config.FileName), before)
		})
	}
}

func TestExtendingAnEntryKeepsItsBeginningAndWhatFollows(t *testing.T) {
	const rest = "\n# Next.\n[notify]\nenabled = true\n"
	s := cmdtest.NewSandbox(t, nil)
	s.Configure(entryOfA + rest)
	s.WS.Flags.Now = "2026-11-28T00:00:00Z"
	add(t, s, quarantine.Request{Test: "c::a", Until: "2026-12-28"})
	cmdtest.Equal(t, "the file", s.Read(config.FileName), strings.Replace(entryOfA, "11-29", "12-28", 1)+rest)
}

func TestAnyIDIsWrittenAsText(t *testing.T) {
	const awkward testid.ID = "c::it's \"a\\b\"\n[[flakes.quarantine]]"
	s := cmdtest.NewSandbox(t, nil)
	add(t, s, quarantine.Request{Test: awkward, Owner: "@ann", Issue: 4})
	cmdtest.Equal(t, "the test", s.WS.Config.Flakes.Quarantine[0].Test, awkward)
	cmdtest.Must(t, quarantine.Release(s.WS, awkward))
	cmdtest.Equal(t, "the file", s.Read(config.FileName), "")
}

func TestTheOwnerAndTheIssueComeFromTheStore(t *testing.T) {
	w := cmdtest.NewWorld()
	cmdtest.AddPush(w, cmdtest.SHA(1), "ci.yml", "success", cmdtest.Flaky("tests.test_cart::test_total", "late"))
	hub := cmdtest.Serve(t, w)
	s := cmdtest.NewSandbox(t, hub)
	s.Write("CODEOWNERS", "/tests/ @acme/cart")
	s.Write("tests/test_cart.py", "")
	s.Run("git", "init", "--quiet")
	s.Commit()
	cmdtest.Must(t, night.Harvest(t.Context(), s.WS, night.Limits{}, 0))
	cmdtest.Must(t, notify.Run(t.Context(), s.WS, notify.Post))

	err := quarantine.Add(t.Context(), s.WS, quarantine.Request{Test: "test_total"})
	cmdtest.FailsAs(t, err, fault.ErrUsage, "--owner")
	cmdtest.Contains(t, s.Stderr(), "did you mean tests.test_cart::test_total?")

	add(t, s, quarantine.Request{Test: "tests/test_cart.py::test_total"})
	entry := s.WS.Config.Flakes.Quarantine[0]
	cmdtest.Equal(t, "the owner", entry.Owner, "@acme/cart")
	cmdtest.Equal(t, "the issue", entry.Issue, hub.Issues[0].Number)
}

func TestABadRequestWritesNothing(t *testing.T) {
	const inline = "flakes.quarantine = " +
		"[{test = 'c::b', owner = 'b', issue = 1, added = 2026-11-01, until = 2026-11-20}]"
	for _, c := range []struct {
		request quarantine.Request
		before  string
		says    string
	}{
		{request: quarantine.Request{Test: "c::a", Issue: 4}, says: "--owner"},
		{request: quarantine.Request{Test: "c::a", Owner: "@ann"}, says: "--issue"},
		{request: quarantine.Request{Test: "*::*", Owner: "@ann", Issue: 4}, says: "every test"},
		{request: quarantine.Request{Test: "c::a", Until: "soon"}, says: "is not a date"},
		{request: quarantine.Request{Test: "c::a", Until: "2026-11-14"}, says: "from today to 2026-12-15"},
		{request: quarantine.Request{Test: "c::a", Until: "2026-12-16"}, says: "at most 30 days ahead"},
		{request: requestForA, before: inline, says: "edit it by hand"},
	} {
		s := cmdtest.NewSandbox(t, nil)
		s.Configure(c.before)
		cmdtest.FailsAs(t, quarantine.Add(t.Context(), s.WS, c.request), fault.ErrUsage, c.says)
		cmdtest.Equal(t, "the file", s.Read(config.FileName), c.before)
		cmdtest.FailsAs(t, quarantine.Release(s.WS, "c::a"), fault.ErrUsage, "no entry for c::a")
	}
}
