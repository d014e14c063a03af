package night

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"sync"
	"time"

	"almanac/cmd/almanac/internal/fault"
	"almanac/cmd/almanac/internal/privacy"
	"almanac/cmd/almanac/internal/workspace"
	"almanac/data"
	"almanac/harvest"
	"almanac/internal/collect"
	"almanac/internal/config"
	"almanac/internal/words"
)

const (
	betweenProgressLines = 10 * time.Second
	// namesInANote is how many repositories a note names, of those that it holds for.
	namesInANote = 5

	leftOutNote = "this workflow's log may be public, so it neither names nor counts private repositories"
)

// orgLog says what the harvest of an organisation does. It neither names nor counts a repository that the log of the
// running workflow must not show.
type orgLog struct {
	ws       *workspace.Workspace
	store    *data.Store
	discreet map[string]bool // of each repository that was asked about
	// unmatched holds the globs of repos.include, and the plain names of repos.exclude, that no listed repository has
	// matched. An exclusion with a wildcard may be meant for the future.
	unmatched config.Globs
	// notes holds the repositories that each note was made of, so that one which holds for many is said once.
	notes map[string][]string
	// seen has enough of the names of workflows and artifacts to tell what the shared selection fails to match.
	seen harvest.Summary
	// unseen counts the selected repositories that it has not heard of, such as those of another leg.
	unseen int

	mu           sync.Mutex // guards the printing, and lastProgress
	lastProgress time.Time
}

func newOrgLog(ws *workspace.Workspace, store *data.Store) *orgLog {
	repos := ws.Config.Repos
	isPlain := func(glob config.Glob) bool { return !strings.ContainsAny(string(glob), "*?") }
	return &orgLog{
		unmatched:    slices.Concat(repos.Include, collect.Filter(repos.Exclude, isPlain)),
		ws:           ws,
		store:        store,
		discreet:     map[string]bool{},
		notes:        map[string][]string{},
		lastProgress: time.Now(),
	}
}

// listed takes in the name of a repository that is not archived.
func (l *orgLog) listed(repo string) {
	name := path.Base(strings.ToLower(repo))
	l.unmatched = slices.DeleteFunc(l.unmatched, func(glob config.Glob) bool { return glob.Match(name) })
	if l.ws.Config.Repos.Selects(repo) {
		l.unseen++
	}
}

// isDiscreet reads the store, so it must not be called while repositories are harvested.
func (l *orgLog) isDiscreet(ctx context.Context, repo string) bool {
	if _, isKnown := l.discreet[repo]; !isKnown {
		l.discreet[repo] = privacy.Discreet(ctx, l.ws, l.store, repo)
	}
	return l.discreet[repo]
}

func (l *orgLog) workspaceOf(ctx context.Context, repo string) *workspace.Workspace {
	if l.isDiscreet(ctx, repo) {
		return l.ws.ForRepo(repo).Silenced()
	}
	return l.ws.ForRepo(repo)
}

// progressOf gives a line now and then, of whichever repository gets on at the time.
func (l *orgLog) progressOf(repo string) func(done, total int) {
	if l.discreet[repo] {
		return nil
	}
	return func(done, total int) {
		l.mu.Lock()
		defer l.mu.Unlock()
		if time.Since(l.lastProgress) > betweenProgressLines {
			l.lastProgress = time.Now()
			l.ws.Logf("Fetching %s: %d of %s", repo, done, words.Count(total, "run"))
		}
	}
}

