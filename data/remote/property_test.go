package remote_test

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"almanac/data"
	"almanac/data/remote"
	"almanac/data/remote/remotetest"
	"almanac/internal/collect"
	"almanac/internal/testid"
	"almanac/internal/utc"
)

// content is the rows of a repository, in an order that does not depend on its files.
type content struct {
	Runs      []data.Run
	Attempts  []data.Attempt
	Jobs      []data.Job
	Artifacts []data.Artifact
	Misses    []data.Miss
	Results   []data.Result
}

func contentOf(t *testing.T, store *data.Writer, name string) content {
	t.Helper()
	return contentIn(t, store.Repo(name))
}

func contentIn(t *testing.T, repo *data.Repo) content {
	t.Helper()
	var c content
	for _, day := range repo.Days(always) {
		rows, err := repo.Load(day, data.RunTable, data.AttemptTable, data.JobTable, data.ArtifactTable, data.MissTable)
		must(t, err)
		c.Runs = append(c.Runs, rows.Runs...)
		c.Attempts = append(c.Attempts, rows.Attempts...)
		c.Jobs = append(c.Jobs, rows.Jobs...)
		c.Artifacts = append(c.Artifacts, rows.Artifacts...)
		c.Misses = append(c.Misses, rows.Misses...)
	}
	must(t, repo.ScanResults(data.ResultQuery{Days: always, Detail: true}, func(results []data.Result) {
		for _, result := range results {
			result.Test = testid.ID(strings.Clone(string(result.Test)))
			c.Results = append(c.Results, result)
		}
	}))
	slices.SortStableFunc(c.Misses, func(a, b data.Miss) int { return cmp.Compare(a.ArtifactID, b.ArtifactID) })
	slices.SortStableFunc(c.Results, func(a, b data.Result) int { return cmp.Compare(a.ArtifactID, b.ArtifactID) })
	return c
}

const (
	repoID      = 42
	runsInWorld = 6
	// The last harvest is by the newest parser, so it replaces every earlier reading.
	newestParser = 3
	// The first so many kinds of step move whole stores. The others move only some days.
	wholeSteps = 12
	allSteps   = 17
)

// world is a synthetic GitHub, one remote, and three clones.
type world struct {
	t      *testing.T
	rng    *rand.Rand
	name   string
	now    utc.Time
	origin *remotetest.Memory
	clones []*data.Writer
	// kindsOfStep is wholeSteps or allSteps.
	kindsOfStep int

	forgottenRuns      []int64
	forgottenArtifacts []int64
}

// harvest stores the chosen runs that the clone lacks, or lacks a part of. Like a real one, it trusts the marks in the
// store, and leaves alone what those say is whole.
func (w *world) harvest(clone *data.Writer, parser int32, chosen func() bool) {
	w.now += utc.Hour
	w.beginNight(clone)
	must(w.t, clone.Identify(w.name, w.name, repoID))
	stored := contentOf(w.t, clone, w.name)
	batch := data.Batch{}
	for run := int64(1); run <= runsInWorld; run++ {
		if chosen() && !stored.hasWhole(run, parser) {
			addRun(batch, w.name, run, parser)
		}
	}
	must(w.t, clone.Commit(w.name, batch, func(state *data.State) {
		state.ID = repoID
		state.Harvested = w.now
	}))
}

// someDays chooses the days from a random run's on.
func (w *world) someDays() remote.Options {
	since := createdAt(w.rng.Int64N(runsInWorld + 2))
	return remote.Options{Days: utc.Spans{{Since: since, Until: utc.Always.Until}}}
}

// beginNight lets a clone that has only some days read the others, as a night does.
func (w *world) beginNight(clone *data.Writer) {
	if clone.HasDaysAway() {
		w.pullSome(clone)
		lend(w.t, clone, w.origin)
	}
}

func (w *world) pullSome(clone *data.Writer) {
	_, err := remote.Pull(w.t.Context(), clone, w.origin, w.someDays())
	must(w.t, err)
}

func (w *world) pushSome(clone *data.Writer) {
	_, err := remote.Push(w.t.Context(), clone, w.origin, w.someDays())
	must(w.t, err)
}

// replace pushes a clone, and puts in its place a new runner that pulls only some days.
func (w *world) replace(place int) {
	w.pushSome(w.clones[place])
	w.clones[place] = storeWith(w.t)
	w.pullSome(w.clones[place])
}

func (c content) hasWhole(run int64, parser int32) bool {
	return slices.ContainsFunc(c.Runs, func(r data.Run) bool { return r.ID == run && r.ArtifactsListed != 0 }) &&
		slices.ContainsFunc(c.Attempts, func(a data.Attempt) bool { return a.RunID == run && a.JobsListed }) &&
		slices.ContainsFunc(c.Artifacts, func(a data.Artifact) bool { return a.RunID == run && a.Parser >= parser })
}

