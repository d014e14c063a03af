package night_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"almanac/cmd/almanac/internal/cmdtest"
	"almanac/cmd/almanac/internal/demo/fakehub"
	"almanac/cmd/almanac/internal/fault"
	"almanac/cmd/almanac/internal/night"
	"almanac/cmd/almanac/internal/workspace"
	"almanac/data"
	"almanac/harvest"
	"almanac/internal/collect"
	"almanac/internal/gh"
	"almanac/internal/utc"
)

// orgTrial harvests the organisation acme, outside any workflow.
type orgTrial struct {
	*cmdtest.Sandbox
	t   *testing.T
	hub *fakehub.Server
}

// orgJSON is what `harvest --org --json` prints, and also each of its repos.
type orgJSON struct {
	Repo       string
	Complete   bool
	Reached    bool
	ActionsOff bool `json:"actions_off"`
	Failure    string
	Runs       int
	Requests   int
	Repos      []orgJSON
}

// repoOf is a repository of acme with so many runs, of which the last is two days old. Each costs one request.
func repoOf(name string, runs int, apart time.Duration) *fakehub.World {
	w := cmdtest.Named("acme/"+name, cmdtest.NewWorld())
	for i := range runs {
		run := cmdtest.AddPush(w, cmdtest.SHA(i+1), "ci.yml", "success")
		cmdtest.Move(run, cmdtest.Now.Add(-2*day-time.Duration(runs-1-i)*apart))
	}
	return w
}

func reposOf(count, runs int) []*fakehub.World {
	var worlds []*fakehub.World
	for i := range count {
		worlds = append(worlds, repoOf(fmt.Sprintf("r%03d", i), runs, time.Hour))
	}
	return worlds
}

func newOrgTrial(t *testing.T, worlds ...*fakehub.World) *orgTrial {
	hub := cmdtest.Serve(t, worlds[0], worlds[1:]...)
	tr := &orgTrial{Sandbox: cmdtest.NewSandbox(t, hub), t: t, hub: hub}
	t.Setenv("GITHUB_REPOSITORY", "")
	tr.WS.Flags.Org = "acme"
	tr.WS.JSON = true
	return tr
}

func (tr *orgTrial) try(limits night.Limits) (orgJSON, error) {
	tr.t.Helper()
	tr.hub.Do(func() { tr.hub.Requests = nil })
	err := night.Harvest(tr.t.Context(), tr.WS, limits, 0)
	var result orgJSON
	if printed := tr.Stdout(); printed != "" {
		cmdtest.Must(tr.t, json.Unmarshal([]byte(printed), &result))
	}
	return result, err
}

func (tr *orgTrial) harvest() orgJSON {
	tr.t.Helper()
	result, err := tr.try(night.Limits{})
	cmdtest.Must(tr.t, err)
	return result
}

// runOut makes a harvest that must stop at its budget.
func (tr *orgTrial) runOut(limits night.Limits) orgJSON {
	tr.t.Helper()
	result, err := tr.try(limits)
	cmdtest.FailsAs(tr.t, err, fault.ErrResumable, "stopped at the budget")
	return result
}

func (tr *orgTrial) nextNight() {
	tr.hub.Do(func() {
		tr.hub.Now = tr.hub.Now.Add(day)
		tr.WS.Flags.Now = cmdtest.Stamp(tr.hub.Now)
	})
}

// requestsFor counts those of the last harvest whose address has a text.
func (tr *orgTrial) requestsFor(text string) (count int) {
	tr.hub.Do(func() {
		count = collect.Count(tr.hub.Requests, func(request string) bool { return strings.Contains(request, text) })
	})
	return count
}

// answer makes the hub refuse each request whose address has a text.
func (tr *orgTrial) answer(text string, status int, message string) {
	tr.hub.Do(func() {
		tr.hub.Intercept = func(w http.ResponseWriter, r *http.Request, serve http.HandlerFunc) {
			if !strings.Contains(r.URL.RequestURI(), text) {
				serve(w, r)
				return
			}
			w.WriteHeader(status)
			_, _ = fmt.Fprintf(w, `{"message":%q}`, message)
		}
	})
}

