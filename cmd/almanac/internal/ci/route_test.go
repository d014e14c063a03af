package ci_test

import (
	"errors"
	"os"
	"testing"

	"almanac/cmd/almanac/internal/ci"
	"almanac/cmd/almanac/internal/cmdtest"
	"almanac/cmd/almanac/internal/fault"
)

const routing = `
[route.groups]
api = ['src/**']
docs = ['docs/**']
[route.jobs]
lint = []
unit = ['api']
`

func routeStep(s *cmdtest.Sandbox, event ci.Event) *ci.Route {
	return &ci.Route{
		Config:     &s.WS.Config.Route,
		ConfigFile: s.WS.ConfigFile(),
		Event:      event,
		Step:       s.WS.Step(),
		Connect:    s.Connect,
	}
}

func TestRouteReadsTheChange(t *testing.T) {
	w := cmdtest.NewWorld()
	cmdtest.AddPull(w).Files = []string{"docs/a.md"}
	s := cmdtest.NewSandbox(t, cmdtest.Serve(t, w))
	s.Configure(routing)
	s.Run("git", "init", "--quiet")
	s.Write("src/naïve file.go", "package a\n")
	s.Write("docs/a.md", "a\n")
	before := s.Commit()
	s.Run("git", "mv", "src/naïve file.go", "docs/b.txt")
	head := s.Commit()
	notFetched := cmdtest.SHA(5)

	for _, c := range []struct {
		name    string
		event   string
		payload string
		want    map[string]string
	}{
		{
			name:    "both names of a renamed file count",
			event:   "push",
			payload: `{"before": "` + before + `"}`,
			want:    map[string]string{"reason": "matched", "groups": `["api","docs"]`, "jobs": `["lint","unit"]`},
		},
		{
			name:    "a new branch",
			event:   "push",
			payload: `{"before": "` + cmdtest.SHA(0) + `"}`,
			want:    map[string]string{"mode": "full", "reason": "diff-unavailable"},
		},
		{
			name:    "a push in a shallow checkout",
			event:   "push",
			payload: `{"before": "` + notFetched + `"}`,
			want:    map[string]string{"mode": "full", "reason": "diff-unavailable"},
		},
		{
			name:    "git is asked first",
			event:   "pull_request",
			payload: pullPayload{base: before, changedFiles: 2}.String(),
			want:    map[string]string{"groups": `["api","docs"]`},
		},
		{
			name:    "GitHub is asked in a shallow checkout",
			event:   "pull_request",
			payload: pullPayload{base: notFetched, changedFiles: 1}.String(),
			want:    map[string]string{"mode": "scoped", "groups": `["docs"]`, "jobs": `["lint"]`},
		},
		{
			name:    "more files than GitHub lists",
			event:   "pull_request",
			payload: pullPayload{base: notFetched, changedFiles: 3001}.String(),
			want:    map[string]string{"mode": "full", "reason": "diff-truncated"},
		},
		{
			name:    "a payload that is cut off",
			event:   "pull_request",
			payload: `{`,
			want:    map[string]string{"mode": "full", "reason": "error"},
		},
		{
			name:    "a payload with no pull request",
			event:   "pull_request",
			payload: `{}`,
			want:    map[string]string{"mode": "full", "reason": "error"},
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			cmdtest.Must(t, routeStep(s, newEvent(s, c.event, head, c.payload)).Run(t.Context()))
			outputs := s.Outputs()
			for name, want := range c.want {
				cmdtest.Equal(t, name, outputs[name], want)
			}
		})
	}
}

func TestRouteDistrustsTheFilesOfALaterHead(t *testing.T) {
	w := cmdtest.NewWorld()
	cmdtest.AddPull(w).SHA = cmdtest.SHA(2)
	s := cmdtest.NewSandbox(t, cmdtest.Serve(t, w))
	s.Configure(routing)
	payload := pullPayload{base: cmdtest.SHA(5), changedFiles: 1}
	cmdtest.Must(t, routeStep(s, newEvent(s, "pull_request", cmdtest.SHA(6), payload.String())).Run(t.Context()))
	cmdtest.Equal(t, "the mode", s.Outputs()["mode"], "full")
	cmdtest.Contains(t, s.Stdout(), "::warning", "has moved on")
}

func TestRouteRunsEverythingForAChangeToItsConfiguration(t *testing.T) {
	s := cmdtest.NewSandbox(t, nil)
	s.Run("git", "init", "--quiet")
	s.Write("docs/a.md", "a\n")
	before := s.Commit()
	s.Configure(routing)
	step := routeStep(s, newEvent(s, "push", s.Commit(), `{"before": "`+before+`"}`))
	cmdtest.Must(t, step.Run(t.Context()))
	cmdtest.Equal(t, "the mode", s.Outputs()["mode"], "full")
	cmdtest.Contains(t, s.Stdout(), "Forced by almanac.toml")

	s.Write(".github/workflows/ci.yml", "jobs: {unit: {}}")
	step.ConfigError = errors.New("line 1 is wrong")
	cmdtest.Must(t, step.Run(t.Context()))
	cmdtest.Equal(t, "the reason", s.Outputs()["reason"], "error")
	cmdtest.Contains(t, s.Stdout(), "Everything runs: line 1 is wrong")
}

