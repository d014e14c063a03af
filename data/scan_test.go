package data

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"almanac/internal/collect"
	"almanac/internal/testid"
	"almanac/internal/utc"
)

// plantResults stores days whose tests are often those of the day before, and often not quite.
func plantResults(t *testing.T, rng *rand.Rand) (*Repo, []Result) {
	t.Helper()
	var all []Result
	tests := map[testid.ID]bool{}
	batch := Batch{}
	for day := range int64(12) {
		for range oneOf(rng, 0, 0, 1, 30) {
			id := testid.ID(fmt.Sprint("suite::test ", rng.IntN(60)))
			tests[id] = !tests[id]
		}
		for artifact := range int64(1 + rng.IntN(20)) {
			var results []Result
			for _, id := range collect.SortedKeys(tests) {
				if tests[id] && (artifact == 0 || rng.IntN(4) > 0) {
					results = append(results, Result{
						RunID:      day + 1,
						ArtifactID: 100*day + artifact + 1,
						Test:       id,
						File:       oneOf(rng, "", "a.py"),
						Outcome:    oneOf(rng, TestPassed, TestPassed, TestPassed, TestFlaky, TestFailed, TestSkipped),
						Retries:    rng.Int32N(2),
						DurationMS: rng.Int32N(1000),
					})
				}
			}
			batch.On(firstDay + utc.Time(day)*utc.Day).Results.Add(results)
			all = append(all, results...)
		}
	}
	w := openWriter(t, t.TempDir())
	must(t, w.Commit(testRepo, batch, nil))
	return w.Repo(testRepo), all
}

func scanAll(t *testing.T, repo *Repo, q ResultQuery) []Result {
	t.Helper()
	var all []Result
	must(t, repo.ScanResults(q, func(results []Result) { all = append(all, results...) }))
	slices.SortFunc(all, func(a, b Result) int {
		return cmp.Or(cmp.Compare(a.ArtifactID, b.ArtifactID), cmp.Compare(a.Test, b.Test))
	})
	return all
}

func TestAScanFindsWhatAFilterOfAllResultsDoes(t *testing.T) {
	testsOf := func(results []Result) []testid.ID {
		return collect.Distinct(collect.Map(results, func(r Result) testid.ID { return r.Test }))
	}
	for seed := range uint64(6) {
		rng := rand.New(rand.NewPCG(seed, 7))
		repo, all := plantResults(t, rng)
		for range 10 {
			testsApart := oneOf[byte](rng, 1, 2, 7)
			artifactsApart := oneOf[int64](rng, 1, 1, 3, 101)
			q := ResultQuery{
				Days:      always,
				Tests:     func(id testid.ID) bool { return id[len(id)-1]%testsApart == 0 },
				Artifacts: func(id int64) bool { return id%artifactsApart == 0 },
				Detail:    true,
			}
			want := collect.Filter(all, func(r Result) bool { return q.Tests(r.Test) && q.Artifacts(r.ArtifactID) })
			if got := scanAll(t, repo, q); !slices.Equal(want, got) {
				equal(t, fmt.Sprint("the results of seed ", seed), want, got)
			}
			q.NamesOnly = true
			equal(t, fmt.Sprint("the names of seed ", seed), testsOf(want), testsOf(scanAll(t, repo, q)))
		}
	}
}