// stored is what the store has of one repository.
type stored struct {
	Attempts   int
	Visibility data.Visibility
	Trouble    string
}

const (
	public       = data.VisibilityPublic
	private      = data.VisibilityPrivate
	goneSentence = "It was deleted or moved, or the token can no longer see it."
)

func (tr *orgTrial) stored() map[string]stored {
	tr.t.Helper()
	store, err := tr.WS.OpenStore()
	cmdtest.Must(tr.t, err)
	defer store.Close()
	all := map[string]stored{}
	for _, name := range store.Repos() {
		repo := store.Repo(name)
		days, err := data.MapDays(repo, utc.Spans{utc.Always}, []data.Table{data.AttemptTable}, (*data.Rows).Len)
		cmdtest.Must(tr.t, err)
		found := stored{Visibility: repo.Visibility, Trouble: repo.Trouble()}
		for _, attempts := range days {
			found.Attempts += attempts
		}
		all[name] = found
	}
	return all
}

func (tr *orgTrial) wantStored(want map[string]stored) {
	tr.t.Helper()
	cmdtest.Equal(tr.t, "the store", tr.stored(), want)
}

func TestEveryChosenRepositoryIsHarvestedWithItsOwnSettings(t *testing.T) {
	secret := repoOf("secret", 2, time.Hour)
	secret.Private = true
	old := repoOf("old", 1, time.Hour)
	old.Archived = true
	tr := newOrgTrial(t, repoOf("api", 3, time.Hour), secret, old, repoOf("empty", 0, 0), repoOf("tmp-1", 1, 0),
		repoOf("docs", 4, time.Hour), cmdtest.Named("other/api", cmdtest.GreenPushes(1)))
	tr.Configure("[repos]\nexclude = [\"tmp-*\"]\n[override.docs.harvest]\nworkflows = [\"cj.yml\"]\n")

	result := tr.harvest()
	tr.wantStored(map[string]stored{
		"acme/api":    {Attempts: 3, Visibility: public},
		"acme/docs":   {Attempts: 4, Visibility: public},
		"acme/empty":  {Visibility: public},
		"acme/secret": {Attempts: 2, Visibility: private},
	})
	cmdtest.Equal(t, "the runs fetched", result.Runs, 5)
	cmdtest.Equal(t, "complete", result.Complete, true)
	cmdtest.Equal(t, "the requests", result.Requests, tr.requestsFor(""))
	api := orgJSON{Repo: "acme/api", Complete: true, Reached: true, Runs: 3, Requests: tr.requestsFor("/acme/api/")}
	cmdtest.Equal(t, "the first repository", result.Repos[0], api)
	cmdtest.Contains(t, tr.Stderr(), "Harvested acme/api: 3 runs", "Harvested 4 repositories of acme: 5 runs",
		"Note: acme/docs: harvest.workflows names cj.yml, which has no run")
}

func TestASharedSettingIsDoubtedOnlyIfItMatchesNothingAtAll(t *testing.T) {
	site := repoOf("Site", 1, 0)
	site.Runs[0].Workflow = "pages.yml"
	tr := newOrgTrial(t, repoOf("api", 1, 0), site)
	tr.Configure(`
[harvest]
workflows = ["ci.yml", "pages.yml", "relaese.yml"]
[override.site.harvest]
logs = false
[override.apj.harvest]
logs = false
`)
	tr.harvest()
	log := tr.Stderr()
	cmdtest.Contains(t, log, "names relaese.yml, which has no run", "override.apj names no repository")
	cmdtest.Equal(t, "the notes", strings.Count(log, "Note:"), 2)
}

