package ci

import (
	"context"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"almanac/analyze/history"
	"almanac/analyze/verdict"
	"almanac/cmd/almanac/internal/clock"
	"almanac/cmd/almanac/internal/fault"
	"almanac/data"
	"almanac/harvest"
	"almanac/internal/collect"
	"almanac/internal/config"
	"almanac/internal/gh"
	"almanac/internal/words"
	"almanac/render/actions"
)

// earlierNights is how many nights before the release's are read, to learn how many tests are usual.
const earlierNights = 7

// Release lets a commit be released only if each backstop ran its whole suite on it, and passed.
type Release struct {
	Client *gh.Client
	Config *config.Config
	Step   actions.Step
	SHA    string
	// Workflows picks some of the backstops. If it is empty, all must pass.
	Workflows []string
	// Patience is how long to wait for nights that have not ended, and Interval the time between two looks.
	Patience time.Duration
	Interval time.Duration
}

// Run is violated by a night that is missing, has not ended in time, did not pass or cannot be read.
func (r *Release) Run(ctx context.Context) error {
	if !fullSHA.MatchString(r.SHA) {
		return fault.Usagef("give the commit to release with --sha, as 40 hex digits")
	}
	backstops, err := r.backstops()
	if err != nil {
		return err
	}
	deadline := time.Now().Add(r.Patience)
	var faults []string
	for _, backstop := range backstops {
		problem, err := r.check(ctx, &backstop, deadline)
		if err != nil {
			problem = fmt.Sprintf("cannot be read: %v", err)
		}
		if problem != "" {
			faults = append(faults, fmt.Sprintf("%s on %s %s", backstop.Workflow, words.Short(r.SHA), problem))
		}
	}
	finding := Finding{
		Title:    "almanac ci release",
		Faults:   faults,
		AllClear: fmt.Sprintf("The whole suite passed on %s, so it may be released.", words.Short(r.SHA)),
	}
	return finding.Report(r.Step)
}

func (r *Release) backstops() ([]config.Backstop, error) {
	all := r.Config.Verdicts.Backstops
	if len(all) == 0 {
		return nil, fault.Usagef("no nightly is known; add a [[verdicts.backstop]] to %s", config.FileName)
	}
	if len(r.Workflows) == 0 {
		return all, nil
	}
	var picked []config.Backstop
	for _, workflow := range r.Workflows {
		i := slices.IndexFunc(all, func(backstop config.Backstop) bool { return backstop.Workflow == workflow })
		if i < 0 {
			return nil, fault.Usagef("--workflow %s is no [[verdicts.backstop]] of %s", workflow, config.FileName)
		}
		picked = append(picked, all[i])
	}
	return picked, nil
}

// check says what is wrong with one backstop's night on the commit. It is empty if that passed.
func (r *Release) check(ctx context.Context, backstop *config.Backstop, deadline time.Time) (string, error) {
	run, err := r.awaitNight(ctx, backstop.Workflow, deadline)
	switch {
	case err != nil:
		return "", err
	case run == nil:
		return "has no run; start one on that commit", nil
	case run.Status != data.Completed:
		return "has not ended in time: " + run.HTMLURL, nil
	}
	nights, err := r.readNights(ctx, run)
	if err != nil {
		return "", err
	}
	night := verdict.LastNight(nights, backstop)
	if night.Status == verdict.NightPassed {
		return "", nil
	}
	return night.Problem + ": " + run.HTMLURL, nil
}

// awaitNight returns the workflow's newest run on the commit once that has ended, or at the deadline. It may be nil.
func (r *Release) awaitNight(ctx context.Context, workflow string, deadline time.Time) (*gh.Run, error) {
	for {
		runs, err := r.Client.RunsOfWorkflow(ctx, workflow, url.Values{"head_sha": {r.SHA}}, gh.SearchCap)
		if err != nil {
			return nil, err
		}
		run := newest(runs, func(run *gh.Run) bool { return run.SHA == r.SHA && isNight(run, workflow) })
		if run == nil || run.Status == data.Completed || !time.Now().Before(deadline) {
			return run, nil
		}
		r.Step.Printf("Waiting for %s", run.HTMLURL)
		clock.Sleep(ctx, min(r.Interval, time.Until(deadline)))
	}
}

// isNight leaves out a skipped run, and a pull request's, which tests a merge and not its own commit.
func isNight(run *gh.Run, workflow string) bool {
	isOfAPull := run.Fork() || strings.HasPrefix(run.Event, pullRequestEvent)
	return run.Workflow() == workflow && !isOfAPull && run.Conclusion != data.Skipped
}

// readNights reads a night and, if it succeeded, some that succeeded before it. It returns them oldest first.
func (r *Release) readNights(ctx context.Context, last *gh.Run) (history.Runs, error) {
	runs := []gh.Run{*last}
	if last.Conclusion == data.Success {
		query := url.Values{
			"event":   {history.Schedule},
			"status":  {data.Success},
			"created": {"<=" + last.Created.String()},
		}
		listed, err := r.Client.RunsOfWorkflow(ctx, last.Workflow(), query, earlierNights+1)
		if err != nil {
			return nil, err
		}
		earlier := collect.Filter(listed, func(run gh.Run) bool { return run.ID < last.ID })
		runs = append(runs, collect.First(earlier, earlierNights)...)
	}
	var fetched []*data.Rows
	for _, run := range slices.Backward(runs) {
		rows, err := harvest.WholeRun(ctx, r.Client, r.Config, &run)
		if err != nil {
			return nil, err
		}
		fetched = append(fetched, rows)
	}
	return history.JudgeAlone(r.Config, fetched...), nil
}
