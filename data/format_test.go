package data

import (
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"syscall"
	"testing"
)

var update = flag.Bool("update", false, "write the sample store of the current format, if there is none")

const needsNewFormat = "a change to what is stored needs a higher Format, and a new sample: run go test ./data -update"

func sampleDir(format int) string {
	return fmt.Sprintf("../testdata/store-v%d", format)
}

// openSample opens a copy of the sample store of a format.
func openSample(t *testing.T, format int) *Writer {
	t.Helper()
	dir := t.TempDir()
	must(t, os.CopyFS(dir, os.DirFS(sampleDir(format))))
	return openWriter(t, dir)
}

// writeSample commits the sample rows and state.
func writeSample(t *testing.T, w *Writer) {
	t.Helper()
	must(t, w.Commit(sampleRepo, Batch{sampleDay: sampleRows()}, func(state *State) { *state = sampleState() }))
}

func formatOnDisk(t *testing.T, dir string) int {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(dir, ManifestName))
	must(t, err)
	return statedFormat(text)
}

// columnsOf lists the columns of each table's file for the sample's day, by the table's name.
func columnsOf(t *testing.T, store *Store) map[string][]string {
	t.Helper()
	columns := map[string][]string{}
	for _, table := range allTables {
		content, err := store.files.ReadFile(partPath(table.Name(), sampleRepo, sampleDay.Date(), 0))
		if err != nil {
			t.Fatalf("%v\n%s", err, needsNewFormat)
		}
		file, err := openParquet(content)
		must(t, err)
		for _, field := range file.Schema().Fields() {
			columns[table.Name()] = append(columns[table.Name()], field.Name())
		}
	}
	return columns
}

func currentColumns(t *testing.T) map[string][]string {
	t.Helper()
	w := openWriter(t, t.TempDir())
	writeSample(t, w)
	return columnsOf(t, w.Store)
}

// A release that meets its own format number takes it that it knows every table, column and field of the state.
func TestWhatIsStoredChangesOnlyWithTheFormat(t *testing.T) {
	if _, err := os.Stat(sampleDir(Format)); *update && errors.Is(err, fs.ErrNotExist) {
		w := openWriter(t, sampleDir(Format))
		writeSample(t, w)
		w.Close()
		must(t, os.RemoveAll(w.path(WorkFolder)))
	}
	sample := openSample(t, Format)
	equal(t, needsNewFormat, columnsOf(t, sample.Store), currentColumns(t))
	repo := sample.Repo(sampleRepo)
	for field, value := range reflect.ValueOf(repo.State).Fields() {
		if value.IsZero() && field.Name != "Lost" { // which is not stored
			t.Errorf("the sample lacks State.%s; %s", field.Name, needsNewFormat)
		}
	}
	equal(t, "the state", sampleState(), repo.State)
	equal(t, "the rows", sampleRows(), loadAll(t, repo, sampleDay))
}

func TestTheManualHasEveryTableAndColumn(t *testing.T) {
	page, err := os.ReadFile("../docs/store.md")
	must(t, err)
	tableRow := regexp.MustCompile("(?m)^\\| `(\\w+)` \\|.*\\| `(.*)` \\|$")
	documented := map[string][]string{}
	for _, row := range tableRow.FindAllStringSubmatch(string(page), -1) {
		documented[row[1]] = strings.Split(row[2], "`, `")
	}
	equal(t, "docs/store.md", currentColumns(t), documented)
}

func TestALaterFormatIsRefusedAndLeftAsItIs(t *testing.T) {
	want := fmt.Sprintf("the store has format 99 and this almanac reads up to %d; upgrade almanac", Format)
	for _, later := range []string{`{"format":99,"repos":{},"files":{}}`, `{"files":[],"format":99}`} {
		dir := t.TempDir()
		must(t, os.WriteFile(filepath.Join(dir, ManifestName), []byte(later), 0o644))
		_, readErr := Open(dir)
		_, writeErr := OpenWriter(t.Context(), dir, "a test")
		equal(t, "reading "+later, want, fmt.Sprint(readErr))
		equal(t, "writing "+later, want, fmt.Sprint(writeErr))
		equal(t, "the format", 99, formatOnDisk(t, dir))
	}
}

// The size of testdata/store-v1, as the release that wrote it counts.
const (
	filesOfFormat1 = 18
	rowsOfFormat1  = 2672
)

