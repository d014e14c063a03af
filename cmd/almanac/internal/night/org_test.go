package night

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"almanac/cmd/almanac/internal/cmdtest"
	"almanac/cmd/almanac/internal/demo/fakehub"
	"almanac/cmd/almanac/internal/fault"
	"almanac/cmd/almanac/internal/forget"
	"almanac/cmd/almanac/internal/publish"
	"almanac/cmd/almanac/internal/report"
	"almanac/cmd/almanac/internal/storage"
	"almanac/cmd/almanac/internal/workspace"
	"almanac/internal/utc"
)

const (
	ofAcme = "org = 'acme'\n"
	// vault names a private repository, and is in no other text.
	vault = "vaultkeeper"
)

// acme is a sandbox with an organisation: api has a flaky test, web has none, and the vault is private.
type acme struct {
	runner
	api, web, vault *fakehub.World
}

func newAcme(t *testing.T, config string) acme {
	a := acme{
		api:   cmdtest.Named("acme/api", oneFlake()),
		web:   cmdtest.Named("acme/web", cmdtest.GreenPushes(4)),
		vault: cmdtest.Named("acme/"+vault, cmdtest.GreenPushes(5)),
	}
	a.vault.Private = true
	hub := cmdtest.Serve(t, a.api, a.web, a.vault)
	a.runner = runner{Sandbox: cmdtest.NewSandbox(t, hub), hub: hub, remote: cmdtest.NewRemote(t)}
	t.Setenv("GITHUB_REPOSITORY", "")
	a.WS.Flags.Repo = ""
	a.WS.Flags.Remote = a.remote.Dir
	a.Configure(ofAcme + config)
	return a
}

// nextNight moves the clocks on by a day.
func (a acme) nextNight(change func()) {
	cmdtest.Change(a.hub, func() {
		a.hub.Now = a.hub.Now.Add(cmdtest.Day)
		a.WS.Flags.Now = cmdtest.Stamp(a.hub.Now)
		change()
	})
}

func (a acme) about(t *testing.T, repo string) *workspace.Workspace {
	ws := *a.WS
	ws.Flags.Repo = repo
	cmdtest.Must(t, ws.Configure())
	return &ws
}

func (a acme) pin(t *testing.T, repo, name string) {
	_, err := report.Write(t.Context(), a.about(t, repo), report.Question{Now: utc.At(a.hub.Now), Pin: name})
	cmdtest.Must(t, err)
}

func (a acme) publishedFiles() string {
	return a.remote.Run("git", "ls-tree", "-r", "--name-only", "gh-pages")
}

// runsByRepo reads an organisation's record.
func runsByRepo(t *testing.T, record string) map[string]int {
	t.Helper()
	var whole struct {
		Repos []struct {
			Repo     string `json:"repo"`
			Headline struct {
				Runs cmdtest.RunFigures `json:"runs"`
			} `json:"headline"`
		} `json:"repos"`
	}
	cmdtest.Must(t, json.Unmarshal([]byte(record), &whole))
	runs := map[string]int{}
	for _, row := range whole.Repos {
		runs[row.Repo] = row.Headline.Runs.Total
	}
	return runs
}

var (
	publicRuns = map[string]int{"acme/api": 3, "acme/web": 4}
	allRuns    = map[string]int{"acme/api": 3, "acme/web": 4, "acme/" + vault: 5}
)

func TestAnOrganisationsNight(t *testing.T) {
	a := newAcme(t, notifying+"[override.web.flakes]\ntarget = 0.9\n[override.wbe.flakes]\ntarget = 0.8\n")
	cmdtest.Must(t, Run(t.Context(), a.WS, Options{}))
	cmdtest.Equal(t, "the runs", runsByRepo(t, a.Read(workspace.DefaultOut+"/report.json")), allRuns)
	cmdtest.Contains(t, a.Read(workspace.DefaultOut+"/repos/web/report.json"), `"target":0.9,`)
	cmdtest.Contains(t, a.Read(workspace.DefaultOut+"/repos/api/report.json"), `"target":0.99,`, `"issue":9001`)
	cmdtest.Contains(t, a.Read(workspace.DefaultOut+"/repos/api/archive/index.html"), "2026-11-15.html")
	cmdtest.Equal(t, "whether api has its own charts", a.Has(workspace.DefaultOut+"/repos/api/assets/echarts"), false)
	cmdtest.Equal(t, "the issues of web", len(a.hub.IssuesOf(a.web)), 0)
	cmdtest.Contains(t, a.Stderr(), "override.wbe names no repository of acme")
	cmdtest.Equal(t, "the outputs", a.Outputs(), map[string]string{siteOutput: siteLive})

	err := publish.Check(t.Context(), a.WS)
	cmdtest.FailsAs(t, err, fault.ErrUsage, "not public", "--public")
	cmdtest.Lacks(t, err.Error(), vault)

	cmdtest.Must(t, Run(t.Context(), a.WS, Options{Public: true, SkipHarvest: true}))
	cmdtest.Must(t, publish.Check(t.Context(), a.WS))
	cmdtest.Equal(t, "the files that name it", a.Holding(workspace.DefaultOut, vault), nil)
	cmdtest.Equal(t, "whether its folder is left", a.Has(workspace.DefaultOut+"/repos/"+vault), false)
}

