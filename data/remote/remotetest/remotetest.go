// Package remotetest holds the tests that every remote.Backend must pass, and a backend in memory.
package remotetest

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"golang.org/x/sync/errgroup"

	"almanac/data"
	"almanac/data/remote"
)

// Connect returns a new client of one remote, as another machine would have.
type Connect func() remote.Backend

// Texts is the content of files, by path.
type Texts = map[string]string

// Run tests a kind of backend. create makes a new remote with no version.
func Run(t *testing.T, create func(*testing.T) Connect) {
	t.Helper()
	tests := map[string]func(*testing.T, Connect){
		"a new remote has no version":              testNew,
		"an update changes only what it names":     testUpdate,
		"a failed update changes nothing":          testFailure,
		"a version outlasts a later one":           testVersionIsSteady,
		"an update that loses a race starts again": testLostRace,
		"racing updates all land":                  testRacers,
		"history can be dropped":                   testDropHistory,
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) { test(t, create(t)) })
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T any](t *testing.T, what string, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

// Putting is the change that puts files.
func Putting(files Texts) data.Outgoing {
	out := data.Outgoing{Put: map[string]data.Source{}}
	for path, text := range files {
		out.Put[path] = data.Source{Content: []byte(text), Sum: fmt.Sprintf("%x", text)}
	}
	return out
}

// Change applies a change to whatever the remote has.
func Change(t *testing.T, backend remote.Backend, out data.Outgoing) (changed bool) {
	t.Helper()
	changed, err := backend.Update(t.Context(), func(remote.Version) (data.Outgoing, error) { return out, nil })
	must(t, err)
	return changed
}

// Latest is the files of the latest version.
func Latest(t *testing.T, backend remote.Backend) (files Texts) {
	t.Helper()
	must(t, backend.Read(t.Context(), func(latest remote.Version) error {
		if latest != nil {
			files = textsOf(t, latest)
		}
		return nil
	}))
	return files
}

func textsOf(t *testing.T, version data.Files) Texts {
	t.Helper()
	paths, err := version.List()
	must(t, err)
	files := Texts{}
	for _, path := range paths {
		content, err := version.ReadFile(path)
		must(t, err)
		files[path] = string(content)
	}
	return files
}

func testNew(t *testing.T, connect Connect) {
	equal(t, "an empty change", false, Change(t, connect(), data.Outgoing{}))
	equal(t, "there is no version", true, Latest(t, connect()) == nil)
}

func testUpdate(t *testing.T, connect Connect) {
	const odd = "runs/repo=a%2Fb/day=2026-11-14/part-0.parquet"
	Change(t, connect(), Putting(Texts{"stays": "1", "changes": "2", "goes": "3"}))
	out := Putting(Texts{"changes": "4"})
	out.Remove = []string{"goes", "never there"}
	out.Put[odd] = data.Source{Path: filepath.Join(t.TempDir(), "file"), Sum: "5"}
	must(t, os.WriteFile(out.Put[odd].Path, []byte("5\r\n\x00"), 0o644))
	equal(t, "the first time", true, Change(t, connect(), out))
	equal(t, "the second time", false, Change(t, connect(), out))
	equal(t, "the files", Texts{"stays": "1", "changes": "4", odd: "5\r\n\x00"}, Latest(t, connect()))
	must(t, connect().Read(t.Context(), func(latest remote.Version) error {
		_, err := latest.ReadFile("goes")
		equal(t, "a missing file is fs.ErrNotExist", true, errors.Is(err, fs.ErrNotExist))
		return nil
	}))
}

func testFailure(t *testing.T, connect Connect) {
	Change(t, connect(), Putting(Texts{"a": "1"}))
	out := Putting(Texts{"a": "2"})
	refusal := errors.New("refused")
	_, err := connect().Update(t.Context(), func(remote.Version) (data.Outgoing, error) { return out, refusal })
	equal(t, "the error of prepare", true, errors.Is(err, refusal))

	out.Put["b"] = data.Source{Path: filepath.Join(t.TempDir(), "missing"), Sum: "3"}
	_, err = connect().Update(t.Context(), func(remote.Version) (data.Outgoing, error) { return out, nil })
	equal(t, "a missing source fails", true, err != nil)
	equal(t, "the files", Texts{"a": "1"}, Latest(t, connect()))
}

func testVersionIsSteady(t *testing.T, connect Connect) {
	Change(t, connect(), Putting(Texts{"a": "1"}))
	must(t, connect().Read(t.Context(), func(latest remote.Version) error {
		Change(t, connect(), Putting(Texts{"a": "2", "b": "3"}))
		equal(t, "the files", Texts{"a": "1"}, textsOf(t, latest))
		return nil
	}))
}

// appending is an update that makes the file "log" one letter longer.
func appending(latest remote.Version) (data.Outgoing, error) {
	if latest == nil {
		return Putting(Texts{"log": "x"}), nil
	}
	log, err := latest.ReadFile("log")
	return Putting(Texts{"log": string(log) + "x"}), err
}

func testLostRace(t *testing.T, connect Connect) {
	_, err := connect().Update(t.Context(), func(latest remote.Version) (data.Outgoing, error) {
		if latest == nil {
			Change(t, connect(), Putting(Texts{"log": "theirs"}))
		}
		return appending(latest)
	})
	must(t, err)
	equal(t, "the files", Texts{"log": "theirsx"}, Latest(t, connect()))
}

func testRacers(t *testing.T, connect Connect) {
	var racers errgroup.Group
	for i := range 4 {
		backend := connect()
		racers.Go(func() error {
			_, err := backend.Update(t.Context(), func(latest remote.Version) (data.Outgoing, error) {
				out, err := appending(latest)
				out.Put[fmt.Sprint(i)] = data.Source{Content: []byte("y"), Sum: "79"}
				return out, err
			})
			return err
		})
	}
	must(t, racers.Wait())
	equal(t, "the files", Texts{"log": "xxxx", "0": "y", "1": "y", "2": "y", "3": "y"}, Latest(t, connect()))
}

func testDropHistory(t *testing.T, connect Connect) {
	Change(t, connect(), Putting(Texts{"a": "secret", "b": "stays"}))
	out := Putting(Texts{"a": "clean"})
	out.DropHistory = true
	Change(t, connect(), out)
	must(t, connect().Read(t.Context(), func(latest remote.Version) error {
		equal(t, "the files", Texts{"a": "clean", "b": "stays"}, textsOf(t, latest))
		earlier, err := latest.Earlier()
		equal(t, "the earlier versions", 0, len(earlier))
		return err
	}))
}