func TestFormat1OpensWhole(t *testing.T) {
	store, err := Open(sampleDir(1))
	must(t, err)
	defer store.Close()
	files, committedRows, err := store.Verify(sampleDir(1))
	must(t, err)
	equal(t, "the files", filesOfFormat1, files)
	equal(t, "the rows in the manifest", rowsOfFormat1, committedRows)
	equal(
		t,
		"the write-once files",
		[]string{
			"synthetic/shop/nights/2026-11-15T031700Z.json",
			"synthetic/shop/pins/kept.zip",
		},
		store.OpaqueNames(""),
	)

	// Memory that is reused must not show through where a file lacks a column.
	sampleRows().Release()
	repo := store.Repo(sampleRepo)
	rows := loadAll(t, repo, sampleDay)
	equal(t, "the rows that were read", rowsOfFormat1, rows.Len())
	equal(t, "the default branch", "main", repo.DefaultBranch)
	equal(t, "the visibility", VisibilityUnknown, repo.Visibility)
	equal(t, "a run's title", "", rows.Runs[0].Title)
	equal(t, "a job's annotations", AnnotationsNotAsked, rows.Jobs[0].Annotations)
	equal(t, "a pull request's merge commit", "", rows.Pulls[0].MergeSHA)
	equal(t, "an artifact's parser", 0, rows.Artifacts[0].Parser)
}

// wantBothSamples checks that a store has the current format, and holds the rows of both samples and no others.
func wantBothSamples(t *testing.T, w *Writer) {
	t.Helper()
	equal(t, "the format", Format, formatOnDisk(t, w.Dir()))
	_, total, err := w.Verify(w.Dir())
	must(t, err)
	equal(t, "the number of rows", rowsOfFormat1+sampleRows().Len(), total)

	// The later sample's ids are the lowest, so its rows come first.
	later := sampleRows()
	got := loadAll(t, w.Repo(sampleRepo), sampleDay)
	equal(t, "the later run", later.Runs, got.Runs[:1])
	equal(t, "its job", later.Jobs, got.Jobs[:1])
	equal(t, "its annotations", later.Annotations, got.Annotations)
	equal(t, "its artifact", later.Artifacts, got.Artifacts[:1])
	equal(t, "its pull request", later.Pulls, got.Pulls[:1])

	got.remove(func(o owner) bool { return o.run == sampleRun || o.artifact == sampleArtifact })
	got.Pulls = got.Pulls[1:]
	equal(t, "the rows of format 1", loadAll(t, openSample(t, 1).Repo(sampleRepo), sampleDay), got)
	equal(t, "the write-once files", openSample(t, 1).OpaqueNames(""), w.OpaqueNames(""))
}

func TestFormat1IsMigratedByItsFirstCommit(t *testing.T) {
	w := openSample(t, 1)
	equal(t, "the format before any commit", 1, formatOnDisk(t, w.Dir()))
	writeSample(t, w)
	wantBothSamples(t, w)
}

func TestAFullDiskAtAnyWriteOfTheMigrationLeavesFormat1(t *testing.T) {
	w := openSample(t, 1)
	for room := int32(0); ; room++ {
		w.save = diskWithRoomFor(room)
		err := w.Commit(sampleRepo, Batch{sampleDay: sampleRows()}, nil)
		if err == nil {
			break
		}
		if !errors.Is(err, syscall.ENOSPC) {
			t.Fatal(err)
		}
		equal(t, "the format", 1, formatOnDisk(t, w.Dir()))
		must(t, verify(w.Dir()))
	}
	wantBothSamples(t, w)
}

func TestACrashJustAfterTheMigrationsManifestIsAMigration(t *testing.T) {
	w := openSample(t, 1)
	must(t, stageOnly(t, w, sampleRepo, Batch{sampleDay: sampleRows()}).commit())
	w.Close()
	wantBothSamples(t, openWriter(t, w.Dir()))
}

func TestTheFormatsMergeEitherWay(t *testing.T) {
	cases := []struct{ into, from int }{{into: 1, from: 2}, {into: 2, from: 1}}
	for _, c := range cases {
		t.Run(fmt.Sprintf("%d into %d", c.from, c.into), func(t *testing.T) {
			w := openSample(t, c.into)
			must(t, w.Merge(openSample(t, c.from).Store, false))
			wantBothSamples(t, w)
			state := w.Repo(sampleRepo).State
			equal(t, "the id", sampleState().ID, state.ID)
			equal(t, "the visibility", sampleState().Visibility, state.Visibility)
			equal(t, "the former branches", sampleState().FormerBranches, state.FormerBranches)
		})
	}
}

// Two copies of one store meet, and only one of them was harvested by a later release.
func TestTheSameRowsInFormat1DoNotEraseTheNewColumns(t *testing.T) {
	withNewColumns := func() *Rows {
		rows := loadAll(t, openSample(t, 1).Repo(sampleRepo), sampleDay)
		rows.Runs[0].Title = "Round the cart's total"
		rows.Jobs[0].Annotations = AnnotationsRead
		rows.Pulls[0].MergeSHA = "c0ffee"
		return rows
	}
	harvested := openSample(t, 1)
	must(t, harvested.Commit(sampleRepo, Batch{sampleDay: withNewColumns()}, nil))

	old := openSample(t, 1)
	must(t, harvested.Merge(old.Store, false))
	must(t, old.Merge(harvested.Store, false))
	equal(t, "the harvested store", withNewColumns(), loadAll(t, harvested.Repo(sampleRepo), sampleDay))
	equal(t, "the old store", withNewColumns(), loadAll(t, old.Repo(sampleRepo), sampleDay))
}