func TestALegHarvestsOnlyItsChoiceWithTheSettingsThatItIsGiven(t *testing.T) {
	worlds := reposOf(3, 2)
	worlds[1].Runs[0].Workflow = "of-another-leg.yml"
	tr := newOrgTrial(t, worlds...)
	tr.Configure("[harvest]\nworkflows = [\"ci.yml\", \"of-another-leg.yml\"]\n")
	client, err := tr.WS.OrgClientWithin(t.Context(), gh.Budget{})
	cmdtest.Must(t, err)
	store, err := tr.WS.OpenWriter(t.Context(), "a test")
	cmdtest.Must(t, err)
	defer store.Close()
	fetch := night.OrgFetch{
		Client:  client,
		Now:     utc.At(cmdtest.Now.Add(day)),
		Window:  utc.Always,
		Chooses: func(id int64, _ string) bool { return id != 2 },
		Before: func(member *workspace.Workspace) (isWanted bool) {
			if member.Flags.Repo == "acme/r000" {
				member.Config.Harvest.Events = []string{"schedule"}
			}
			return true
		},
	}
	summary, err := fetch.Into(t.Context(), tr.WS, store)
	cmdtest.Must(t, err)
	cmdtest.Equal(t, "the repositories", store.Repos(), []string{"acme/r000", "acme/r002"})
	runs := collect.Map(summary.Repos, func(repo harvest.RepoSummary) int { return repo.Runs })
	cmdtest.Equal(t, "their runs", runs, []int{0, 2})
	cmdtest.Lacks(t, tr.Stderr(), "which has no run")
	cmdtest.Equal(t, "the time, of a clock that is ahead", summary.Now, utc.At(cmdtest.Now))
}

func TestAUsersPrivateRepositoriesAreListedForEitherKindOfToken(t *testing.T) {
	for _, token := range []string{"a-users-token", "ghs_of-an-app"} {
		t.Run(token, func(t *testing.T) {
			secret := repoOf("secret", 1, 0)
			secret.Private = true
			tr := newOrgTrial(t, repoOf("api", 1, 0), secret, cmdtest.Named("other/api", cmdtest.NewWorld()))
			tr.hub.User = "acme"
			t.Setenv("GH_TOKEN", token)
			tr.harvest()
			tr.wantStored(map[string]stored{
				"acme/api":    {Attempts: 1, Visibility: public},
				"acme/secret": {Attempts: 1, Visibility: private},
			})
		})
	}
}

func TestMistakesAboutAnOrganisationAreNamed(t *testing.T) {
	tr := newOrgTrial(t, repoOf("api", 1, 0))
	cmdtest.FailsAs(t, night.Harvest(t.Context(), tr.WS, night.Limits{}, 7), fault.ErrUsage, "--run is about one")

	tr.Configure("[repos]\ninclude = [\"apj\"]\n")
	_, err := tr.try(night.Limits{})
	cmdtest.FailsAs(t, err, fault.ErrUsage, "acme has no repository to harvest")

	tr.WS.Flags.Org = "acne"
	_, err = tr.try(night.Limits{})
	cmdtest.FailsAs(t, err, fault.ErrUsage, "acne: GitHub has no such organisation or user")
}