func TestLintRoute(t *testing.T) {
	s := cmdtest.NewSandbox(t, nil)
	s.Configure(routing)
	s.Run("git", "init", "--quiet")
	lint := func() error { return ci.LintRoute(t.Context(), &s.WS.Config.Route, s.WS.Step()) }

	s.Write("docs/a.md", "a\n")
	s.Run("git", "add", "docs")
	cmdtest.FailsAs(t, lint(), fault.ErrViolated, "1 fault found")
	cmdtest.Contains(t, s.Stdout(), "the glob src/** matches no tracked file")

	s.Write("src/a.go", "package a\n")
	s.Run("git", "add", "src")
	cmdtest.Must(t, lint())
	cmdtest.Contains(t, s.Stdout(), "Every tracked file is routed")
}

// routeOfPush routes the push of the checkout's last commit.
func routeOfPush(s *cmdtest.Sandbox) *ci.Route {
	payload := `{"before": "` + s.Run("git", "rev-parse", "HEAD~") + `"}`
	step := routeStep(s, newEvent(s, "push", s.Run("git", "rev-parse", "HEAD"), payload))
	step.Event.PayloadFile = s.Path(step.Event.PayloadFile)
	step.Checkout = s.Dir
	return step
}

func TestRouteKnowsItsConfigurationByAnyPath(t *testing.T) {
	s := cmdtest.NewSandbox(t, nil)
	s.Run("git", "init", "--quiet")
	s.Configure(routing)
	s.Write("docs/routes.toml", routing)
	if err := os.Symlink("routes.toml", s.Path("docs/link.toml")); err != nil {
		t.Skip("this system makes no links:", err)
	}
	s.Commit()
	s.Write("docs/routes.toml", routing+"# changed\n")
	s.Commit()
	step := routeOfPush(s)
	t.Chdir(s.Path("docs"))
	for _, path := range []string{"routes.toml", "../docs/./routes.toml", s.Path("docs/routes.toml"), "link.toml"} {
		step.ConfigFile = path
		cmdtest.Must(t, step.Run(t.Context()))
		cmdtest.Equal(t, "the reason with "+path, s.Outputs()["reason"], "full-path")
	}
}

func TestRouteRunsEverythingForASubmodule(t *testing.T) {
	w := cmdtest.NewWorld()
	cmdtest.AddPull(w).Files = []string{"docs/theme"}
	s := cmdtest.NewSandbox(t, cmdtest.Serve(t, w))
	s.Run("git", "init", "--quiet")
	s.Configure(routing)
	s.Write(".gitmodules", "[submodule \"theme\"]\npath = docs/theme\nurl = ../theme\nignore = all\n")
	s.Commit()
	s.Run("git", "update-index", "--add", "--cacheinfo", "160000,"+cmdtest.SHA(1)+",docs/theme")
	s.Run("git", "-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "--allow-empty", "-qm", "bump")
	cmdtest.Must(t, routeOfPush(s).Run(t.Context()))
	cmdtest.Contains(t, s.Stdout(), "full (full-path)", "Forced by docs/theme")

	shallow := pullPayload{base: cmdtest.SHA(5), changedFiles: 1}
	cmdtest.Must(t, routeStep(s, newEvent(s, "pull_request", cmdtest.SHA(6), shallow.String())).Run(t.Context()))
	cmdtest.Contains(t, s.Stdout(), "full (full-path)", "Forced by docs/theme")
}

func TestRouteNamesEveryJobWithoutItsConfiguration(t *testing.T) {
	s := cmdtest.NewSandbox(t, nil)
	s.Run("git", "init", "--quiet")
	s.Write("almanac.toml", routing)
	s.Commit()
	s.Run("git", "rm", "--quiet", "almanac.toml")
	s.Write(".github/workflows/ci.yml", "jobs: {plan: {}, unit: {}, added: {}}")
	s.Commit()
	for _, configErr := range []error{nil, errors.New("line 1 is wrong")} {
		step := routeOfPush(s)
		step.Event.Job = "plan"
		step.ConfigError = configErr
		cmdtest.Must(t, step.Run(t.Context()))
		outputs := s.Outputs()
		cmdtest.Equal(t, "the jobs", outputs["jobs"], `["added","lint","unit"]`)
		cmdtest.Equal(t, "the groups", outputs["groups"], `["api","docs"]`)
	}
}
