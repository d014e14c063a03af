package data

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// damage does something to the file at path.
type damage func(path string) error

func cutTo(size int64) damage {
	return func(path string) error { return os.Truncate(path, size) }
}

func replaceWith(content string) damage {
	return func(path string) error { return os.WriteFile(path, []byte(content), 0o644) }
}

func flipOneBit(path string) error {
	content, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	content[30] ^= 1
	return os.WriteFile(path, content, 0o644)
}

func verify(dir string) error {
	store, err := Open(dir)
	if err != nil {
		return err
	}
	defer store.Close()
	_, _, err = store.Verify(dir)
	return err
}

func TestDamageIsNamed(t *testing.T) {
	part := partPath(RunTable.Name(), repoKey(testRepo), firstDay.Date(), 0)
	manifest := manifestPaths(repoKey(testRepo))[0]
	stray := strings.Replace(part, "part-0", "copy", 1)
	cases := []struct {
		path   string
		damage damage
		want   string
	}{
		{path: part, damage: cutTo(20), want: part + " is damaged: it has 20 bytes"},
		{path: part, damage: flipOneBit, want: part + " is damaged: its checksum has changed"},
		{path: part, damage: os.Remove, want: part + " is damaged: it is missing"},
		{path: stray, damage: replaceWith("x"), want: stray + " is not part of the store"},
		{path: ManifestName, damage: os.Remove, want: "manifest.json is damaged: it is missing"},
		{path: ManifestName, damage: cutTo(40), want: "manifest.json is damaged"},
		{path: ManifestName, damage: replaceWith(`{"name":"an app"}`), want: "it is not the manifest of a store"},
		{path: manifest, damage: flipOneBit, want: manifest + " is damaged: its checksum has changed"},
		{path: manifest + ".copy", damage: os.Remove, want: manifest + ".copy is damaged: it is missing"},
	}
	for _, c := range cases {
		dir := t.TempDir()
		must(t, openWriter(t, dir).Commit(testRepo, batchOf(1), nil))
		must(t, c.damage(filepath.Join(dir, c.path)))
		if err := verify(dir); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
}

func TestAnEmptyOrMissingFolderIsNoStore(t *testing.T) {
	empty := t.TempDir()
	for _, dir := range []string{empty, filepath.Join(empty, "missing")} {
		if _, err := Open(dir); !errors.Is(err, ErrNoStore) {
			t.Errorf("%s: got %v, want %v", dir, err, ErrNoStore)
		}
	}
}
