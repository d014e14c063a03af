package main

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/spf13/cobra"

	"almanac/cmd/almanac/internal/console"
	"almanac/cmd/almanac/internal/demo/fakehub"
	"almanac/cmd/almanac/internal/demo/sample"
	"almanac/cmd/almanac/internal/workspace"
	"almanac/internal/config"
)

// manual has each page's text, by its path from the top folder.
func manual(t *testing.T) map[string]string {
	pages := map[string]string{}
	paths, _ := filepath.Glob(filepath.Join(root, "docs/*.md"))
	for _, path := range append(paths, filepath.Join(root, "README.md")) {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		pages[filepath.ToSlash(path[len(root)+1:])] = string(text)
	}
	return pages
}

// examples returns a page's code blocks in one language.
func examples(page, language string) (blocks []string) {
	for _, m := range regexp.MustCompile("(?s)```"+language+"\n(.*?)```").FindAllStringSubmatch(page, -1) {
		blocks = append(blocks, m[1])
	}
	return blocks
}

func TestTheManualsExamplesRun(t *testing.T) {
	t.Parallel()
	// The examples name no time, so they run at the real one.
	now := time.Now().Truncate(time.Second)
	w := sample.World(now)
	w.Repo, w.Runs = "acme/widgets", w.Runs[len(w.Runs)-60:]
	hub := fakehub.Start(w, now)
	t.Cleanup(hub.Close)
	for name, page := range manual(t) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			commands, configurations := examples(page, "sh"), examples(page, "toml")
			if len(commands)+len(configurations) == 0 {
				return
			}
			m, remote := newMachine(t, hub, ""), t.TempDir()
			m.exec(0, "git", "init", "-q", "--bare", remote)
			m.exec(0, "git", "init", "-q")
			m.exec(0, "git", "remote", "add", "origin", remote)
			m.exec(0, "almanac", "run", "--remote", "origin")
			m.write("junit.xml", `<testsuite><testcase name="a"/></testsuite>`)
			for _, block := range commands {
				m.exec(0, "sh", "-ec", block)
			}
			for _, block := range configurations {
				m.write("example.toml", block)
				m.exec(0, "almanac", "report", "--config", "example.toml", "--format", "json")
			}
		})
	}
}

func TestTheManualsLinksLeadSomewhere(t *testing.T) {
	pages := manual(t)
	for name, page := range pages {
		for _, m := range regexp.MustCompile(`\]\(([^):#]+)(?:#([^)]+))?\)`).FindAllStringSubmatch(page, -1) {
			target := filepath.ToSlash(filepath.Join(filepath.Dir(name), m[1]))
			heading := "# " + strings.ReplaceAll(m[2], "-", " ") + "\n"
			if _, err := os.Stat(filepath.Join(root, target)); err != nil || m[2] != "" && !strings.Contains(strings.ToLower(pages[target]), heading) {
				t.Errorf("%s links to %s", name, m[0])
			}
		}
	}
}

func TestTheManualHasEveryKeyAndConstant(t *testing.T) {
	page, keys := manual(t)["docs/configuration.md"], config.Keys()
	for _, key := range keys {
		isTable := slices.ContainsFunc(keys, func(other string) bool { return strings.HasPrefix(other, key+".") })
		if !isTable && !strings.Contains(page, "`"+key+"`") {
			t.Errorf("docs/configuration.md lacks %s", key)
		}
	}
	for _, c := range config.Default().List() {
		if row := "| `" + c.Key + "` | "; strings.Contains(page, row+"`") && !strings.Contains(page, row+"`"+c.Value+"`") {
			t.Errorf("docs/configuration.md has another default for %s than %s", c.Key, c.Value)
		}
	}
}

func TestEveryCommandHasAnExample(t *testing.T) {
	var visit func(*cobra.Command)
	visit = func(c *cobra.Command) {
		if !c.Hidden && !strings.Contains(c.Example, c.CommandPath()) && !strings.HasPrefix(c.CommandPath(), "almanac completion ") {
			t.Errorf("%s has no example", c.CommandPath())
		}
		for _, sub := range c.Commands() {
			visit(sub)
		}
	}
	visit(rootCommand(workspace.New(console.Console{}, version)))
}