// done says what was fetched of a repository, unless that is nothing, and keeps its notes for the end.
func (l *orgLog) done(repo harvest.RepoSummary) {
	if l.discreet[repo.Repo] {
		return
	}
	l.unseen--
	notes := slices.Concat(repo.Notes, l.typosOfOverride(repo))
	for _, note := range notes {
		l.notes[note] = append(l.notes[note], repo.Repo)
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if repo.Runs > 0 || repo.Downloads > 0 {
		l.ws.Logf("Harvested %s: %s.", repo.Repo, workDone(repo.Summary))
	}
}

// typosOfOverride checks a repository's own selection. The shared one need not match in every repository, so for that
// it only gathers names.
func (l *orgLog) typosOfOverride(repo harvest.RepoSummary) []string {
	if own := l.ws.ConfigFor(repo.Repo); own.Selection() != l.ws.Config.Selection() {
		return likelyTypos(&own.Harvest, repo.Summary)
	}
	l.seen.Workflows = collect.Distinct(slices.Concat(l.seen.Workflows, repo.Workflows))
	matched := collect.Filter(repo.Artifacts, l.ws.Config.Harvest.Artifacts.Match)
	samples := slices.Concat(collect.First(matched, 1), collect.First(repo.Artifacts, 1))
	l.seen.Artifacts = collect.Distinct(slices.Concat(l.seen.Artifacts, samples))
	return nil
}

// end says what the whole harvest did. It returns the summary and the error as the log may show them.
func (l *orgLog) end(ctx context.Context, whole harvest.OrgSummary, stopped error) (harvest.OrgSummary, error) {
	shown := l.shownOf(ctx, whole)
	l.sumUp(shown)
	notes := l.notesOf(shown)
	if whole.Budget == nil && stopped == nil {
		notes = append(notes, l.likelyTypos()...)
	}
	for _, note := range notes {
		l.ws.Logf("Note: %s", note)
	}
	if len(shown.Repos) < len(whole.Repos) {
		l.ws.Logf("Note: %s", leftOutNote)
	}

	failure := l.failuresOf(ctx, whole, stopped)
	if whole.Budget == nil {
		return shown, failure
	}
	spent := stoppedAt(whole.Budget, orgWorkLeft(shown))
	if failure == nil {
		return shown, spent
	}
	l.ws.Logf("%v", spent) // workflows forgive the exit code of a spent budget, so a failure must not leave with it
	return shown, failure
}

func (l *orgLog) sumUp(shown harvest.OrgSummary) {
	reached := collect.Filter(shown.Repos, func(repo harvest.RepoSummary) bool { return repo.Reached })
	if len(reached) == 0 {
		return
	}
	repos := words.Count(len(reached), "repository")
	sound := collect.Count(reached, func(repo harvest.RepoSummary) bool { return repo.Failure == nil })
	if sound < len(reached) {
		repos = words.Int(sound) + " of " + repos
	}
	l.ws.Logf("Harvested %s of %s: %s.", repos, l.ws.Org(), workDone(totalOf(shown)))
}

// shownOf takes out of a summary the repositories that the log must not show, and their requests.
func (l *orgLog) shownOf(ctx context.Context, whole harvest.OrgSummary) harvest.OrgSummary {
	shown := whole
	shown.Repos = collect.Filter(whole.Repos, func(repo harvest.RepoSummary) bool { return !l.discreet[repo.Repo] })
	shown.Gone = collect.Filter(whole.Gone, func(repo string) bool { return !l.isDiscreet(ctx, repo) })
	if len(shown.Repos) < len(whole.Repos) {
		shown.Requests = 0
		for _, repo := range shown.Repos {
			shown.Requests += repo.Requests
		}
	}
	return shown
}

func (l *orgLog) notesOf(shown harvest.OrgSummary) []string {
	notes := slices.Clone(shown.Notes)
	for _, note := range collect.SortedKeys(l.notes) {
		notes = append(notes, words.List(collect.Distinct(l.notes[note]), namesInANote)+": "+note)
	}
	var actionsOff []string
	for _, repo := range shown.Repos {
		if repo.ActionsOff {
			actionsOff = append(actionsOff, repo.Repo)
		}
	}
	if len(actionsOff) > 0 {
		notes = append(notes, words.List(actionsOff, namesInANote)+": Actions is turned off")
	}
	if len(shown.Gone) > 0 {
		const gone = ": deleted, moved, or hidden from the token; what was harvested is kept"
		notes = append(notes, words.List(shown.Gone, namesInANote)+gone)
	}
	return notes
}

// likelyTypos points out what in the configuration matches nothing of the whole organisation.
func (l *orgLog) likelyTypos() []string {
	var notes []string
	if l.unseen == 0 {
		notes = likelyTypos(&l.ws.Config.Harvest, l.seen)
	}
	for _, glob := range l.unmatched {
		notes = append(notes, fmt.Sprintf("%q under [repos] matches no repository; is it misspelt, or was that one "+
			"renamed or archived?", glob))
	}
	return notes
}

// failuresOf has a line for each repository that failed, and one for what stopped them all. It is nil if all went well.
func (l *orgLog) failuresOf(ctx context.Context, whole harvest.OrgSummary, stopped error) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	var failures []error
	hasUnnamed := false
	if stopped != nil {
		hasUnnamed = l.namesDiscreet(ctx, stopped)
		if !hasUnnamed {
			failures = append(failures, stopped)
		}
	}
	for _, repo := range whole.Repos {
		switch {
		case repo.Failure == nil:
		case l.discreet[repo.Repo]:
			hasUnnamed = true
		default:
			// It is not wrapped, as its advice and its status would pass for those of the whole.
			failures = append(failures, fmt.Errorf("%s: %s", repo.Repo, fault.Describe(ctx, repo.Failure)))
		}
	}
	if hasUnnamed {
		failures = append(failures, privacy.ErrUnnamed)
	}
	return errors.Join(failures...)
}

// namesDiscreet reports whether an error's text has the name of a repository that the log must not show.
func (l *orgLog) namesDiscreet(ctx context.Context, err error) bool {
	text := strings.ToLower(err.Error())
	return slices.ContainsFunc(l.store.Repos(), func(repo string) bool {
		inAddress := strings.ToLower(repo)
		inPath := strings.Replace(inAddress, "/", "%2f", 1)
		return (strings.Contains(text, inAddress) || strings.Contains(text, inPath)) && l.isDiscreet(ctx, repo)
	})
}

func orgWorkLeft(shown harvest.OrgSummary) string {
	unfinished := collect.Count(shown.Repos, func(repo harvest.RepoSummary) bool { return !repo.Complete })
	if unfinished == 0 {
		return "there is more to fetch"
	}
	return fmt.Sprintf("%s not finished: %s", words.Count(unfinished, "repository"), workLeft(totalOf(shown)))
}
