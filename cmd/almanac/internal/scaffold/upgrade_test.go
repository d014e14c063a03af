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
