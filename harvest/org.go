package harvest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"

	"almanac/data"
	"almanac/internal/gh"
	"almanac/internal/utc"
)

// OrgOptions says what to harvest of an organisation.
type OrgOptions struct {
	Window utc.Span // of run creation times
	Now    utc.Time
	// Chooses picks among the repositories that are not archived. name is OWNER/NAME.
	Chooses func(id int64, name string) bool
	// Prepare gives the Config and the Progress of a chosen repository. It is called once for each, when all are in the
	// store and before any is harvested. The Progress of several repositories can be called at once.
	// One that is not wanted is passed over.
	Prepare func(repo string) (options Options, isWanted bool)
	// Done hears of each chosen repository when it has had its last turn, or at the end if it has had none.
	// It must not use the store.
	Done func(RepoSummary)
}

// RepoSummary says what the harvest of an organisation did for one repository, in all its turns.
type RepoSummary struct {
	Repo string
	Summary
	// Reached is set if it had a turn. Complete is set if nothing of it is left, or failed.
	Reached  bool
	Complete bool
	// ActionsOff and Blocked say why GitHub lists none of its runs. Neither is a failure.
	ActionsOff bool
	Blocked    bool
	// Failure is what went wrong, other than a budget.
	Failure error
}

// FailureInBrief says in a short sentence why GitHub did not give all of the repository. It is "" if it did.
func (s *RepoSummary) FailureInBrief() string {
	switch {
	case s.Blocked:
		return blockedNote + "."
	case s.Failure != nil:
		return gh.InBrief(s.Failure)
	}
	return ""
}

// OrgSummary says what the harvest of an organisation did.
type OrgSummary struct {
	// Now is the time of the harvest: that of the options, or GitHub's if that clock was ahead.
	Now utc.Time
	// Repos has the chosen repositories, by name. Their Workflows and Artifacts are only given to OrgOptions.Done.
	Repos []RepoSummary
	// Gone names the stored repositories that this harvest was the first to miss.
	Gone     []string
	Requests int
	// Notes tells the user what concerns no repository in particular.
	Notes []string
	// Budget is the one that ran out, or nil.
	Budget error
}

// Org harvests the repositories of the client's owner, and shares the client's budget among them.
//
// What befalls one repository is in its summary, and a spent budget is in the whole's. The error is what concerns them
// all: a failure of their listing, a refused token or an interrupt.
func Org(ctx context.Context, client *gh.Client, store *data.Writer, o OrgOptions) (OrgSummary, error) {
	summary := OrgSummary{Now: o.Now}
	listing := &orgListing{client: client, store: store, chooses: o.Chooses}
	listingErr := listing.read(ctx)
	if theirs := listing.clock(); theirs != 0 && o.Now > theirs+clockSlack {
		summary.Notes = append(summary.Notes, fmt.Sprintf(clockAheadNote, o.Now, theirs))
		summary.Now = theirs
	}
	chosen, err := listing.record(summary.Now)
	if err != nil {
		return summary, err
	}
	summary.Gone = listing.gone

	rota := newRota(client, store, o.Done)
	for _, repo := range chosen {
		options, isWanted := o.Prepare(repo.FullName)
		if !isWanted {
			continue
		}
		options.Window = o.Window
		options.Now = summary.Now
		rota.add(repo, options)
	}
	var failure, stopped error
	if listingErr != nil && endsHarvest(ctx, listingErr) {
		stopped = listingErr
	} else { // those that were listed before a failure are harvested
		failure = listingErr
		stopped = rota.run(ctx)
	}
	summary.Repos = rota.close()
	summary.Requests = client.Requests()
	if stopped == nil {
		return summary, failure
	}
	cause := cmp.Or(context.Cause(ctx), stopped)
	if budget, ok := errors.AsType[*gh.BudgetError](cause); ok {
		summary.Budget = budget
		return summary, failure
	}
	return summary, cmp.Or(failure, withoutRequest(cause))
}

// withoutRequest leaves out of a refusal of the token the request that happened to meet it.
func withoutRequest(err error) error {
	if gh.Status(err) == http.StatusUnauthorized {
		return gh.Explain(err)
	}
	if request, ok := errors.AsType[*url.Error](err); ok && errors.Is(err, gh.ErrNoAppToken) {
		return request.Err
	}
	return err
}
