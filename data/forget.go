package data

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"

	"almanac/internal/testid"
	"almanac/internal/utc"
)

// UnknownIDError means that Forget was given an id that the store never had.
type UnknownIDError struct {
	Kind string // "run" or "artifact"
	ID   int64
}

func (e *UnknownIDError) Error() string {
	return fmt.Sprintf("the store has no %s %d, so nothing was forgotten", e.Kind, e.ID)
}

// Forget removes runs and artifacts, and keeps them from being stored again. With a run goes the title of its pull
// request, or the whole pull request if it has no other run. The state no longer names a test that has no result left.
// It returns the number of rows removed. If an id is unknown it changes nothing, and the error is an *UnknownIDError.
// No day may be away.
func (w *Writer) Forget(name string, runs, artifacts []int64) (removed int, err error) {
	repo := w.Repo(name)
	index, err := repo.index()
	if err != nil {
		return 0, err
	}
	if err := repo.checkKnown(index, runs, artifacts); err != nil {
		return 0, err
	}
	unwanted := &State{ForgottenRuns: sortedUnion(runs, nil), ForgottenArtifacts: sortedUnion(artifacts, nil)}
	unwanted.forgetPullsOf(index, repo.DefaultBranch)
	return w.forget(repo.key, unwanted)
}

// PullsLosingText lists the pull requests that would lose their title, or all their text, if some runs were forgotten.
func (r *Repo) PullsLosingText(runs []int64) ([]Pull, error) {
	index, err := r.index()
	if err != nil {
		return nil, err
	}
	unwanted := &State{ForgottenRuns: sortedUnion(runs, nil)}
	unwanted.forgetPullsOf(index, r.DefaultBranch)
	numbers := slices.Concat(unwanted.ForgottenPulls, unwanted.ForgottenTitles)
	return slices.DeleteFunc(index.Pulls, func(p Pull) bool { return !slices.Contains(numbers, int64(p.Number)) }), nil
}

// index loads the small tables that name every run and artifact, for all days.
func (r *Repo) index() (*Rows, error) {
	if err := r.CheckWhole(); err != nil {
		return nil, err
	}
	all := &Rows{}
	for _, day := range r.manifest().days() {
		rows, err := r.loadAsStored(day, RunTable, ArtifactTable, ImportedTable, PullTable)
		if err != nil {
			return nil, err
		}
		r.manifest().renameHeads(rows)
		all.Runs = append(all.Runs, rows.Runs...)
		all.Artifacts = append(all.Artifacts, rows.Artifacts...)
		all.Pulls = append(all.Pulls, rows.Pulls...)
		for _, record := range rows.Imported {
			all.Artifacts = append(all.Artifacts, Artifact{RunID: record.RunID, ID: record.ArtifactID})
		}
		rows.Release()
	}
	return all, nil
}

// CheckKnown returns the *UnknownIDError that Forget would, for a caller that has other things to remove first.
func (r *Repo) CheckKnown(runs, artifacts []int64) error {
	index, err := r.index()
	if err != nil {
		return err
	}
	return r.checkKnown(index, runs, artifacts)
}

func (r *Repo) checkKnown(index *Rows, runs, artifacts []int64) error {
	for _, id := range runs {
		hasRun := slices.ContainsFunc(index.Runs, func(run Run) bool { return run.ID == id })
		hasArtifact := slices.ContainsFunc(index.Artifacts, func(a Artifact) bool { return a.RunID == id })
		if !hasRun && !hasArtifact && !r.Forgot(id, 0) {
			return &UnknownIDError{Kind: "run", ID: id}
		}
	}
	for _, id := range artifacts {
		if !slices.ContainsFunc(index.Artifacts, func(a Artifact) bool { return a.ID == id }) && !r.Forgot(0, id) {
			return &UnknownIDError{Kind: "artifact", ID: id}
		}
	}
	return nil
}

// forgetPullsOf adds the pull requests of the forgotten runs, which repeat a run's title and branch.
func (s *State) forgetPullsOf(index *Rows, defaultBranch string) {
	forgotten := slices.DeleteFunc(slices.Clone(index.Runs), func(run Run) bool { return !s.Forgot(run.ID, 0) })
	for _, pull := range index.Pulls {
		isOwn := func(run Run) bool { return pull.hasRun(&run, defaultBranch) }
		isMerge := func(run Run) bool { return pull.MergeSHA != "" && run.SHA == pull.MergeSHA }
		stays := func(run Run) bool { return isOwn(run) && !s.Forgot(run.ID, 0) }
		losesRun := slices.ContainsFunc(forgotten, isOwn)
		if losesRun && !slices.ContainsFunc(index.Runs, stays) {
			s.ForgottenPulls = append(s.ForgottenPulls, int64(pull.Number))
		} else if losesRun || slices.ContainsFunc(forgotten, isMerge) {
			s.ForgottenTitles = append(s.ForgottenTitles, int64(pull.Number))
		}
	}
}

