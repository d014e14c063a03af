package main

import (
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/spf13/cobra"

	"almanac/cmd/almanac/internal/cmdtest"
	"almanac/cmd/almanac/internal/console"
	"almanac/cmd/almanac/internal/demo/fakehub"
	"almanac/cmd/almanac/internal/demo/sample"
	"almanac/cmd/almanac/internal/workspace"
	"almanac/internal/config"
)

// manual has each page's text, by its path from the top folder.
func manual(t *testing.T) map[string]string {
	t.Helper()
	paths, err := fs.Glob(os.DirFS(cmdtest.Project(".")), "docs/*.md")
	cmdtest.Must(t, err)
	pages := map[string]string{}
	for _, name := range append(paths, "README.md") {
		pages[name] = cmdtest.ReadProject(t, name)
	}
	return pages
}

func TestTheManualsExamplesRun(t *testing.T) {
	t.Parallel()
	// The examples name no time, so they run at the real one.
	now := time.Now().Truncate(time.Second)
	w := sample.World(now)
	w.Repo = "acme/widgets"
	w.Runs = w.Runs[len(w.Runs)-60:]
	hub := fakehub.Start(w, now)
	t.Cleanup(hub.Close)

	for name, page := range manual(t) {
		commands := cmdtest.Examples(page, "sh")
		configurations := cmdtest.Examples(page, "toml")
		if len(commands) == 0 && len(configurations) == 0 {
			continue
		}
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			m := cmdtest.NewMachine(t, hub)
			m.Run("git", "init", "--quiet")
			m.Run("git", "remote", "add", "origin", cmdtest.NewRemote(t).Dir)
			m.Run("almanac", "run", "--remote", "origin")
			m.Write("junit.xml", `<testsuite><testcase name="a"/></testsuite>`)
			for _, block := range commands {
				m.Run("sh", "-ec", block)
			}
			for _, block := range configurations {
				m.Write("example.toml", block)
				m.Run("almanac", "report", "--config", "example.toml", "--format", "json")
			}
		})
	}
}

// localLink is a markdown link to a file, and perhaps to a heading in it.
var localLink = regexp.MustCompile(`\]\(([^):#]+)(?:#([^)]+))?\)`)

var (
	headingLine = regexp.MustCompile(`(?m)^#+ (.*)$`)
	punctuation = regexp.MustCompile(`[^\w -]`)
)

// anchorsOf gives the anchor that GitHub makes of each heading of a page.
func anchorsOf(page string) []string {
	var anchors []string
	for _, match := range headingLine.FindAllStringSubmatch(page, -1) {
		bare := punctuation.ReplaceAllString(strings.ToLower(match[1]), "")
		anchors = append(anchors, strings.ReplaceAll(bare, " ", "-"))
	}
	return anchors
}

func TestTheManualsLinksLeadSomewhere(t *testing.T) {
	pages := manual(t)
	for name, page := range pages {
		for _, match := range localLink.FindAllStringSubmatch(page, -1) {
			target := path.Join(path.Dir(name), match[1])
			if _, err := os.Stat(cmdtest.Project(target)); err != nil {
				t.Errorf("%s links to %s, which does not exist", name, target)
			}
			if anchor := match[2]; anchor != "" && !slices.Contains(anchorsOf(pages[target]), anchor) {
				t.Errorf("%s links to the heading %q, which %s lacks", name, anchor, target)
			}
		}
	}
}

func TestTheManualHasEveryKey(t *testing.T) {
	page := cmdtest.ReadProject(t, "docs/configuration.md")
	keys := config.Keys()
	for _, key := range keys {
		isTable := slices.ContainsFunc(keys, func(other string) bool { return strings.HasPrefix(other, key+".") })
		if !isTable && !strings.Contains(page, "`"+key+"`") {
			t.Errorf("docs/configuration.md lacks %s", key)
		}
	}
}

func TestTheManualHasTheRealDefaults(t *testing.T) {
	page := cmdtest.ReadProject(t, "docs/configuration.md")
	for _, constant := range config.Default().List() {
		upToDefault := "| `" + constant.Key + "` | `"
		if strings.Contains(page, upToDefault) && !strings.Contains(page, upToDefault+constant.Values[0]+"`") {
			t.Errorf("docs/configuration.md has another default for %s than %s", constant.Key, constant.Values[0])
		}
	}
}

func TestEveryCommandHasAnExample(t *testing.T) {
	var visit func(*cobra.Command)
	visit = func(c *cobra.Command) {
		if !c.Hidden && !strings.Contains(c.Example, c.CommandPath()) {
			t.Errorf("%s has no example", c.CommandPath())
		}
		if c.Name() == "completion" { // cobra writes the help for each shell
			return
		}
		for _, sub := range c.Commands() {
			visit(sub)
		}
	}
	visit(rootCommand(workspace.New(console.Console{}, version)))
}