func TestATroubledRepositoryCostsOnlyItself(t *testing.T) {
	cases := map[string]struct {
		path, message string
		status        int
		fails         bool
		want          stored
	}{
		"Actions off": {
			path: "/actions/", status: http.StatusNotFound, want: stored{Trouble: "Actions is turned off."},
		},
		"Actions disabled": {
			path: "/actions/", status: http.StatusForbidden, message: "Actions is disabled on this repository",
			want: stored{Trouble: "Actions is turned off."},
		},
		"blocked": {
			path: "/", status: http.StatusUnavailableForLegalReasons,
			want: stored{Trouble: "GitHub has blocked access to it."},
		},
		"no permission": {
			path: "/", status: http.StatusForbidden, message: "Resource not accessible by integration", fails: true,
			want: stored{Trouble: "The token lacks a permission for it."},
		},
		"failing jobs": {
			path: "/actions/runs/100/jobs", status: http.StatusUnprocessableEntity, fails: true,
			want: stored{Attempts: 1, Trouble: "GitHub answered 422 Unprocessable Entity."},
		},
		"pull requests off": {path: "/pulls", status: http.StatusNotFound, want: stored{Attempts: 1}},
	}
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			tr := newOrgTrial(t, repoOf("bad", 1, 0), repoOf("good", 2, time.Hour))
			tr.answer("/repos/acme/bad"+c.path, c.status, c.message)
			_, err := tr.try(night.Limits{})
			if c.fails {
				cmdtest.Fails(t, err, "acme/bad: ")
			} else {
				cmdtest.Must(t, err)
			}
			if sent := tr.requestsFor("/acme/bad"); sent > 5 {
				t.Errorf("it cost %d requests", sent)
			}
			c.want.Visibility = public
			good := stored{Attempts: 2, Visibility: public}
			tr.wantStored(map[string]stored{"acme/bad": c.want, "acme/good": good})

			cmdtest.Recover(tr.hub)
			tr.nextNight()
			tr.harvest()
			tr.wantStored(map[string]stored{"acme/bad": {Attempts: 1, Visibility: public}, "acme/good": good})
		})
	}
}

func TestPullRequestsThatAreKnownToBeOffAreNotAskedFor(t *testing.T) {
	w := repoOf("api", 1, 0)
	w.PullsOff = true
	tr := newOrgTrial(t, w)
	tr.harvest()
	cmdtest.Equal(t, "requests for pull requests", tr.requestsFor("/pulls"), 0)
	cmdtest.Lacks(t, tr.Stderr(), "Note")
}

func TestARefusedTokenEndsAllTurns(t *testing.T) {
	tr := newOrgTrial(t, reposOf(40, 0)...)
	tr.answer("/repos/", http.StatusUnauthorized, "Bad credentials")
	_, err := tr.try(night.Limits{})
	cmdtest.Fails(t, err, "GitHub refused the token")
	cmdtest.Lacks(t, err.Error(), "acme/r0")
	if sent := tr.requestsFor(""); sent > 20 {
		t.Errorf("it went on for %d requests", sent)
	}
}

func TestTheStoreFollowsWhatBecomesOfRepositories(t *testing.T) {
	names := []string{"archived", "closed", "deleted", "left", "renamed", "replaced", "swap-a", "swap-b"}
	worlds := map[string]*fakehub.World{}
	var all []*fakehub.World
	for i, name := range names {
		worlds[name] = repoOf(name, i+1, time.Hour)
		worlds[name].ID = int64(i + 1)
		all = append(all, worlds[name])
	}
	arriving := cmdtest.Named("other/arriving", repoOf("", 9, time.Hour))
	tr := newOrgTrial(t, append(all, arriving)...)
	tr.harvest()
	tr.WS.Flags.Org = "other"
	tr.harvest()
	tr.WS.Flags.Org = "acme"

	rename := func(w *fakehub.World, to string) {
		w.FormerNames = []string{w.Repo}
		w.Repo = to
	}
	cmdtest.Change(tr.hub, func() {
		worlds["archived"].Archived = true
		worlds["closed"].Private = true
		worlds["deleted"].Hidden = true
		worlds["replaced"].Hidden = true
		rename(worlds["left"], "other/left")
		rename(worlds["renamed"], "acme/new-name")
		rename(worlds["swap-a"], "acme/swap-b")
		rename(worlds["swap-b"], "acme/swap-a")
		rename(arriving, "acme/arrived")
		tr.hub.Others = append(tr.hub.Others, repoOf("replaced", 0, 0), repoOf("renamed", 0, 0))
	})
	want := map[string]stored{
		"acme/archived":      {Attempts: 1, Visibility: public, Trouble: "It is archived."},
		"acme/closed":        {Attempts: 2, Visibility: private},
		"acme/deleted":       {Attempts: 3, Trouble: goneSentence},
		"acme/left":          {Attempts: 4, Trouble: goneSentence},
		"acme/new-name":      {Attempts: 5, Visibility: public},
		"acme/renamed":       {Visibility: public},
		"acme/replaced":      {Visibility: public},
		"acme/replaced.id-6": {Attempts: 6, Trouble: goneSentence},
		"acme/swap-a":        {Attempts: 8, Visibility: public},
		"acme/swap-b":        {Attempts: 7, Visibility: public},
		"acme/arrived":       {Attempts: 9, Visibility: public},
	}
	for range 2 {
		tr.nextNight()
		cmdtest.Equal(t, "the runs fetched again", tr.harvest().Runs, 0)
		tr.wantStored(want)
	}
	cmdtest.Equal(t, "requests for one that is known to be gone", tr.requestsFor("/acme/deleted"), 0)
	cmdtest.Equal(t, "notes of what is gone", strings.Count(tr.Stderr(), "deleted, moved, or hidden"), 1)

	cmdtest.Change(tr.hub, func() { worlds["deleted"].Hidden = false })
	tr.harvest()
	cmdtest.Equal(t, "one that is back", tr.stored()["acme/deleted"], stored{Attempts: 3, Visibility: public})
}

