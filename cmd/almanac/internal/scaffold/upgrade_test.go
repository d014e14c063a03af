package scaffold

import (
	"strings"
	"testing"

	"almanac/cmd/almanac/internal/cmdtest"
)

func TestAnUpgradeIsShownBeforeItIsMade(t *testing.T) {
	s := initialised(t, smallProject(), Options{Action: action, Verdicts: true})
	current := s.Read(nightly)
	outdated := strings.Replace(current, "checks: read", "statuses: read", 1)
	s.Write(nightly, outdated)
	s.Write("almanac.toml", "# mine")

	cmdtest.Must(t, Run(t.Context(), s.WS, Options{}))
	cmdtest.Equal(t, "the workflow without --upgrade", s.Read(nightly), outdated)
	cmdtest.Contains(t, s.Stdout(), "-      statuses: read", "+      checks: read", "again with --upgrade")

	cmdtest.Must(t, Run(t.Context(), s.WS, Options{Upgrade: true}))
	cmdtest.Equal(t, "the workflow, with its earlier action and way to publish", s.Read(nightly), current)
	cmdtest.Equal(t, "the configuration", s.Read("almanac.toml"), "# mine")
}

func TestAWorkflowsNameIsEscapedAsAPattern(t *testing.T) {
	w := cmdtest.NewWorld()
	cmdtest.AddPush(w, cmdtest.SHA(1), "c++.yml", "success")
	s := initialised(t, w, Options{Action: action, EachRun: true})
	cmdtest.Contains(t, s.Read(eachRunFile), `workflows: ["c\\+\\+"]`)
}

func TestABranchThatAnotherDeploymentWipesIsNotShared(t *testing.T) {
	const docs = "on: push\njobs:\n  docs:\n    steps:\n      - uses: peaceiris/actions-gh-pages@v4\n"
	for _, c := range []struct {
		name     string
		workflow string
		asked    Pages
		shares   bool
		advice   string
	}{
		{name: "wiped", workflow: docs, advice: "docs.yml replaces the whole of"},
		{name: "kept", workflow: docs + "        with: {keep_files: true}\n", shares: true, advice: "its folder ci/"},
		{name: "asked to", workflow: docs, asked: PagesBranch, shares: true, advice: "Warning: each deployment by"},
		{name: "asked to deploy", workflow: docs, asked: PagesDeploy, advice: "Warning: the first night will replace"},
	} {
		t.Run(c.name, func(t *testing.T) {
			w := smallProject()
			w.Pages = "legacy"
			s := cmdtest.NewSandbox(t, cmdtest.Serve(t, w))
			s.Write(".github/workflows/docs.yml", c.workflow)
			cmdtest.Must(t, Run(t.Context(), s.WS, Options{Action: action, Pages: c.asked}))
			cmdtest.Must(t, s.WS.Configure())
			cmdtest.Equal(t, "whether it pushes to the branch", s.WS.Config.Publish.Enabled, c.shares)
			cmdtest.Contains(t, s.Stdout(), c.advice)
		})
	}
}

func TestAnUpgradeSaysWhatTheConfigurationLacksForANewWayToPublish(t *testing.T) {
	s := initialised(t, smallProject(), Options{Action: action, Pages: PagesNone})
	s.Stdout()
	cmdtest.Must(t, Run(t.Context(), s.WS, Options{Upgrade: true, Pages: PagesBranch}))
	cmdtest.Contains(t, s.Stdout(), `set enabled = true, branch = "gh-pages" and dir = "ci"`,
		"set the source to the branch gh-pages")

	s.Write("almanac.toml", "[publish]\nenabled = true\n[notify]\nenabled = true")
	cmdtest.Must(t, Run(t.Context(), s.WS, Options{Upgrade: true, Pages: PagesNone}))
	said := s.Stdout()
	cmdtest.Contains(t, said, "set enabled = false")
	cmdtest.Lacks(t, said, "set enabled = true")
}

func TestAnUpgradeSaysIfTheWorkflowsMayStillGetAnOlderAlmanac(t *testing.T) {
	const warning = "still get almanac from " + action
	s := initialised(t, smallProject(), Options{Action: action})
	cmdtest.Lacks(t, s.Stdout(), warning)
	cmdtest.Must(t, Run(t.Context(), s.WS, Options{Upgrade: true, Verdicts: true}))
	cmdtest.Contains(t, s.Stdout(), warning)
}

func TestInitNamesTheReportsThatTheConfigurationPassesOver(t *testing.T) {
	w := cmdtest.NewWorld()
	cmdtest.AddPush(w, cmdtest.SHA(1), "ci.yml", "success", cmdtest.Passed("c::t"))
	s := initialised(t, w, Options{Action: action})
	s.Stdout()
	cmdtest.Must(t, Run(t.Context(), s.WS, Options{}))
	cmdtest.Lacks(t, s.Stdout(), "Next:")

	s.Write("almanac.toml", "[harvest]\nartifacts = ['older-*']")
	cmdtest.Must(t, Run(t.Context(), s.WS, Options{}))
	cmdtest.Contains(t, s.Stdout(), `To read "junit`, "add to artifacts under [harvest]")
}

func TestLeavingOutTheHarvestOfEachRunIsAChoiceThatIsKept(t *testing.T) {
	s := initialised(t, smallProject(), Options{Action: action, EachRunIsGiven: true})
	cmdtest.Must(t, Run(t.Context(), s.WS, Options{Upgrade: true, EachRun: true}))
	cmdtest.Equal(t, "whether the default wrote it", s.Has(eachRunFile), false)

	cmdtest.Must(t, Run(t.Context(), s.WS, Options{Upgrade: true, EachRun: true, EachRunIsGiven: true}))
	cmdtest.Equal(t, "whether --each-run wrote it", s.Has(eachRunFile), true)
	cmdtest.Lacks(t, s.Read(nightly), withoutEachRun)
}
