package site

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"almanac/internal/collect"

	"github.com/google/go-cmp/cmp"
)

// texts is Files, in a form that is easier to write and to compare.
type texts = map[string]string

// plain is the label of a site with nothing to hide, and plainText is its file.
var (
	plain     = Label{Repo: repo}
	plainText = `{"repo":"Acme/widgets"}`
)

func filesOf(content texts) Files {
	files := Files{}
	for name, text := range content {
		files[name] = []byte(text)
	}
	return files
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T any](t *testing.T, what string, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got the error %v, want %q", err, want)
	}
}

// written is a new folder that holds a site.
func written(t *testing.T, content texts) string {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "site")
	must(t, Write(dir, plain, filesOf(content)))
	return dir
}

func onDisk(t *testing.T, dir string) texts {
	t.Helper()
	found := texts{}
	must(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := os.ReadFile(filepath.Join(dir, name))
		found[name] = string(content)
		return err
	}))
	return found
}

func TestWriteRemovesOldPagesButNoPinOrPastNight(t *testing.T) {
	dir := written(t, texts{
		"index.html":              "old",
		"tests/gone.html":         "old",
		"archive/index.html":      "old",
		"archive/2026-11-14.html": "a night",
		"reports/adr/index.html":  "a pin",
		"reports/deleted/a.html":  "a pin that the user deletes",
	})
	must(t, os.RemoveAll(filepath.Join(dir, "reports/deleted")))
	must(t, Write(dir, plain, filesOf(texts{"index.html": "new"})))
	equal(t, "the site", texts{
		"index.html":              "new",
		"archive/2026-11-14.html": "a night",
		"reports/adr/index.html":  "a pin",
		labelFile:                 plainText + "\n",
		ownedList:                 labelFile + "\narchive/2026-11-14.html\nindex.html\nreports/adr/index.html\n",
	}, onDisk(t, dir))
}

func TestWriteLeavesAnUnchangedFileAlone(t *testing.T) {
	content := texts{"index.html": "same"}
	dir := written(t, content)
	page := filepath.Join(dir, "index.html")
	longAgo := time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC)
	must(t, os.Chtimes(page, longAgo, longAgo))
	must(t, Write(dir, plain, filesOf(content)))
	info, err := os.Stat(page)
	must(t, err)
	equal(t, "when it was written", longAgo, info.ModTime())
}

func TestWriteRefusesAFolderWithSomeoneElsesFile(t *testing.T) {
	dir := written(t, texts{"index.html": "old"})
	must(t, os.WriteFile(filepath.Join(dir, ".DS_Store"), nil, 0o644))
	_, err := Check(dir)
	must(t, err)

	must(t, os.WriteFile(filepath.Join(dir, "notes.txt"), []byte("mine"), 0o644))
	before := onDisk(t, dir)
	wantError(t, Write(dir, plain, filesOf(texts{"index.html": "new"})), "holds notes.txt, which almanac did not write")
	equal(t, "the folder", before, onDisk(t, dir))
	wantError(t, Write(filepath.Join(dir, "notes.txt"), plain, nil), "notes.txt")
}

func TestAWriteThatFailsHalfWayCanBeRepeated(t *testing.T) {
	dir := written(t, texts{"index.html": "old"})
	obstacle := filepath.Join(dir, "b.html")
	must(t, os.Mkdir(obstacle, 0o755))
	next := filesOf(texts{"a.html": "a", "b.html": "b"})
	wantError(t, Write(dir, plain, next), "write the site in "+dir)
	label, err := ReadLabel(dir)
	must(t, err)
	equal(t, "the label of half a site", Label{}, label)

	must(t, os.Remove(obstacle))
	must(t, Write(dir, plain, next))
	equal(t, "the site", texts{
		"a.html":  "a",
		"b.html":  "b",
		labelFile: plainText + "\n",
		ownedList: labelFile + "\na.html\nb.html\n",
	}, onDisk(t, dir))
}

func TestTheListOfOwnedFilesNamesNothingOutsideTheSite(t *testing.T) {
	got := parseOwned([]byte("index.html\r\n../notes.txt\n/notes.txt\n\n"))
	equal(t, "the files", map[string]bool{"index.html": true}, got)
}

func TestWhatStaysOfTheLastSite(t *testing.T) {
	const night, pin = "archive/2026-11-14.html", "reports/adr/index.html"
	for _, c := range []struct {
		name  string
		next  Label
		stays []string
	}{
		{name: "the same repository", next: Label{Repo: "acme/WIDGETS"}, stays: []string{night, pin}},
		{name: "renamed", next: Label{Repo: "acme/gadgets", RepoID: 7}, stays: []string{night, pin}},
		{name: "another repository", next: Label{Repo: "acme/other"}},
		{name: "another of the same name", next: Label{Repo: repo, RepoID: 8}},
		{name: "after a forgetting", next: Label{Repo: repo, Forgettings: []string{"a"}}, stays: []string{pin}},
		{name: "a withdrawn pin", next: Label{Repo: repo, Withdrawn: []string{"adr"}}, stays: []string{night}},
		{name: "a withheld pin", next: Label{Repo: repo, Withheld: []string{"adr"}}, stays: []string{night}},
	} {
		t.Run(c.name, func(t *testing.T) {
			dir := t.TempDir()
			must(t, Write(dir, Label{Repo: repo, RepoID: 7}, filesOf(texts{night: "a night", pin: "a pin"})))
			must(t, Write(dir, c.next, nil))
			equal(
				t,
				"the files",
				append([]string{ownedList, labelFile}, c.stays...),
				collect.SortedKeys(onDisk(t, dir)),
			)
		})
	}
}

func TestALeftoverThatQuotesLogsMarksTheSite(t *testing.T) {
	dir := t.TempDir()
	must(t, Write(dir, Label{Repo: repo, QuotesLogs: true}, filesOf(texts{"reports/adr/index.html": "a log"})))
	must(t, Write(dir, plain, nil))
	label, err := ReadLabel(dir)
	must(t, err)
	equal(t, "whether it quotes logs", true, label.QuotesLogs)
}

func TestRemoveLeavesNoNameBehind(t *testing.T) {
	dir := written(t, texts{"reports/secret/index.html": "a pin"})
	equal(t, "whether there is a site", true, Exists(dir))
	must(t, Remove(dir))
	entries, err := os.ReadDir(dir)
	must(t, err)
	equal(t, "what is left", []string{ownedList}, collect.Map(entries, fs.DirEntry.Name))
	equal(t, "whether there is still a site", false, Exists(dir))
}