func TestAPrivateRepositoryIsPublishedOnlyWithConsent(t *testing.T) {
	a := newAcme(t, publishing)
	cmdtest.Must(t, Run(t.Context(), a.WS, Options{}))
	cmdtest.Equal(t, "the runs", runsByRepo(t, a.published("report.json")), publicRuns)
	for _, ref := range []string{pagesRef, storeRef} {
		cmdtest.Equal(t, "whether it is in "+ref, a.remote.HistoryHolds(ref, vault), false)
	}

	a.Configure(ofAcme + publishing + "[override." + vault + ".publish]\n" + dataConsent)
	cmdtest.Must(t, Run(t.Context(), a.WS, Options{}))
	cmdtest.Equal(t, "the runs", runsByRepo(t, a.published("report.json")), allRuns)
	a.pin(t, vault, "adr-1")
	cmdtest.Must(t, Run(t.Context(), a.WS, Options{}))
	cmdtest.Contains(t, a.publishedFiles(), "repos/"+vault+"/reports/adr-1/index.html")

	a.Configure(ofAcme + publishing)
	cmdtest.Must(t, Run(t.Context(), a.WS, Options{}))
	cmdtest.Equal(t, "whether Pages still has it", a.remote.HistoryHolds(pagesRef, vault), false)
}

func TestAPinThatWillNotBePublishedSaysSo(t *testing.T) {
	a := newAcme(t, publishing+"url = 'https://acme.example/ci'\n")
	cmdtest.Must(t, Run(t.Context(), a.WS, Options{}))
	cmdtest.Contains(t, a.Stderr(), "Note: the remote may be public")
	cmdtest.Lacks(t, a.Stdout(), "::notice")

	const note = "that link leads nowhere until publish.make_private_data_public = true"
	a.pin(t, "web", "adr-1")
	cmdtest.Lacks(t, a.Stderr(), note)
	a.pin(t, vault, "adr-2")
	cmdtest.Contains(t, a.Stderr(), note)
}

func TestARepositoryThatIsNoLongerPublicLeavesTheSite(t *testing.T) {
	changes := map[string]func(*fakehub.World){
		"made private":          func(w *fakehub.World) { w.Private = true },
		"hidden from the token": func(w *fakehub.World) { w.Hidden = true },
	}
	for name, change := range changes {
		t.Run(name, func(t *testing.T) {
			a := newAcme(t, publishing)
			cmdtest.Must(t, Run(t.Context(), a.WS, Options{}))
			a.pin(t, "web", "adr-1")
			a.nextNight(func() { change(a.web) })
			cmdtest.FailsAs(t, publish.Site(t.Context(), a.WS), fault.ErrUsage, "not public")
			cmdtest.Must(t, Run(t.Context(), a.WS, Options{}))
			cmdtest.Equal(t, "the runs", runsByRepo(t, a.published("report.json")), map[string]int{"acme/api": 3})
			cmdtest.Equal(t, "whether Pages still has it", a.remote.HistoryHolds(pagesRef, "repos/web"), false)
		})
	}
}

func TestPinsOutlastARenameAndAnArchiving(t *testing.T) {
	a := newAcme(t, publishing+"url = 'https://acme.example/ci'\n")
	cmdtest.Must(t, Run(t.Context(), a.WS, Options{}))
	a.pin(t, "api", "adr-1")
	a.pin(t, "web", "adr-2")
	cmdtest.Contains(t, a.Stdout(), "(https://acme.example/ci/repos/api/reports/adr-1/)")
	cmdtest.Equal(t, "the runs", runsByRepo(t, a.Read(workspace.DefaultOut+"/report.json")), publicRuns)

	a.nextNight(func() {
		cmdtest.Named("acme/service", a.api)
		a.web.Archived = true
	})
	cmdtest.Must(t, Run(t.Context(), a.WS, Options{}))
	cmdtest.Equal(t, "the runs", runsByRepo(t, a.published("report.json")), map[string]int{"acme/service": 3})
	files := a.publishedFiles()
	cmdtest.Contains(t, files, "repos/api/reports/adr-1/index.html", "repos/service/reports/adr-1/index.html",
		"repos/web/reports/adr-2/index.html")
	cmdtest.Lacks(t, files, "repos/api/report.json", "repos/web/report.json")
}

