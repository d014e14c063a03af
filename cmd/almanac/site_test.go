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

	"almanac/cmd/almanac/internal/cmdtest"
	"almanac/cmd/almanac/internal/demo"
	"almanac/cmd/almanac/internal/workspace"
)

func TestTheDemosMarkdown(t *testing.T) {
	t.Parallel()
	m := cmdtest.NewMachine(t, nil)
	printed := m.Almanac("demo")
	for golden, dir := range map[string]string{"demo-report.md": demo.Dir, "demo-org-report.md": demo.OrgDir} {
		cmdtest.Contains(t, printed, filepath.Join(dir, "site", "index.html"))
		compareWithGolden(t, golden, m.Read(dir+"/site/report.md"))
		checkSite(t, m.Path(dir+"/site"))
	}
	status := m.Almanac("status --config " + demo.OrgDir + "/almanac.toml --store " + demo.OrgDir + "/store")
	compareWithGolden(t, "demo-org-status.txt", status)
}

func compareWithGolden(t *testing.T, name, got string) {
	t.Helper()
	golden := "testdata/" + name
	if *update {
		cmdtest.Must(t, os.WriteFile(cmdtest.Project(golden), []byte(got), 0o644))
	}
	cmdtest.Equal(t, golden+", which -update accepts", got, cmdtest.ReadProject(t, golden))
}

// The first release wrote the store in testdata. Never write it again: every later release must open it as it is.
func TestAStoreOfFormat1Opens(t *testing.T) {
	t.Parallel()
	m := cmdtest.NewMachine(t, nil)
	m.CopyFirstStore()
	cmdtest.Contains(t, m.Almanac("store verify"), "2,672 rows in 18 files")
	cmdtest.Equal(t, "the figures", m.Figures(), cmdtest.Figures{
		Repo:     "synthetic/shop",
		Runs:     cmdtest.RunFigures{Total: 21, Green: 19, Yellow: 1, Red: 1},
		Heads:    cmdtest.HeadFigures{Green: 10},
		Tests:    cmdtest.TestFigures{Executions: 642, Passed: 640, Flaky: 1, Failed: 1},
		Runtime:  cmdtest.RuntimeFigures{JobSeconds: 25951},
		Coverage: cmdtest.CoverageFigures{ArtifactsRead: 63, Complete: true},
		JobRuns:  5,
	})
	m.Almanac("report")
	cmdtest.Contains(t, m.Read(workspace.DefaultOut+"/archive/index.html"), "2026-11-15.html")
	cmdtest.Contains(t, m.Read(workspace.DefaultOut+"/reports/kept/index.html"), "Pinned as kept")
}

func TestTextFromCIStaysText(t *testing.T) {
	t.Parallel()
	m := cmdtest.NewMachine(t, cmdtest.Serve(t, cmdtest.AwkwardWorld()))
	m.Configure("[flakes]\ntarget = 1")
	m.Almanac("run --pin cited")
	checkSite(t, m.Path(workspace.DefaultOut))
	cmdtest.Contains(t, m.Read(workspace.DefaultOut+"/flakes.html"),
		"&lt;img src=x onerror=alert(1)&gt; &amp; &lt;/script&gt;", "__f__alert(1)__f__")
	cmdtest.Contains(t, m.Read(workspace.DefaultOut+"/tables/tests.csv"), "\n'=HYPERLINK(1),")
	cmdtest.Contains(t, m.Read(workspace.DefaultOut+"/report.md"), `a \| b \`+"`"+` \[x\](https\://evil.example)`)
}

const maxOverviewSize = 200_000

// siteFiles has the content of each file of a site, by its path there.
type siteFiles map[string]string

// checkSite wants every link to lead somewhere, every file to be well formed, and no awkward text to have come alive.
func checkSite(t *testing.T, dir string) {
	t.Helper()
	files := readSite(t, os.DirFS(dir))
	if size := len(files["index.html"]); size == 0 || size > maxOverviewSize {
		t.Fatalf("the overview has %d bytes", size)
	}
	for name, content := range files {
		for _, text := range forbiddenIn(name) {
			if strings.Contains(content, text) {
				t.Errorf("%s has %s", name, text)
			}
		}
		if err := checkForm(name, content); err != nil {
			t.Errorf("%s: %v", name, err)
		}
		for _, link := range files.brokenLinks(name) {
			t.Errorf("%s links to %s, which is not in the site", name, link)
		}
	}
}

func readSite(t *testing.T, site fs.FS) siteFiles {
	t.Helper()
	files := siteFiles{}
	err := fs.WalkDir(site, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := fs.ReadFile(site, name)
		files[name] = string(content)
		return err
	})
	cmdtest.Must(t, err)
	return files
}

// forbiddenIn is the parts of the awkward texts that a file must not have as they are.
func forbiddenIn(name string) []string {
	switch path.Ext(name) {
	case ".html", ".svg":
		return []string{cmdtest.SecretPart, `<img src=x`, `" onmouseover="`}
	default:
		return []string{cmdtest.SecretPart}
	}
}

var linkForm = regexp.MustCompile(`<[^>]* (?:href|src)="([^"]*)"`)

func (files siteFiles) brokenLinks(page string) []string {
	if path.Ext(page) != ".html" {
		return nil
	}
	var broken []string
	for _, match := range linkForm.FindAllStringSubmatch(files[page], -1) {
		if address := match[1]; !files.leadsSomewhere(page, address) {
			broken = append(broken, address)
		}
	}
	return broken
}

// leadsSomewhere reports whether a link on a page is to the repository on GitHub, or to a place in the site.
func (files siteFiles) leadsSomewhere(page, address string) bool {
	link, err := url.Parse(address)
	if err != nil {
		return false
	}
	if link.Host != "" {
		return link.Host == "github.example"
	}
	target := page
	if link.Path != "" {
		target = path.Join(path.Dir(page), link.Path)
	}
	content, found := files[target]
	if !found {
		return false
	}
	return link.Fragment == "" || strings.Contains(content, ` id="`+link.Fragment+`"`)
}

func checkForm(name, content string) error {
	switch path.Ext(name) {
	case ".csv":
		_, err := csv.NewReader(strings.NewReader(content)).ReadAll()
		return err
	case ".svg", ".xml":
		return checkXML(content)
	default:
		return nil
	}
}

func checkXML(content string) error {
	decoder := xml.NewDecoder(strings.NewReader(content))
	for {
		_, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
	}
}
