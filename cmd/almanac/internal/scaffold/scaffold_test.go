package scaffold

import (
	"net/http"
	"path/filepath"
	"testing"

	"almanac/cmd/almanac/internal/cmdtest"
	"almanac/cmd/almanac/internal/demo/fakehub"
	"almanac/cmd/almanac/internal/demo/sample"
	"almanac/cmd/almanac/internal/fault"
	"almanac/internal/collect"
)

const (
	action  = "acme/almanac@v1"
	nightly = ".github/workflows/almanac.yml"
)

// smallProject runs ci.yml on pull requests, and release.yml on pushes.
func smallProject() *fakehub.World {
	w := cmdtest.NewWorld()
	cmdtest.AddPullRun(w, cmdtest.AddPull(w), "ci.yml", "success", cmdtest.Passed("c::t"))
	cmdtest.AddPush(w, cmdtest.SHA(2), "release.yml", "success")
	cmdtest.AddPush(w, cmdtest.SHA(2), "almanac.yml", "success")
	return w
}

// initialised runs `init`, and reads the configuration that it wrote.
func initialised(t *testing.T, w *fakehub.World, options Options) *cmdtest.Sandbox {
	t.Helper()
	s := cmdtest.NewSandbox(t, cmdtest.Serve(t, w))
	cmdtest.Must(t, Run(t.Context(), s.WS, options))
	cmdtest.Must(t, s.WS.Configure())
	return s
}

func workflowFiles(t *testing.T) []string {
	t.Helper()
	paths, err := filepath.Glob(".github/workflows/*")
	cmdtest.Must(t, err)
	return collect.Map(paths, filepath.Base)
}

func TestTheUsualSetUp(t *testing.T) {
	s := initialised(t, smallProject(), Options{Action: action})
	cmdtest.Equal(t, "the repository", s.WS.Config.Repo, cmdtest.Repo)
	cmdtest.Equal(t, "the required workflows", s.WS.Config.Verdicts.Required, []string(nil))
	cmdtest.Equal(t, "the artifacts that are listed", len(s.WS.Config.Harvest.Artifacts), 0)
	cmdtest.Equal(t, "whether it notifies", s.WS.Config.Notify.Enabled, false)
	cmdtest.Equal(t, "the workflows", workflowFiles(t), []string{"almanac.yml"})
	cmdtest.Contains(t, s.Read(nightly), "uses: "+action)
	cmdtest.Contains(t, s.Stdout(), "acme/widgets has 2 workflows with recent runs", "1 test as junit", "Next:")
}

func TestTheOptionalWorkflows(t *testing.T) {
	s := initialised(t, smallProject(), Options{Action: LocalAction, EachRun: true, Verdicts: true, Sweep: true})
	cmdtest.Equal(t, "the workflows", workflowFiles(t),
		[]string{"almanac-harvest.yml", "almanac-sweep.yml", "almanac-verdict.yml", "almanac.yml"})
	cmdtest.Contains(t, s.Read(".github/workflows/almanac-harvest.yml"), `workflows: ["ci", "release"]`)
	cmdtest.Contains(t, s.Read(".github/workflows/almanac-verdict.yml"), `workflows: ["ci", "release"]`)
	cmdtest.Contains(t, s.Stdout(), "Put almanac's source at "+LocalAction)
}

func TestHowItPublishes(t *testing.T) {
	for _, c := range []struct {
		name     string
		private  bool
		existing string // the build type of the repository's Pages site
		onGitHub bool
		asked    Pages

		deploys bool
		folder  string // on a Pages branch
		url     string
		advice  string
	}{
		{name: "no site yet", deploys: true, advice: "set the source to GitHub Actions"},
		{name: "on github.com", onGitHub: true, deploys: true, url: "https://acme.github.io/widgets/"},
		{name: "a site on a branch", existing: "legacy", folder: "ci", url: "https://pages.example/ci/"},
		{name: "a site that is deployed", existing: "workflow", advice: "a deployment would replace"},
		{name: "private", private: true, existing: "legacy", advice: "The repository is private"},
		{name: "private, and asked to", private: true, asked: PagesDeploy, deploys: true, advice: "is refused until"},
		{name: "asked not to", onGitHub: true, asked: PagesNone},
	} {
		t.Run(c.name, func(t *testing.T) {
			w := smallProject()
			w.Private = c.private
			w.Pages = c.existing
			if c.onGitHub {
				w.URL = "https://github.com/" + w.Repo // only a link in the hub's replies
			}
			s := initialised(t, w, Options{Action: action, Pages: c.asked})
			publish := s.WS.Config.Publish
			cmdtest.Equal(t, "whether it pushes to a branch", publish.Enabled, c.folder != "")
			cmdtest.Equal(t, "the folder", publish.Dir, c.folder)
			cmdtest.Equal(t, "the address", publish.URL, c.url)
			cmdtest.Equal(t, "the consent", publish.MakePrivateDataPublic, false)
			if c.deploys {
				cmdtest.Contains(t, s.Read(nightly), "actions/deploy-pages", "almanac publish --check")
			} else {
				cmdtest.Lacks(t, s.Read(nightly), "actions/deploy-pages")
			}
			cmdtest.Contains(t, s.Stdout(), c.advice)
		})
	}
}

