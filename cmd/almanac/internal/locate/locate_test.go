package locate_test

import (
	"testing"

	"almanac/cmd/almanac/internal/ask"
	"almanac/cmd/almanac/internal/cmdtest"
	"almanac/cmd/almanac/internal/demo/fakehub"
	"almanac/cmd/almanac/internal/fault"
	"almanac/cmd/almanac/internal/forget"
	"almanac/cmd/almanac/internal/night"
	"almanac/cmd/almanac/internal/report"
	"almanac/cmd/almanac/internal/workspace"
	"almanac/internal/collect"
	"almanac/internal/utc"
)

// The one run of each repository. The vault is private.
const (
	runOfAPI   = 101
	runOfWeb   = 202
	runOfVault = 303
	noRun      = 999
)

func repoWith(name string, run int64, tests ...string) *fakehub.World {
	w := cmdtest.Named("acme/"+name, cmdtest.NewWorld())
	results := collect.Map(tests, cmdtest.Passed)
	cmdtest.AddPush(w, cmdtest.SHA(1), "ci.yml", "success", results...).ID = run
	return w
}

// acme is a folder in which `almanac run --org acme` was given, and which has no configuration.
type acme struct{ *cmdtest.Sandbox }

func newAcme(t *testing.T) acme {
	vault := repoWith("vault", runOfVault, "c::sealed")
	vault.Private = true
	hub := cmdtest.Serve(t,
		repoWith("api", runOfAPI, "c::common", "c::checkout"),
		repoWith("web", runOfWeb, "c::common", "c::checkout_twice"),
		vault)
	a := acme{Sandbox: cmdtest.NewSandbox(t, hub)}
	t.Setenv("GITHUB_REPOSITORY", "")
	a.WS.Flags.Repo = ""
	cmdtest.Must(t, night.Run(t.Context(), a.command(t, "acme"), night.Options{}))
	a.Stdout()
	a.Stderr()
	return a
}

// command is the workspace of a new command, with a value of --org.
func (a acme) command(t *testing.T, org string) *workspace.Workspace {
	ws := *a.WS
	ws.Flags.Org = org
	cmdtest.Must(t, ws.Configure())
	return &ws
}

func TestAStoreOfOneOwnerIsTakenForItsOrganisation(t *testing.T) {
	a := newAcme(t)
	cmdtest.Must(t, ask.Status(t.Context(), a.command(t, "")))
	cmdtest.Contains(t, a.Stdout(), "acme, as of", "api", "web", "vault")
}

func TestARunLeadsToItsRepository(t *testing.T) {
	a := newAcme(t)
	for _, org := range []string{"", "acme"} {
		cmdtest.Must(t, ask.Why(t.Context(), a.command(t, org), runOfWeb))
		cmdtest.Contains(t, a.Stderr()+a.Stdout(), "In acme/web:", "Run 202 of ci.yml is green")
		cmdtest.FailsAs(t, ask.Why(t.Context(), a.command(t, org), noRun), fault.ErrUsage, "give the run's address")
	}

	t.Setenv("GITHUB_REPOSITORY", "acme/api")
	cmdtest.Must(t, ask.Why(t.Context(), a.command(t, ""), runOfWeb))
	cmdtest.Contains(t, a.Stderr(), "In acme/web:")
	cmdtest.Fails(t, ask.Why(t.Context(), a.command(t, ""), noRun), "acme/api has no run 999")

	a.WS.Flags.Repo = "acme/api"
	cmdtest.Fails(t, ask.Why(t.Context(), a.command(t, ""), runOfWeb), "acme/api has no run 202")
}

func TestATestLeadsToTheRepositoryThatItFitsBest(t *testing.T) {
	a := newAcme(t)
	cmdtest.Must(t, ask.Test(t.Context(), a.command(t, ""), "checkout"))
	cmdtest.Contains(t, a.Stderr()+a.Stdout(), "In acme/api:", "c::checkout")

	err := ask.Test(t.Context(), a.command(t, ""), "common")
	cmdtest.FailsAs(t, err, fault.ErrUsage, "in 2 repositories: acme/api, acme/web", "--repo acme/api")
	cmdtest.Fails(t, ask.Test(t.Context(), a.command(t, ""), "nothing"), "no report or log of acme")
}

func TestWhatIsToBeForgottenLeadsToItsRepository(t *testing.T) {
	a := newAcme(t)
	try := func(unwanted forget.Unwanted) error { return forget.Run(t.Context(), a.command(t, ""), unwanted) }
	both := forget.Unwanted{Runs: []int64{runOfAPI, runOfWeb}}
	cmdtest.FailsAs(t, try(both), fault.ErrUsage, "acme/api, acme/web")
	cmdtest.FailsAs(t, try(forget.Unwanted{Artifacts: []int64{noRun}}), fault.ErrUsage, "no repository of acme")

	one := forget.Unwanted{Runs: []int64{runOfWeb}}
	cmdtest.Must(t, try(one))
	cmdtest.Contains(t, a.Stderr()+a.Stdout(), "In acme/web:", "will not harvest them again")
	cmdtest.Must(t, try(one))
	cmdtest.Contains(t, a.Stdout(), "Removed 0 rows")

	api := a.command(t, "acme")
	cmdtest.Must(t, api.AdoptRepo("api"))
	_, err := report.Write(t.Context(), api, report.Question{Now: utc.At(cmdtest.Now), Pin: "adr"})
	cmdtest.Must(t, err)
	cmdtest.Must(t, try(forget.Unwanted{Pins: []string{"adr"}}))
	cmdtest.Contains(t, a.Stderr()+a.Stdout(), "In acme/api:", "Withdrew the pin adr")
}

func TestAPublicWorkflowIsNeverLedToAPrivateRepository(t *testing.T) {
	a := newAcme(t)
	t.Setenv("GITHUB_REPOSITORY", "acme/web")
	mistyped := a.command(t, "acme")
	cmdtest.Must(t, mistyped.AdoptRepo("valt"))
	for _, err := range []error{
		ask.Why(t.Context(), a.command(t, "acme"), runOfVault),
		ask.Test(t.Context(), a.command(t, "acme"), "sealed"),
		ask.Status(t.Context(), mistyped),
	} {
		if err == nil {
			t.Fatal("there was an answer")
		}
		cmdtest.Lacks(t, err.Error()+a.Stdout()+a.Stderr(), "vault")
	}
}
