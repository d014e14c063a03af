package main

import (
	"encoding/csv"
	"encoding/xml"
	"errors"
	"io"
	"io/fs"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"almanac/cmd/almanac/internal/demo"
	"almanac/cmd/almanac/internal/demo/fakehub"
	"almanac/cmd/almanac/internal/demo/sample"
	"almanac/cmd/almanac/internal/workspace"
	"almanac/data"
)

func TestTheDemosMarkdown(t *testing.T) {
	t.Parallel()
	m, golden := newMachine(t, nil, ""), filepath.Join(root, "testdata/demo-report.md")
	m.almanac(0, "demo")
	got := m.read(demo.Dir + "/site/report.md")
	if *update {
		m.must(os.WriteFile(golden, []byte(got), 0o644))
	}
	want, err := os.ReadFile(golden)
	if m.must(err); got != string(want) {
		t.Errorf("run the tests with -update if this is meant:\n%s", cmp.Diff(string(want), got))
	}
	checkSite(t, filepath.Join(m.dir, demo.Dir, "site"))
}

// The store in testdata was written by the first release. Never write it again: every later one must open it as it is.
func TestAStoreOfFormat1Opens(t *testing.T) {
	t.Parallel()
	m := newMachine(t, nil, "")
	m.must(os.CopyFS(filepath.Join(m.dir, workspace.DefaultStore), os.DirFS(filepath.Join(root, "testdata/store-v1"))))
	contains(t, m.almanac(0, "store verify"), "2,672 rows in 18 files")
	contains(t, figures(m.record()), "{21 19 1 1 0 0 0} {10 0 0 0 0} 642 1 1 25951 5 63 true")
	m.almanac(0, "report")
	contains(t, m.read(workspace.DefaultOut+"/archive/index.html")+m.read(workspace.DefaultOut+"/reports/kept/index.html"), "2026-11-15.html", "Pinned as kept")
}

var awkward = []string{
	`<img src=x onerror=alert(1)> & </script></template>`, `a" onmouseover="alert(1)`, "=HYPERLINK(1)", "__f__alert(1)__f__",
	"a | b ` [x](https://evil.example)", "../../../evil", "line\n::error::evil", "gh" + "p_" + strings.Repeat("Zq7Wm2", 6),
}

// awkwardWorld has each awkward text as a test, a message, a job, a branch, a title and a workflow.
func awkwardWorld() *fakehub.World {
	w := newWorld()
	for i, text := range awkward {
		pull := addPull(w, "absent", "absent")
		r := addRun(w, pull.Number, sha(i), strings.ReplaceAll(text, "/", ""), "success", sample.Test{ID: "::" + text, Outcome: data.TestFlaky, Message: text})
		pull.Title, r.Branch, r.Attempts[0].Jobs[0].Name = text, text, text
	}
	return w
}

func TestTextFromCIStaysText(t *testing.T) {
	t.Parallel()
	m := newMachine(t, serve(t, awkwardWorld()), "[flakes]\ntarget = 1")
	m.almanac(0, "run --pin cited")
	checkSite(t, filepath.Join(m.dir, workspace.DefaultOut))
	contains(t, m.read(workspace.DefaultOut+"/flakes.html"), "&lt;img src=x onerror=alert(1)&gt; &amp; &lt;/script&gt;", "__f__alert(1)__f__")
	contains(t, m.read(workspace.DefaultOut+"/tables/tests.csv"), "\n'=HYPERLINK(1),")
	contains(t, m.read(workspace.DefaultOut+"/report.md"), `a \| b \`+"`"+` \[x\](https\://evil.example)`)
}

var (
	links = regexp.MustCompile(`<[^>]* (?:href|src)="([^"]*)"`)
	alive = regexp.MustCompile(`<img src=x|" onmouseover="|Zq7Wm2`)
)

// checkSite wants every link to lead somewhere, every file to be well formed, and no awkward text to have come alive.
func checkSite(t *testing.T, dir string) {
	t.Helper()
	files := map[string]string{}
	err := fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			content, err := os.ReadFile(filepath.Join(dir, name))
			files[name] = string(content)
			return err
		}
		return err
	})
	if err != nil || len(files["index.html"]) > 200_000 || files["index.html"] == "" {
		t.Fatalf("%v; the overview has %d bytes", err, len(files["index.html"]))
	}
	for name, content := range files {
		if found := alive.FindString(content); found == "Zq7Wm2" || found != "" && (path.Ext(name) == ".html" || path.Ext(name) == ".svg") {
			t.Errorf("%s has %s", name, found)
		}
		if err := wellFormed(name, content); err != nil {
			t.Errorf("%s: %v", name, err)
		}
		for _, m := range links.FindAllStringSubmatch(content, -1) {
			link, _ := url.Parse(m[1])
			if path.Ext(name) != ".html" || link.Host == "github.example" {
				continue
			}
			target, found := content, true
			if link.Path != "" {
				target, found = files[path.Join(path.Dir(name), link.Path)]
			}
			if !found || link.Host != "" || link.Fragment != "" && !strings.Contains(target, ` id="`+link.Fragment+`"`) {
				t.Errorf("%s links to %s, which is not in the site", name, m[1])
			}
		}
	}
}

func wellFormed(name, content string) (err error) {
	switch path.Ext(name) {
	case ".csv":
		_, err = csv.NewReader(strings.NewReader(content)).ReadAll()
	case ".svg", ".xml":
		for tokens := xml.NewDecoder(strings.NewReader(content)); err == nil; {
			if _, err = tokens.Token(); errors.Is(err, io.EOF) {
				return nil
			}
		}
	}
	return err
}
