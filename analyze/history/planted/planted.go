// Package planted builds small synthetic histories for the tests of the rules.
package planted

import (
	"cmp"
	"fmt"
	"testing"

	"almanac/analyze/history"
	"almanac/data"
	"almanac/internal/config"
	"almanac/internal/utc"
)

const (
	// Repo is the repository that every planted history is of. Its default branch is main.
	Repo = "acme/widgets"
	// Start is the midnight at which a history begins.
	Start utc.Time = 20_700 * utc.Day

	firstRunID = 1_000_000
)

// History is a history under construction.
type History struct {
	// Now is when the newest run was created. A run that is given no time comes Pace after it.
	Now  utc.Time
	Pace utc.Time
	// State is stored with the rows. It begins by saying that all time has been harvested.
	State data.State

	t      testing.TB
	batch  data.Batch
	lastID int64
}

// New begins an empty history, with a run an hour.
func New(t testing.TB) *History {
	state := data.State{DefaultBranch: "main", Listed: utc.Spans{utc.Always}, Harvested: utc.Always.Until}
	return &History{Now: Start, Pace: utc.Hour, State: state, t: t, batch: data.Batch{}}
}

// NewID is a number that nothing in the history has yet.
func (h *History) NewID() int64 {
	h.lastID++
	return h.lastID
}

// RowsOn is the rows of a time's day, for adding what this package has no words for.
func (h *History) RowsOn(t utc.Time) *data.Rows {
	return h.batch.On(t)
}

// Wait lets time pass before the next run.
func (h *History) Wait(length utc.Time) {
	h.Now += length
}

// Add adds a run and returns it. What run leaves empty is filled in: it is a push of a new commit to main, in ci.yml.
func (h *History) Add(run data.Run, attempts ...Attempt) data.Run {
	if run.Created == 0 {
		h.Now += h.Pace
		run.Created = h.Now
	}
	run.ID = cmp.Or(run.ID, firstRunID+h.NewID())
	run.Workflow = cmp.Or(run.Workflow, "ci.yml")
	run.Event = cmp.Or(run.Event, history.Push)
	run.SHA = cmp.Or(run.SHA, fmt.Sprint("sha", run.ID))
	run.Branch = cmp.Or(run.Branch, "main")
	run.HeadRepo = cmp.Or(run.HeadRepo, Repo)
	if !attempts[len(attempts)-1].Unfetched {
		run.ArtifactsListed = run.Created
	}
	rows := h.RowsOn(run.Created)
	rows.Runs = append(rows.Runs, run)
	began := run.Created
	for i, attempt := range attempts {
		row := h.addAttempt(rows, data.Attempt{RunID: run.ID, Number: int32(i + 1), Started: began}, attempt)
		began = row.Updated + pauseBeforeRerun
	}
	return run
}

// AddPull adds a pull request. Unless it says otherwise, it was opened at the start.
func (h *History) AddPull(pull data.Pull) {
	pull.Created = cmp.Or(pull.Created, Start)
	pull.HeadRepo = cmp.Or(pull.HeadRepo, Repo)
	rows := h.RowsOn(pull.Created)
	rows.Pulls = append(rows.Pulls, pull)
}

// Merge adds a pull request that is merged now.
func (h *History) Merge(number int32) {
	h.Now += h.Pace
	h.AddPull(data.Pull{Number: number, Merged: h.Now, Closed: h.Now})
}

// Window is the whole history, up to an hour after its newest run.
func (h *History) Window() utc.Span {
	return utc.Span{Since: Start, Until: h.Now + utc.Hour}
}

// Store writes what has been planted so far into a new store, which lasts as long as the test.
func (h *History) Store() *data.Repo {
	h.t.Helper()
	store, err := data.OpenWriter(h.t.Context(), h.t.TempDir(), "test")
	h.must(err)
	h.t.Cleanup(store.Close)
	h.must(store.Commit(Repo, h.batch, func(s *data.State) {
		*s = h.State
		s.Name = Repo
	}))
	return store.Repo(Repo)
}

// Config parses the text of a configuration file.
func (h *History) Config(text string) *config.Config {
	h.t.Helper()
	cfg, err := config.Parse("almanac.toml", []byte(text))
	h.must(err)
	return cfg
}

// Load reads the whole history under a configuration and a filter.
func (h *History) Load(configuration string, filter history.Filter) *history.History {
	h.t.Helper()
	repo := h.Store()
	all := utc.Span{Since: Start - 2*history.LookBack, Until: h.Now + 2*history.LookBack}
	loaded, err := history.Load(
		repo,
		repo.State,
		h.Config(configuration),
		history.Scope{Runs: all, Steps: all, Filter: filter},
	)
	h.must(err)
	return loaded
}

// View is the whole history under a configuration, seen from the end of Window.
func (h *History) View(configuration string) history.View {
	h.t.Helper()
	return h.Load(configuration, history.Filter{}).At(h.Window())
}

func (h *History) must(err error) {
	h.t.Helper()
	if err != nil {
		h.t.Fatal(err)
	}
}