func TestASiteThatCannotBeSeenIsLeftAlone(t *testing.T) {
	w := smallProject()
	w.Pages = "legacy"
	hub := cmdtest.Serve(t, w)
	cmdtest.Refuse(hub, http.MethodGet, "/pages", http.StatusNotFound)
	s := cmdtest.NewSandbox(t, hub)
	cmdtest.Must(t, Run(t.Context(), s.WS, Options{Action: action}))
	cmdtest.Lacks(t, s.Read(nightly)+s.Read("almanac.toml"), "actions/deploy-pages", "enabled = true")
}

func TestArtifactsAreJudgedByWhatIsInThem(t *testing.T) {
	w := cmdtest.NewWorld()
	run := cmdtest.AddPush(w, cmdtest.SHA(1), "ci.yml", "success")
	report := sample.JUnit([]sample.Test{cmdtest.Passed("c::a"), cmdtest.Passed("c::b")})
	cmdtest.Upload(run, "out-1", report)
	cmdtest.Upload(run, "out-2", report)
	cmdtest.Upload(run, "docs", fakehub.Zip(map[string][]byte{"index.html": []byte("<p>")}, false))
	cmdtest.Upload(run, "junit-huge", nil).Size = 1 << 30
	cmdtest.Upload(run, "junit-damaged", report).Digest = "sha256:" + cmdtest.SHA(0)
	cmdtest.Upload(run, "expired", report).Expires = cmdtest.Now.Add(-cmdtest.Day)

	s := initialised(t, w, Options{Action: action})
	cmdtest.Contains(t, s.Read("almanac.toml"), "\n"+`artifacts = ["junit-damaged", "junit-huge", "out-*"]`)
	cmdtest.Contains(t, s.Stdout(),
		"2 tests as junit", "no test report or series", "too large to sample (1.0 GiB)", "the sample cannot be read")
}

func TestAGlobMatchesOtherRunsAndLegs(t *testing.T) {
	const run = 36000000123
	for name, want := range map[string]string{
		"junit":                       "junit",
		"junit-3.12-shard-4":          "junit-*-shard-*",
		"results-36000000123":         "results*",
		"36000000123-results":         "*results*",
		"report-" + cmdtest.SHA(0xab): "report*",
	} {
		cmdtest.Equal(t, "the glob for "+name, globFor(name, run), want)
	}
}

func TestNothingIsOverwritten(t *testing.T) {
	s := cmdtest.NewSandbox(t, cmdtest.Serve(t, smallProject()))
	s.Write("almanac.toml", "# mine")
	s.Write(nightly, "# mine too")
	cmdtest.Must(t, Run(t.Context(), s.WS, Options{Action: action}))
	cmdtest.Equal(t, "the configuration", s.Read("almanac.toml"), "# mine")
	cmdtest.Equal(t, "the workflow", s.Read(nightly), "# mine too")
	printed := s.Stdout()
	cmdtest.Contains(t, printed, "Kept almanac.toml")
	cmdtest.Lacks(t, printed, "Wrote", "Next:")
}

func TestARepositoryWithNoRuns(t *testing.T) {
	s := cmdtest.NewSandbox(t, cmdtest.Serve(t, cmdtest.NewWorld()))
	for _, options := range []Options{{Action: action, Sweep: true}, {Action: action, Verdicts: true}} {
		cmdtest.Fails(t, Run(t.Context(), s.WS, options), "no recent run shows which workflows to follow")
	}
	cmdtest.Equal(t, "whether anything was written", s.Has("almanac.toml"), false)

	cmdtest.Must(t, Run(t.Context(), s.WS, Options{Action: action, EachRun: true}))
	cmdtest.Must(t, s.WS.Configure())
	cmdtest.Equal(t, "the workflows", workflowFiles(t), []string{"almanac.yml"})
	cmdtest.Contains(t, s.Stdout(), "None holds a test report")
}

func TestMistakes(t *testing.T) {
	s := cmdtest.NewSandbox(t, cmdtest.Serve(t, smallProject()))
	for options, want := range map[Options]string{
		{Action: "acme/almanac"}:          "is not an action",
		{Action: action + "\n  run: rm"}:  "is not an action",
		{Action: action, Pages: "always"}: "--pages must be",
	} {
		cmdtest.FailsAs(t, Run(t.Context(), s.WS, options), fault.ErrUsage, want)
	}
}

func TestAnIncompleteSurveyWritesNothing(t *testing.T) {
	for _, path := range []string{"/widgets", "/actions/runs", "/actions/workflows", "/actions/artifacts"} {
		t.Run(path, func(t *testing.T) {
			hub := cmdtest.Serve(t, smallProject())
			cmdtest.Refuse(hub, http.MethodGet, path, http.StatusUnauthorized)
			s := cmdtest.NewSandbox(t, hub)
			cmdtest.Fails(t, Run(t.Context(), s.WS, Options{Action: action}), "401")
			cmdtest.Equal(t, "whether anything was written", s.Has("almanac.toml"), false)
		})
	}
}