func (p *Pull) hasRun(run *Run, defaultBranch string) bool {
	if run.Pull == p.Number {
		return true
	}
	if !run.Fork && run.Branch == defaultBranch {
		return false
	}
	return run.HeadRepo == p.HeadRepo && run.Branch == p.Branch && (p.Closed == 0 || run.Created <= p.Closed)
}

// forget removes from a repository what unwanted has forgotten. The days that are away lose it when the remote is next
// taken in.
func (w *Writer) forget(key string, unwanted *State) (removed int, err error) {
	repo := w.repoAt(key)
	repo.forgetAlso(unwanted)
	// What is left of a damaged file, and what was borrowed, may hold the same rows.
	if err := errors.Join(os.RemoveAll(w.path(damagedFolder)), os.RemoveAll(w.path(borrowedFolder))); err != nil {
		return 0, err
	}
	if repo.Issues, err = repo.issuesOfRemainingTests(); err != nil {
		return 0, err
	}
	if len(repo.Issues) < len(repo.manifest().State.Issues) || repo.forgetsMoreThan(&repo.manifest().State) {
		repo.Notified = repo.Notified.withoutTexts()
	}
	err = w.transact(func(tx *transaction) error {
		tx.draft(key).State = repo.State
		tx.dropSummary(key)
		for _, day := range repo.manifest().days() {
			n, err := tx.forgetInDay(repo, day)
			if err != nil {
				return err
			}
			removed += n
		}
		return nil
	})
	return removed, err
}

// issuesOfRemainingTests is Issues without the tests that have no result, or only forgotten ones.
func (r *Repo) issuesOfRemainingTests() (map[testid.ID]int, error) {
	if len(r.Issues) == 0 {
		return nil, nil
	}
	remains := map[testid.ID]bool{}
	hasIssue := func(id testid.ID) bool { return r.Issues[id] != 0 }
	err := r.ScanResults(ResultQuery{Days: utc.Spans{utc.Always}, Tests: hasIssue, Detail: true}, func(all []Result) {
		if slices.ContainsFunc(all, func(result Result) bool { return !r.Forgot(result.RunID, result.ArtifactID) }) {
			remains[all[0].Test] = true
		}
	})
	issues := maps.Clone(r.Issues)
	maps.DeleteFunc(issues, func(id testid.ID, _ int) bool { return !remains[id] })
	return issues, err
}

// forgottenAmong returns a test for the rows that are forgotten. Some tables record a row's artifact but not its run,
// so it needs the artifacts of those rows, to know their runs.
func (s *State) forgottenAmong(artifacts []Artifact) func(owner) bool {
	forgotten := map[int64]bool{}
	for _, artifact := range artifacts {
		forgotten[artifact.ID] = s.Forgot(artifact.RunID, artifact.ID)
	}
	return func(o owner) bool { return forgotten[o.artifact] || s.Forgot(o.run, o.artifact) }
}

// dropForgotten takes out of one day's rows all that was forgotten.
func (s *State) dropForgotten(rows *Rows) {
	if s.Forgotten() > 0 {
		rows.remove(s.forgottenAmong(rows.Artifacts))
		s.clearPulls(rows)
	}
}

// clearPulls takes out what was forgotten of pull requests, and reports whether there was any.
func (s *State) clearPulls(rows *Rows) bool {
	before := len(rows.Pulls)
	rows.Pulls = slices.DeleteFunc(rows.Pulls, func(p Pull) bool {
		return slices.Contains(s.ForgottenPulls, int64(p.Number))
	})
	changed := len(rows.Pulls) < before
	for i := range rows.Pulls {
		if pull := &rows.Pulls[i]; pull.Title != "" && slices.Contains(s.ForgottenTitles, int64(pull.Number)) {
			pull.Title = ""
			changed = true
		}
	}
	return changed
}

func (tx *transaction) forgetInDay(repo *Repo, day utc.Time) (removed int, err error) {
	pulls := tx.partition(repo, PullTable.Name(), day)
	if err := pulls.rewriteEach(repo.clearPulls); err != nil {
		return 0, err
	}
	pulls.stage()

	// These small tables name every run and artifact of a day that never lost a file.
	index, err := repo.loadAsStored(day, RunTable, ArtifactTable, ImportedTable)
	if err != nil {
		return 0, err
	}
	forgotten := repo.forgottenAmong(index.Artifacts)
	if index.remove(forgotten) == 0 && !repo.manifest().hadLossOn(day) {
		return 0, nil
	}
	for _, t := range allTables {
		if t == PullTable {
			continue
		}
		p := tx.partition(repo, t.Name(), day)
		n, err := p.remove(forgotten)
		if err != nil {
			return 0, err
		}
		p.stage()
		removed += n
	}
	return removed, nil
}
