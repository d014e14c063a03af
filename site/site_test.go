package site

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

// texts is Files, in a form that is easier to write and to compare.
type texts = map[string]string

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
	must(t, Write(dir, filesOf(content)))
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
	must(t, Write(dir, filesOf(texts{"index.html": "new"})))
	equal(t, "the site", texts{
		"index.html":              "new",
		"archive/2026-11-14.html": "a night",
		"reports/adr/index.html":  "a pin",
		ownedList:                 "archive/2026-11-14.html\nindex.html\nreports/adr/index.html\n",
	}, onDisk(t, dir))
}

func TestWriteLeavesAnUnchangedFileAlone(t *testing.T) {
	content := texts{"index.html": "same"}
	dir := written(t, content)
	page := filepath.Join(dir, "index.html")
	longAgo := time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC)
	must(t, os.Chtimes(page, longAgo, longAgo))
	must(t, Write(dir, filesOf(content)))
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
	wantError(t, Write(dir, filesOf(texts{"index.html": "new"})), "holds notes.txt, which almanac did not write")
	equal(t, "the folder", before, onDisk(t, dir))
	wantError(t, Write(filepath.Join(dir, "notes.txt"), nil), "notes.txt")
}

func TestAWriteThatFailsHalfWayCanBeRepeated(t *testing.T) {
	dir := written(t, texts{"index.html": "old"})
	obstacle := filepath.Join(dir, "b.html")
	must(t, os.Mkdir(obstacle, 0o755))
	next := filesOf(texts{"a.html": "a", "b.html": "b"})
	wantError(t, Write(dir, next), "write the site in "+dir)

	must(t, os.Remove(obstacle))
	must(t, Write(dir, next))
	equal(t, "the site", texts{"a.html": "a", "b.html": "b", ownedList: "a.html\nb.html\n"}, onDisk(t, dir))
}

func TestTheListOfOwnedFilesNamesNothingOutsideTheSite(t *testing.T) {
	got := parseOwned([]byte("index.html\r\n../notes.txt\n/notes.txt\n\n"))
	equal(t, "the files", map[string]bool{"index.html": true}, got)
}
