package demo_test

import (
	"path/filepath"
	"testing"

	"github.com/go-json-experiment/json"

	"almanac/cmd/almanac/internal/cmdtest"
	"almanac/cmd/almanac/internal/demo"
	"almanac/cmd/almanac/internal/fault"
	"almanac/cmd/almanac/internal/workspace"
)

func TestTheDemoKeepsToItselfAndSaysThatItIsSynthetic(t *testing.T) {
	users := cmdtest.Serve(t, cmdtest.NewWorld())
	s := cmdtest.NewSandbox(t, users)
	s.WS.Flags.Repo = cmdtest.Repo
	s.Write("almanac.toml", "[broken")
	s.Write(demo.Dir+"/store/manifest.json", "left by an earlier demo")
	cmdtest.Must(t, demo.Run(t.Context(), s.WS))

	cmdtest.Equal(t, "the requests to the user's GitHub", len(users.Requests), 0)
	cmdtest.Equal(t, "whether the usual store was made", s.Has(workspace.DefaultStore), false)
	cmdtest.Equal(t, "whether the usual site was made", s.Has(workspace.DefaultOut), false)
	cmdtest.Contains(t, s.Stderr(), "All of it is synthetic")

	report := s.Read(demo.Dir + "/site/report.json")
	var label struct {
		Synthetic bool `json:"synthetic"`
	}
	cmdtest.Must(t, json.Unmarshal([]byte(report), &label))
	cmdtest.Equal(t, "whether the report is labelled", label.Synthetic, true)
	nights, err := filepath.Glob(demo.Dir + "/site/archive/2026-*.html")
	cmdtest.Must(t, err)
	cmdtest.Equal(t, "the nights in the archive", len(nights), 5)
}

func TestTheDemoDeletesNothingOfTheUsers(t *testing.T) {
	for name, point := range map[string]func(*workspace.Flags){
		"--store": func(flags *workspace.Flags) { flags.Store = "mine" },
		"--out":   func(flags *workspace.Flags) { flags.Out = "mine" },
	} {
		t.Run(name, func(t *testing.T) {
			s := cmdtest.NewSandbox(t, nil)
			s.Write("mine/index.html", "mine")
			point(&s.WS.Flags)
			cmdtest.FailsAs(t, demo.Run(t.Context(), s.WS), fault.ErrUsage)
			cmdtest.Equal(t, "the user's file", s.Read("mine/index.html"), "mine")
		})
	}
}