func TestAPublicWorkflowNeverNamesAPrivateRepository(t *testing.T) {
	a := newAcme(t, notifying)
	t.Setenv("GITHUB_REPOSITORY", "acme/web")
	cmdtest.Refuse(a.hub, http.MethodGet, vault+"/actions/runs", http.StatusUnprocessableEntity)
	err := Run(t.Context(), a.WS, Options{})
	cmdtest.Fails(t, err)
	printed := err.Error() + a.Stdout() + a.Stderr() + a.Summary()
	cmdtest.Contains(t, printed, "acme/api")
	cmdtest.Lacks(t, printed, vault)
	cmdtest.Equal(t, "the files that name it", a.Holding(workspace.DefaultOut, vault), nil)
}

func TestARunnerDoesNotFetchWhatItCannotKeep(t *testing.T) {
	a := newAcme(t, "")
	t.Setenv("GITHUB_ACTIONS", "true")
	t.Setenv("GITHUB_REPOSITORY", "acme/web")
	a.Configure(ofAcme + "remote = '" + a.remote.Dir + "'\n")
	cmdtest.Refuse(a.hub, http.MethodGet, vault+"/actions/runs", http.StatusUnprocessableEntity)
	cmdtest.Must(t, Run(t.Context(), a.WS, Options{}))
	printed := a.Stdout()
	cmdtest.Contains(t, printed, "no rows of the private repositories")
	cmdtest.Equal(t, "the notices", strings.Count(printed, "::notice"), 1)
}

func TestLegsShareOutTheHarvest(t *testing.T) {
	a := newAcme(t, "private_remote = true\n")
	const legs = 5 // more than there are repositories
	var harvested int
	for number := 1; number <= legs; number++ {
		cmdtest.Must(t, os.RemoveAll(a.Path(workspace.Home)))
		cmdtest.Must(t, Run(t.Context(), a.WS, Options{Leg: Leg{number: number, of: legs}}))
		cmdtest.Equal(t, "whether a leg wrote a site", a.hasSite(), false)
		harvested += strings.Count(a.Stderr(), "Harvested acme/")
	}
	cmdtest.Equal(t, "the harvests", harvested, len(allRuns))

	cmdtest.Must(t, os.RemoveAll(a.Path(workspace.Home)))
	a.WS.Flags.APIURL = cmdtest.Nowhere(t)
	cmdtest.Must(t, Run(t.Context(), a.WS, Options{SkipHarvest: true}))
	cmdtest.Equal(t, "the runs", runsByRepo(t, a.Read(workspace.DefaultOut+"/report.json")), allRuns)
}

func TestOneRepositorysSiteNeverReplacesTheOrganisations(t *testing.T) {
	a := newAcme(t, publishing)
	cmdtest.Must(t, Run(t.Context(), a.WS, Options{}))
	api := a.about(t, "api")
	cmdtest.FailsAs(t, Run(t.Context(), api, Options{}), fault.ErrUsage, "holds the site of the organisation acme")

	_, err := report.Write(t.Context(), api, report.Question{Now: utc.At(a.hub.Now)})
	cmdtest.Must(t, err)
	cmdtest.Contains(t, a.Stdout(), report.AnswerDir)

	api.Flags.Out = "elsewhere"
	cmdtest.Fails(t, Run(t.Context(), api, Options{}), "the branch has the site of the organisation acme")
	cmdtest.Equal(t, "the runs", runsByRepo(t, a.published("report.json")), publicRuns)
}

func TestWhatIsForgottenLeavesTheOrganisationsSite(t *testing.T) {
	a := newAcme(t, publishing)
	var run *fakehub.Run
	cmdtest.Change(a.hub, func() {
		run = cmdtest.AddPush(a.api, cmdtest.SHA(9), "ci.yml", "failure", cmdtest.Failed("c::u", sealed+"-4711"))
	})
	cmdtest.Must(t, Run(t.Context(), a.WS, Options{}))
	cmdtest.Equal(t, "whether Pages has it", a.remote.HistoryHolds(pagesRef, sealed), true)

	cmdtest.Must(t, forget.Run(t.Context(), a.about(t, "api"), forget.Unwanted{Runs: []int64{run.ID}}))
	cmdtest.Equal(t, "the files that have it", a.Holding(workspace.DefaultOut, sealed), nil)
	cmdtest.Equal(t, "the runs", runsByRepo(t, a.Read(workspace.DefaultOut+"/report.json")), publicRuns)
	cmdtest.Must(t, publish.Site(t.Context(), a.WS))
	cmdtest.Equal(t, "whether Pages has it", a.remote.HistoryHolds(pagesRef, sealed), false)
}

