// Package storage does the `store` commands: it checks the store, unites it with others, keeps it in a remote,
// and removes things from it.
package storage

import (
	"context"
	"errors"
	"fmt"
	"os"

	"almanac/cmd/almanac/internal/forget"
	"almanac/cmd/almanac/internal/privacy"
	"almanac/cmd/almanac/internal/workspace"
	"almanac/data"
	"almanac/internal/utc"
	"almanac/internal/words"
)

// Verify checks every file of the store.
func Verify(ctx context.Context, ws *workspace.Workspace) error {
	store, err := ws.OpenStore()
	if err != nil {
		return err
	}
	defer store.Close()
	shown := shownOf(ctx, ws, store)
	privacy.NewVeil(ws).Lift(ctx, store, shown...)
	files, rows, err := store.Verify(ws.Flags.Store)
	if len(store.Damage()) > 0 {
		return fmt.Errorf("%w\n`almanac store pull`, `store merge` of a backup, or `harvest` mends what it can", err)
	}
	if err != nil {
		return err
	}
	result := verified{Lost: []lostTime{}, NotPulled: listNotPulled(store, shown)}
	amount := ""
	if len(shown) == len(store.Repos()) {
		result.Files = &files
		result.Rows = &rows
		amount = ": " + words.Count(rows, "row") + " in " + words.Count(files, "file")
	}
	if store.HasDaysAway() {
		ws.Printf("The store has only some days, and those are sound%s.", amount)
	} else {
		ws.Printf("The store is whole%s.", amount)
	}
	for _, left := range result.NotPulled {
		ws.Printf("%s", left)
	}
	for _, name := range shown {
		for _, lost := range store.Repo(name).Lost {
			ws.Printf("%s lacks rows from %s to %s, which were in a damaged file.", name, lost.Since, lost.Until)
			result.Lost = append(result.Lost, lostTime{Repo: name, Since: lost.Since, Until: lost.Until})
		}
	}
	return ws.Result(result, "")
}

// shownOf lists the repositories that a command about the whole store may name and count.
func shownOf(ctx context.Context, ws *workspace.Workspace, store *data.Store) []string {
	if ws.Org() == "" {
		return store.Repos()
	}
	return privacy.Nameable(ctx, ws, store)
}

// verified is the result of `store verify --json`.
type verified struct {
	// Files and Rows are nil if they would count a private repository in a public log.
	Files     *int        `json:"files"`
	Rows      *int        `json:"rows"`
	Lost      []lostTime  `json:"lost"`
	NotPulled []notPulled `json:"not_pulled"`
}

type lostTime struct {
	Repo  string   `json:"repo"`
	Since utc.Time `json:"since"`
	Until utc.Time `json:"until"`
}

// notPulled is some days that the store has left with its remote.
type notPulled struct {
	Repo  string   `json:"repo"`
	Since utc.Time `json:"since"`
	Until utc.Time `json:"until"`
	// Days counts those that have rows.
	Days int `json:"days"`
}

func (n notPulled) String() string {
	return fmt.Sprintf("The remote has %s more of %s, between %s and %s. `almanac store pull` gets them.",
		words.Count(n.Days, "day"), n.Repo, n.Since.Date(), n.Until.Date())
}

func listNotPulled(store *data.Store, repos []string) []notPulled {
	list := []notPulled{}
	for _, name := range repos {
		repo := store.Repo(name)
		if away := repo.Away(); len(away) > 0 {
			days := len(repo.Days(away))
			list = append(list, notPulled{Repo: name, Since: away[0].Since, Until: away[len(away)-1].Until, Days: days})
		}
	}
	return list
}

// Merge adds the stores in dirs to the workspace's.
// That one is passed over if it is among them, as a glob may match it.
func Merge(ctx context.Context, ws *workspace.Workspace, dirs []string) error {
	store, err := ws.OpenWriter(ctx, "store merge")
	if err != nil {
		return err
	}
	defer store.Close()
	privacy.NewVeil(ws).Lift(ctx, store.Store, store.Repos()...)
	own, err := os.Stat(ws.Flags.Store)
	if err != nil {
		return err
	}
	for _, dir := range dirs {
		if info, err := os.Stat(dir); err == nil && os.SameFile(own, info) {
			continue
		}
		mergeErr := mergeFrom(ws, store, dir)
		_, settleErr := forget.Settle(ws, store)
		if err := errors.Join(mergeErr, settleErr); err != nil {
			return fmt.Errorf("merge %s: %w", dir, err)
		}
		ws.Logf("Merged %s.", dir)
	}
	return nil
}

func mergeFrom(ws *workspace.Workspace, store *data.Writer, dir string) error {
	other, err := data.Open(dir)
	if err != nil {
		return err
	}
	defer other.Close()
	err = store.Merge(other, false)
	if other.HasDaysAway() {
		ws.Logf("Note: %s has only some days. `almanac store pull` gets the others.", dir)
	}
	for _, damage := range other.Damage() {
		ws.Logf("Warning: in %s, %v. The rest is merged.", dir, damage)
	}
	return pinConflicts(err)
}
