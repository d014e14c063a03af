package night_test

import (
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"almanac/cmd/almanac/internal/cmdtest"
	"almanac/cmd/almanac/internal/demo/fakehub"
	"almanac/cmd/almanac/internal/night"
	"almanac/data"
	"almanac/internal/gh"
	"almanac/internal/utc"
)

// limitRate gives the hub a rate limit of so many requests in each period.
func (tr *orgTrial) limitRate(requests int, period time.Duration) {
	var mu sync.Mutex
	var reset time.Time
	used := 0
	tr.hub.Intercept = func(w http.ResponseWriter, r *http.Request, serve http.HandlerFunc) {
		mu.Lock()
		if time.Now().After(reset) {
			reset = time.Now().Truncate(time.Second).Add(period)
			used = 0
		}
		used++
		if used > requests {
			tr.t.Errorf("request %d passes the rate limit", used)
		}
		untilReset := time.Until(reset).Truncate(time.Second) + time.Second
		w.Header().Set("Date", reset.Add(-untilReset).UTC().Format(http.TimeFormat))
		w.Header().Set("X-RateLimit-Limit", strconv.Itoa(requests))
		w.Header().Set("X-RateLimit-Remaining", strconv.Itoa(requests-used))
		w.Header().Set("X-RateLimit-Reset", fmt.Sprint(reset.Unix()))
		mu.Unlock()
		serve(w, r)
	}
}

func TestAShortBudgetIsSharedAndWhatIsNotNeededGoesToOthers(t *testing.T) {
	const budget = 200
	cases := map[string]struct{ maxRequests, rateLimit int }{
		"requests":   {maxRequests: budget, rateLimit: 5000},
		"rate limit": {rateLimit: budget * 5 / 4},
	}
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			busy := []*fakehub.World{repoOf("a", 300, time.Minute), repoOf("b", 300, time.Minute)}
			tr := newOrgTrial(t, append(busy, reposOf(4, 3)...)...)
			tr.Configure("[harvest]\nrate_reserve = 0.2\n")
			tr.limitRate(c.rateLimit, time.Hour)
			result := tr.runOut(night.Limits{MaxRequests: c.maxRequests})
			if sent := tr.requestsFor(""); sent > budget || sent < budget-20 {
				t.Errorf("it sent %d requests, with a budget of %d", sent, budget)
			}
			for _, repo := range result.Repos[:2] {
				if repo.Requests < 70 || repo.Runs < 40 {
					t.Errorf("a busy one got too little: %+v", repo)
				}
			}
			for _, repo := range result.Repos[2:] {
				cmdtest.Equal(t, repo.Repo+" is complete", repo.Complete, true)
			}
		})
	}
}

func TestASpentBudgetDoesNotHideAFailure(t *testing.T) {
	tr := newOrgTrial(t, repoOf("bad", 1, 0), repoOf("busy", 90, time.Minute))
	tr.answer("/repos/acme/bad/", http.StatusForbidden, "")
	_, err := tr.try(night.Limits{MaxRequests: 40})
	cmdtest.Fails(t, err, "acme/bad: ", "the token lacks a permission")
	printed := tr.Stderr()
	cmdtest.Contains(t, printed, "the harvest stopped at the budget of 40 requests; 2 repositories not finished")
	cmdtest.Contains(t, printed, "Harvested 1 of 2 repositories of acme")
}

func TestARateLimitIsWaitedOutWithinTheTime(t *testing.T) {
	tr := newOrgTrial(t, reposOf(3, 30)...)
	tr.limitRate(100, 2*time.Second)
	result, err := tr.try(night.Limits{MaxTime: time.Minute})
	cmdtest.Must(t, err)
	cmdtest.Equal(t, "the runs fetched", result.Runs, 90)
}

func TestTooManyRepositoriesForTheBudgetTakeTurns(t *testing.T) {
	tr := newOrgTrial(t, reposOf(12, 60)...)
	served := map[string]int{}
	for nights := range 6 {
		result := tr.runOut(night.Limits{MaxRequests: 70})
		for _, repo := range result.Repos {
			if repo.Runs > 0 {
				served[repo.Repo]++
			}
		}
		cmdtest.Equal(t, "the repositories in the store", len(tr.stored()), 12)
		if nights >= 3 { // the others are at one time, as when a harvest is just run again
			tr.nextNight()
		}
	}
	for name := range tr.stored() {
		if served[name] < 2 {
			t.Errorf("%s got on in %d of six nights that each serve a third", name, served[name])
		}
	}
}