func TestMistakesInAnOrganisationsNightAreFoundFirst(t *testing.T) {
	a := newAcme(t, "")
	first := Leg{number: 1, of: 2}
	cmdtest.FailsAs(t, Run(t.Context(), a.WS, Options{Pin: "adr"}), fault.ErrUsage, "--repo acme/NAME")
	cmdtest.FailsAs(t, Run(t.Context(), a.WS, Options{Leg: first, SkipHarvest: true}), fault.ErrUsage, "only harvests")
	cmdtest.FailsAs(t, Run(t.Context(), a.about(t, "api"), Options{Leg: first}), fault.ErrUsage, "give --org")
	cmdtest.Fails(t, Run(t.Context(), a.WS, Options{SkipHarvest: true}), "no history")
	a.WS.Flags.Remote = ""
	cmdtest.FailsAs(t, Run(t.Context(), a.WS, Options{Leg: first}), fault.ErrUsage, "needs --remote")
}

func TestALegIsWrittenAsAPartOfAWhole(t *testing.T) {
	cases := map[string]string{"2/4": "2/4", " 1 / 1": "1/1", "0/4": "", "5/4": "", "2": "", "1/257": ""}
	for text, want := range cases {
		var leg Leg
		if err := leg.Set(text); leg.String() != want || (err == nil) != (want != "") {
			t.Errorf("%q gives %q and %v, want %q", text, leg.String(), err, want)
		}
	}
}

func TestTheStoresCommandsNeitherNameNorCountAPrivateRepositoryInPublic(t *testing.T) {
	a := newAcme(t, "private_remote = true\n")
	cmdtest.Must(t, Run(t.Context(), a.WS, Options{}))
	cmdtest.Must(t, os.RemoveAll(a.Path(workspace.Home)))
	a.Stdout()
	a.Stderr()

	t.Setenv("GITHUB_REPOSITORY", "acme/web")
	a.WS.Flags.Window.Until = "10d"
	cmdtest.Must(t, storage.Pull(t.Context(), a.WS))
	cmdtest.Must(t, storage.Verify(t.Context(), a.WS))
	printed := a.Stdout() + a.Stderr()
	cmdtest.Contains(t, printed, "1 day more of acme/api", "those are sound.")
	cmdtest.Lacks(t, printed, vault, "***")
}

func TestAMergeDoesNotNameAPrivateRepositoryInPublic(t *testing.T) {
	a := newAcme(t, "")
	cmdtest.Must(t, harvestOrg(t.Context(), a.WS, Limits{}))
	cmdtest.Must(t, os.Rename(a.Path(workspace.DefaultStore), a.Path("leg")))
	files, err := filepath.Glob(a.Path("leg/jobs/*" + vault + "/*/*"))
	cmdtest.Must(t, err)
	cmdtest.Must(t, os.Truncate(files[0], 1))
	a.Stderr()

	t.Setenv("GITHUB_REPOSITORY", "acme/web")
	cmdtest.Must(t, storage.Merge(t.Context(), a.WS, []string{"leg"}))
	printed := a.Stderr()
	cmdtest.Contains(t, printed, "acme/***", "The rest is merged.")
	cmdtest.Lacks(t, printed, vault)
}

func TestADamagedFileDoesNotNameAPrivateRepositoryInPublic(t *testing.T) {
	a := newAcme(t, "")
	cmdtest.Must(t, harvestOrg(t.Context(), a.WS, Limits{}))
	files, err := filepath.Glob(a.Path(workspace.DefaultStore + "/jobs/*" + vault + "/*/*"))
	cmdtest.Must(t, err)
	cmdtest.Must(t, os.Truncate(files[0], 1))
	a.Stderr()

	t.Setenv("GITHUB_REPOSITORY", "acme/web")
	cmdtest.Must(t, harvestOrg(t.Context(), a.WS, Limits{}))
	printed := a.Stderr()
	cmdtest.Contains(t, printed, "is damaged")
	cmdtest.Lacks(t, printed, vault)
}
