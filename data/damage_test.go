package data

import (
	"os"
	"slices"
	"testing"

	"almanac/internal/utc"
)

// spoiled is the sample store, opened anew after damage to the file of one table.
func spoiled(t *testing.T, table Table, spoil damage) *Writer {
	t.Helper()
	w := openSample(t, Format)
	w.Close()
	must(t, spoil(w.path(partPath(table.Name(), sampleRepo, sampleDay.Date(), 0))))
	return openWriter(t, w.Dir())
}

func TestADamagedTableIsAGapUntilAMergeBringsItBack(t *testing.T) {
	whole := openSample(t, Format)
	for _, table := range allTables {
		t.Run(table.Name(), func(t *testing.T) {
			w := spoiled(t, table, flipOneBit)
			found, err := w.Mend()
			must(t, err)
			equal(t, "the damaged files", 1, len(found))
			must(t, verify(w.Dir()))
			equal(t, "the files that are left", len(allTables)-1, len(w.Paths()))
			repo := w.Repo(sampleRepo)
			equal(t, "the lost days", utc.Spans{utc.WholeDay(sampleDay)}, repo.Lost)
			equal(t, "what need not be listed", nil, slices.Concat(repo.Settled, repo.Finished, repo.Weekly.Listed))

			must(t, w.Merge(whole.Store, false))
			equal(t, "the rows", sampleRows(), loadAll(t, w.Repo(sampleRepo), sampleDay))
			equal(t, "the lost days afterwards", nil, w.Repo(sampleRepo).Lost)
		})
	}
}

func TestAReaderGoesWithoutTheDayOfADamagedFile(t *testing.T) {
	w := spoiled(t, JobTable, flipOneBit)
	var days []int
	err := w.AroundDamage(func() (err error) {
		days, err = MapDays(w.Repo(sampleRepo), always, []Table{JobTable}, (*Rows).Len)
		return err
	})
	must(t, err)
	equal(t, "the days", nil, days)
	equal(t, "the lost days", utc.Spans{utc.WholeDay(sampleDay)}, w.Repo(sampleRepo).Lost)

	w = spoiled(t, JobTable, os.Remove)
	must(t, w.CheckSizes(w.Dir(), sampleRepo))
	equal(t, "the days with a missing file", nil, w.Repo(sampleRepo).Days(always))
}

func TestAnyOneManifestMayBeLost(t *testing.T) {
	for _, path := range append(manifestPaths(sampleRepo), ManifestName) {
		w := openSample(t, Format)
		w.Close()
		must(t, cutTo(30)(w.path(path)))
		w = openWriter(t, w.Dir())
		equal(t, "the state without "+path, sampleState(), w.Repo(sampleRepo).State)
		_, err := w.Mend()
		must(t, err)
		must(t, verify(w.Dir()))
	}
}

func TestNoFileOutgrowsItsLimit(t *testing.T) {
	large := func() Batch {
		batch := batchOf(2)
		rows := batch.On(firstDay + utc.Day)
		for i := range int64(2000) {
			text := checksum([]byte{byte(i), byte(i >> 8)})
			rows.Jobs = append(rows.Jobs, Job{RunID: 2, ID: i, Name: text})
			rows.Misses = append(rows.Misses, Miss{RunID: 2, ArtifactID: 102, Message: text})
			rows.Results.Add([]Result{{RunID: 2, ArtifactID: 102, Test: "c", File: text}})
		}
		return batch
	}
	const limit = 16_000
	for _, limitedFromTheStart := range []bool{true, false} {
		w := openWriter(t, t.TempDir())
		if limitedFromTheStart {
			w.maxPartBytes = limit
		}
		must(t, w.Commit(testRepo, large(), nil))
		if !limitedFromTheStart {
			w.maxPartBytes = limit
			_, err := w.Mend()
			must(t, err)
		}
		for _, f := range w.contentFiles() {
			if f.Size > limit {
				t.Errorf("%s has %d bytes", f.path, f.Size)
			}
		}
		equal(t, "the rows", large()[firstDay+utc.Day], loadAll(t, w.Repo(testRepo), firstDay+utc.Day))
		must(t, verify(w.Dir()))
	}
}
