// Package forget removes a run, an artifact or a pin from all that almanac wrote: the rows, the past nights, the pinned
// reports and the site's folder. The store's remote and the Pages branch follow at the next push and publication.
package forget

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"almanac/cmd/almanac/internal/fault"
	"almanac/cmd/almanac/internal/locate"
	"almanac/cmd/almanac/internal/report"
	"almanac/cmd/almanac/internal/workspace"
	"almanac/data"
	"almanac/data/remote"
	"almanac/internal/collect"
	"almanac/internal/suggest"
	"almanac/internal/utc"
	"almanac/internal/words"
	"almanac/site"
)

// Unwanted is what to forget: runs and artifacts by id, and pins by name.
type Unwanted struct {
	Runs      []int64
	Artifacts []int64
	Pins      []string
}

// HasRows reports whether it names a run or an artifact.
func (u Unwanted) HasRows() bool {
	return len(u.Runs)+len(u.Artifacts) > 0
}

func (u Unwanted) check() error {
	ids := slices.Concat(u.Runs, u.Artifacts)
	if len(ids) == 0 && len(u.Pins) == 0 {
		return fault.Usagef("say what to forget, with --run ID, --artifact ID or --pin NAME")
	}
	for _, id := range ids {
		if id <= 0 {
			return fault.Usagef("%d is not the id of a run or an artifact", id)
		}
	}
	return nil
}

// Run is `store forget`. The rows go last, so that after a kill the same command can still find their traces.
func Run(ctx context.Context, ws *workspace.Workspace, unwanted Unwanted) error {
	if err := unwanted.check(); err != nil {
		return err
	}
	now, err := ws.Now()
	if err != nil {
		return err
	}
	if err := ws.RequireStore(); err != nil {
		return err
	}
	locate.Org(ctx, ws)
	store, err := ws.OpenWriter(ctx, "store forget")
	if err != nil {
		return err
	}
	defer store.Close()
	if err := locate.Repo(ctx, ws, store.Store, locate.Things(unwanted)); err != nil {
		return err
	}
	repo, err := ws.StoredRepo(ctx, store.Store)
	if err != nil {
		return err
	}
	if err := checkPinsExist(store.Store, repo.Name, unwanted.Pins); err != nil {
		return err
	}
	found, err := findRows(repo, unwanted)
	if err != nil {
		return err
	}
	f := forgetting{ws: ws, store: store, repo: repo, now: now}
	result, err := f.fromStore(unwanted, found)
	// The cache of the remote's objects holds the same things. It goes even if only some were removed.
	if err := errors.Join(err, remote.DropCache(store), f.fromSites(ctx)); err != nil {
		return err
	}
	ws.Logf("The remote and the published site still have it. `almanac store push` removes it from the remote, " +
		"and the next night or `almanac publish` from the site.")
	return ws.Result(result, "")
}

// findRows returns nil if only pins are unwanted.
func findRows(repo *data.Repo, unwanted Unwanted) (*traces, error) {
	if !unwanted.HasRows() {
		return nil, nil
	}
	if err := repo.CheckWhole(); err != nil {
		return nil, err
	}
	if err := repo.CheckKnown(unwanted.Runs, unwanted.Artifacts); err != nil {
		return nil, fault.AsUsage(err)
	}
	return findTraces(repo, unwanted)
}

// forgotten is what `store forget --json` prints.
type forgotten struct {
	Rows int `json:"rows"`
	// Issues has the numbers of the flake issues that may quote the rows.
	Issues []int `json:"issues"`
}

func checkPinsExist(store *data.Store, repo string, names []string) error {
	pins := site.PinNames(store, repo)
	for _, name := range names {
		if !slices.Contains(pins, name) {
			return fault.Usagef("the store has no pin %s of %s%s", name, repo, suggest.Hint(name, pins))
		}
	}
	return nil
}

// forgetting is one `store forget` under way.
type forgetting struct {
	ws    *workspace.Workspace
	store *data.Writer
	repo  *data.Repo
	now   utc.Time
}

func (f forgetting) fromStore(unwanted Unwanted, found *traces) (forgotten, error) {
	for _, name := range unwanted.Pins {
		if err := site.Withdraw(f.store, f.repo.Name, name); err != nil {
			return forgotten{}, err
		}
		f.ws.Printf("Withdrew the pin %s. Its name cannot be used again.", name)
	}
	if !unwanted.HasRows() {
		return forgotten{}, nil
	}
	if len(found.days) > 0 {
		if err := f.fromReports(found); err != nil {
			return forgotten{}, err
		}
	}
	removed, err := f.store.Forget(f.repo.Name, unwanted.Runs, unwanted.Artifacts)
	if err != nil {
		return forgotten{}, err
	}
	f.ws.Printf("Removed %s, and will not harvest them again.", words.Count(removed, "row"))
	issues := f.issuesAbout(found)
	f.tellOfIssues(issues)
	return forgotten{Rows: removed, Issues: issues}, nil
}

// fromReports searches the past nights and the pins, and notes in the store which of them are clear.
func (f forgetting) fromReports(found *traces) error {
	if err := errors.Join(found.findPhrases(f.ws, f.repo, f.now), found.findTests(f.repo)); err != nil {
		return err
	}
	// A night that is rewritten counts as clear of every earlier forgetting, so it must be.
	if _, err := Settle(f.ws, f.store); err != nil {
		return err
	}
	ids := fmt.Sprint(collect.SortedKeys(found.runs), collect.SortedKeys(found.artifacts))
	note := site.Forgetting{ID: site.Checksum([]byte(ids)), From: found.from}
	s := search{ws: f.ws, store: f.store, repo: f.repo.Name, note: note, finder: found.phrases.finder()}
	if err := errors.Join(s.inNights(), s.inPins()); err != nil {
		return err
	}
	return site.KeepForgetting(f.store, f.repo.Name, s.note)
}

// issuesAbout finds the flake issues that may quote the rows.
func (f forgetting) issuesAbout(found *traces) []int {
	var numbers []int
	for _, test := range found.tests {
		if number := f.repo.Issues[test]; number != 0 {
			numbers = append(numbers, number)
		}
	}
	return collect.Distinct(numbers)
}

// tellOfIssues asks for issues to be deleted. An edit would not do, as GitHub shows earlier versions.
func (f forgetting) tellOfIssues(numbers []int) {
	if len(numbers) == 0 {
		return
	}
	issues := collect.Map(numbers, func(number int) string { return fmt.Sprint("#", number) })
	f.ws.Printf("These issues may quote it, and only an administrator can delete one: %s.", strings.Join(issues, ", "))
}

// fromSites empties the folders that hold a site of the repository, and writes the live one again.
func (f forgetting) fromSites(ctx context.Context) error {
	var failures []error
	for _, dir := range []string{report.AnswerDir, f.ws.Flags.Out} {
		label, err := site.ReadLabel(dir)
		mayShowIt := label.Repo == "" || label.IsAbout(f.repo.Name, f.repo.ID)
		if !site.Exists(dir) || !mayShowIt {
			continue
		}
		if err == nil && !label.AdHoc && dir == f.ws.Flags.Out {
			err = report.Rewrite(ctx, f.ws, f.store.Store, f.now)
			failures = append(failures, err)
			if report.IsWritten(err) {
				continue
			}
		}
		failures = append(failures, site.Remove(dir))
	}
	return errors.Join(failures...)
}