func (w *world) forget(clone *data.Writer) {
	if len(clone.Repos()) == 0 {
		return
	}
	if clone.HasDaysAway() {
		pull(w.t, clone, w.origin)
	}
	name := clone.Repos()[0]
	artifacts := contentOf(w.t, clone, name).Artifacts
	if len(artifacts) == 0 {
		return
	}
	chosen := artifacts[w.rng.IntN(len(artifacts))]
	var err error
	if w.rng.IntN(2) == 0 {
		w.forgottenRuns = append(w.forgottenRuns, chosen.RunID)
		_, err = clone.Forget(name, []int64{chosen.RunID}, nil)
	} else {
		w.forgottenArtifacts = append(w.forgottenArtifacts, chosen.ID)
		_, err = clone.Forget(name, nil, []int64{chosen.ID})
	}
	must(w.t, err)
}

// damage deletes or spoils one file of a clone, manifests included, and opens the clone again as a command would.
func (w *world) damage(place int) {
	clone := w.clones[place]
	manifests, err := filepath.Glob(filepath.Join(clone.Dir(), "manifests", "*"))
	must(w.t, err)
	if len(manifests) == 0 {
		return
	}
	inClone := func(path string) string { return filepath.Join(clone.Dir(), path) }
	paths := slices.Concat(manifests, collect.Map(append(clone.Paths(), data.ManifestName), inClone))
	path := paths[w.rng.IntN(len(paths))]
	clone.Close()
	must(w.t, os.Remove(path))
	if w.rng.IntN(2) == 0 {
		must(w.t, os.WriteFile(path, []byte("junk"), 0o644))
	}
	w.clones[place] = openStore(w.t, clone.Dir())
	_, err = w.clones[place].Mend()
	must(w.t, err)
}

func (w *world) damageTheTip() {
	if paths := collect.SortedKeys(remotetest.Latest(w.t, w.origin)); len(paths) > 3 {
		gone := data.Outgoing{Remove: []string{paths[w.rng.IntN(len(paths))]}, DropHistory: w.rng.IntN(2) == 0}
		remotetest.Change(w.t, w.origin, gone)
		push(w.t, w.clones[w.rng.IntN(len(w.clones))], w.origin)
	}
}

func (w *world) step() {
	place := w.rng.IntN(len(w.clones))
	clone := w.clones[place]
	switch w.rng.IntN(w.kindsOfStep) {
	case 0, 1, 2, 3:
		w.harvest(clone, 1+w.rng.Int32N(newestParser), func() bool { return w.rng.IntN(3) > 0 })
	case 4, 5:
		push(w.t, clone, w.origin)
	case 6:
		must(w.t, clone.Merge(w.clones[(place+1)%len(w.clones)].Store, false))
	case 7:
		w.forget(clone)
	case 8:
		w.name = fmt.Sprint("acme/name-", w.rng.IntN(3))
	case 9, 10:
		w.damage(place)
	case 11:
		w.damageTheTip()
	case 12:
		w.pullSome(clone)
	case 13:
		w.pushSome(clone)
	default:
		w.replace(place)
	}
}

// clean is the rows of one harvest into a new store, less what was forgotten.
func (w *world) clean() content {
	store := storeWith(w.t)
	w.harvest(store, newestParser, func() bool { return true })
	_, err := store.Forget(w.name, w.forgottenRuns, w.forgottenArtifacts)
	must(w.t, err)
	return contentOf(w.t, store, w.name)
}

func TestAnyHistoryEndsWithTheRowsOfOneCleanHarvest(t *testing.T) {
	for seed := range uint64(18) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			w := &world{t: t, rng: rand.New(rand.NewPCG(seed, 1)), name: repo, origin: &remotetest.Memory{}}
			w.kindsOfStep = []int{wholeSteps, allSteps, allSteps}[seed%3]
			w.clones = []*data.Writer{storeWith(t), storeWith(t), storeWith(t)}
			for range 30 {
				w.step()
			}
			w.harvest(w.clones[w.rng.IntN(len(w.clones))], newestParser, func() bool { return true })
			for _, place := range w.rng.Perm(len(w.clones)) {
				w.pushSome(w.clones[place])
			}
			want := w.clean()
			for _, clone := range append(w.clones, storeWith(t)) {
				pull(t, clone, w.origin)
				equal(t, "the repositories", []string{w.name}, clone.Repos())
				equal(t, "the rows", want, contentOf(t, clone, w.name))
				_, _, err := clone.Verify(clone.Dir())
				must(t, err)
			}
		})
	}
}