func TestAHistoryWithNoIDFollowsARename(t *testing.T) {
	w := cmdtest.Named("synthetic/store", cmdtest.NewWorld())
	w.FormerNames = []string{"synthetic/shop"}
	tr := newOrgTrial(t, w)
	tr.WS.Flags.Org = "synthetic"
	tr.CopyFirstStore()
	want := tr.stored()["synthetic/shop"]
	want.Visibility = public
	tr.harvest()
	tr.wantStored(map[string]stored{"synthetic/store": want})
}

func TestAFaultyListingMarksNothingAsGone(t *testing.T) {
	worlds := reposOf(102, 0)
	tr := newOrgTrial(t, worlds...)
	tr.harvest()
	want := tr.stored()

	cmdtest.Change(tr.hub, func() { worlds[0].Private = true })
	want["acme/r000"] = stored{Visibility: private}
	tr.runOut(night.Limits{MaxRequests: 1})
	tr.wantStored(want)

	tr.answer("repos?direction=asc&page=2", http.StatusNotFound, "")
	result, err := tr.try(night.Limits{})
	cmdtest.Fails(t, err, "list the repositories of acme")
	cmdtest.Equal(t, "those harvested all the same", len(result.Repos), 100)
	tr.wantStored(want)

	tr.hub.Do(func() {
		tr.hub.Intercept = func(w http.ResponseWriter, r *http.Request, serve http.HandlerFunc) {
			if strings.HasPrefix(r.URL.Path, "/orgs/") && r.FormValue("page") == "2" {
				_, _ = fmt.Fprint(w, "[]")
				return
			}
			serve(w, r)
		}
	})
	cmdtest.Equal(t, "those harvested when a page is empty", len(tr.harvest().Repos), 102)
	tr.wantStored(want)
}

func TestAPublicWorkflowsLogNeitherNamesNorCountsAPrivateRepository(t *testing.T) {
	secret := repoOf("secret", 5, time.Hour)
	secret.Private = true
	tr := newOrgTrial(t, repoOf("api", 2, time.Hour), secret)
	t.Setenv("GITHUB_REPOSITORY", "acme/api")
	tr.answer("/repos/acme/secret/actions/runs/100/jobs", http.StatusUnprocessableEntity, "")

	result, err := tr.try(night.Limits{})
	cmdtest.Fails(t, err, "something failed for a repository that this log leaves out")
	log := tr.Stderr() + err.Error()
	cmdtest.Lacks(t, log, "secret")
	cmdtest.Contains(t, log, "Harvested 1 repository of acme: 2 runs", "neither names nor counts private repositories")
	cmdtest.Equal(t, "the repositories", len(result.Repos), 1)
	cmdtest.Equal(t, "the requests", result.Requests, tr.requestsFor("/acme/api/"))

	cmdtest.Change(tr.hub, func() { secret.Hidden = true })
	tr.harvest()
	cmdtest.Lacks(t, tr.Stderr(), "secret")
}