// The client's time is over, and so is each share of it. The harvest is given no deadline, so that it goes on and
// shows the order of the turns whatever the machine's speed.
func TestNoRepositoryKeepsItsTurnPastItsShareOfTheTime(t *testing.T) {
	tr := newOrgTrial(t, reposOf(10, 40)...)
	client, err := tr.WS.OrgClientWithin(t.Context(), gh.Budget{Deadline: time.Now()})
	cmdtest.Must(t, err)
	store, err := tr.WS.OpenWriter(t.Context(), "a test")
	cmdtest.Must(t, err)
	defer store.Close()
	fetch := night.OrgFetch{Client: client, Now: utc.At(cmdtest.Now), Window: utc.Always}
	_, err = fetch.Into(t.Context(), tr.WS, store)
	cmdtest.Must(t, err)

	cmdtest.Equal(t, "requests for jobs", tr.requestsFor("/jobs"), 400)
	tr.hub.Do(func() {
		isOfLast := func(request string) bool { return strings.Contains(request, "/r009/") }
		tr.hub.Requests = tr.hub.Requests[:slices.IndexFunc(tr.hub.Requests, isOfLast)]
	})
	for i := range 9 {
		if sent := tr.requestsFor(fmt.Sprintf("/r%03d/", i)); sent > 16 {
			t.Errorf("repository %d sent %d requests before the last had a turn", i, sent)
		}
	}
}

func TestTheTimeEndsAHarvestThatGitHubHoldsUp(t *testing.T) {
	tr := newOrgTrial(t, reposOf(2, 1)...)
	tr.hub.Intercept = func(w http.ResponseWriter, r *http.Request, serve http.HandlerFunc) {
		if strings.HasSuffix(r.URL.Path, "/jobs") {
			<-r.Context().Done()
			return
		}
		serve(w, r)
	}
	tr.runOut(night.Limits{MaxTime: time.Second})
	cmdtest.Lacks(t, tr.Stderr(), "Note")
}

func TestAQuietRepositoryCostsFewRequestsOnEveryNight(t *testing.T) {
	worlds := []*fakehub.World{
		repoOf("empty", 0, 0),
		repoOf("small", 20, day),
		repoOf("was-busy", 700, 30*time.Minute),
		repoOf("long-history", 700, 3*time.Hour),
	}
	tr := newOrgTrial(t, worlds...)
	tr.harvest()
	for nights := 1; nights <= 14; nights++ {
		tr.nextNight()
		tr.harvest()
		listing := tr.requestsFor("/orgs/")
		for _, w := range worlds {
			if sent := listing + tr.requestsFor(w.Repo); sent > 5 {
				t.Errorf("night %d: %s cost %d requests", nights, w.Repo, sent)
			}
		}
	}
}

func TestAQuietRepositorysOldRunThatIsRunAgainIsFound(t *testing.T) {
	cases := map[string]struct{ runs, nights int }{
		"among its last 300 runs":   {runs: 290, nights: 1},
		"further back":              {runs: 690, nights: 3},
		"beyond what a week covers": {runs: 1700, nights: 45},
	}
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			w := repoOf("api", c.runs, 10*time.Minute)
			tr := newOrgTrial(t, w)
			tr.Configure("[harvest]\nevents = [\"schedule\"]\n") // the runs are listed, and no more
			tr.harvest()
			cmdtest.Change(tr.hub, func() { addAttempt(w.Runs[0], cmdtest.Now.Add(time.Hour), data.TestPassed) })
			for range c.nights {
				tr.nextNight()
				tr.harvest()
			}
			cmdtest.Equal(t, "the attempts", tr.stored()["acme/api"].Attempts, c.runs+1)
		})
	}
}

func TestOlderPullRequestsGetWhatOthersDidNotNeed(t *testing.T) {
	w := repoOf("api", 0, 0)
	for range 650 {
		cmdtest.AddPull(w)
	}
	tr := newOrgTrial(t, append(reposOf(9, 0), w)...)
	_, err := tr.try(night.Limits{MaxRequests: 170})
	cmdtest.Must(t, err)
	cmdtest.Equal(t, "requests for the last page", tr.requestsFor("/acme/api/pulls?direction=desc&page=7"), 1)
	cmdtest.Lacks(t, tr.Stderr(), "older pull requests")
}

func TestRepositoriesAreHarvestedSideBySide(t *testing.T) {
	tr := newOrgTrial(t, reposOf(4, 0)...)
	var listing atomic.Int32
	allAreListing := make(chan struct{})
	tr.hub.Intercept = func(w http.ResponseWriter, r *http.Request, serve http.HandlerFunc) {
		if strings.HasSuffix(r.URL.Path, "/actions/runs") {
			if listing.Add(1) == 4 {
				close(allAreListing)
			}
			select {
			case <-allAreListing:
			case <-time.After(10 * time.Second):
				t.Error("a repository waits for another")
			}
		}
		serve(w, r)
	}
	tr.harvest()
}
