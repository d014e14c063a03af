package harvest

import (
	"cmp"
	"context"
	"math"
	"slices"
	"time"

	"almanac/data"
	"almanac/internal/collect"
	"almanac/internal/gh"
)

const (
	// lanes is how many repositories have their turn at once.
	lanes = 8
	// leastTurn is the fewest requests that a turn is given. With fewer it would list, and fetch next to nothing.
	leastTurn = 16
)

// rota shares a budget among repositories, in rounds.
//
// In a round, each repository that has work left gets one turn, with an equal share of the requests and of the time
// that are left. What it does not use is thus shared in the next round. If the shares would be too small, the budget
// ends within the round, and the next harvest begins with those that have waited longest.
type rota struct {
	client  *gh.Client
	shared  *commons
	done    func(RepoSummary)
	members []*member
	// lastPlace is the highest place that a repository has. Each turn takes the next, and so goes to the back.
	lastPlace int64
}

func newRota(client *gh.Client, store *data.Writer, done func(RepoSummary)) *rota {
	return &rota{client: client, shared: newCommons(store), done: done}
}

func (r *rota) add(repo *gh.Repository, options Options) {
	place := r.shared.store.Repo(repo.FullName).Turn.Place
	r.lastPlace = max(r.lastPlace, place)
	summary := RepoSummary{Repo: repo.FullName, Summary: Summary{Now: options.Now, Unlisted: true}}
	r.members = append(r.members, &member{repo: repo, options: options, place: place, summary: summary})
}

// run gives turns until no repository wants another. The error is why it had to stop before that.
func (r *rota) run(ctx context.Context) error {
	waiting := slices.Clone(r.members)
	slices.SortStableFunc(waiting, func(a, b *member) int { return cmp.Compare(a.place, b.place) })
	for len(waiting) > 0 {
		share := r.shareAmong(len(waiting))
		waiting = collect.Filter(waiting, func(m *member) bool { return m.canUse(share.requests) })
		if err := r.round(ctx, waiting, share); err != nil {
			if slices.ContainsFunc(r.members, (*member).isUnfinished) || !gh.IsWholeBudget(err) {
				return err
			}
			return nil
		}
		waiting = collect.Filter(waiting, func(m *member) bool { return !m.isClosed })
	}
	return nil
}

// roundShare is what each turn of a round may spend.
type roundShare struct {
	requests int           // math.MaxInt for no limit
	time     time.Duration // 0 for no limit
}

func (r *rota) shareAmong(repos int) roundShare {
	share := roundShare{requests: math.MaxInt}
	if affordable := r.client.Affordable(); affordable != math.MaxInt {
		share.requests = max(affordable/repos, leastTurn)
	}
	if deadline := r.client.Deadline(); !deadline.IsZero() {
		turnsInALane := (repos + lanes - 1) / lanes // rounded up
		share.time = max(time.Until(deadline)/time.Duration(turnsInALane), time.Nanosecond)
	}
	return share
}

// fromNow is the share of a turn that begins now.
func (s roundShare) fromNow() gh.Share {
	share := gh.Share{MinRequests: leastTurn}
	if s.requests != math.MaxInt {
		share.MaxRequests = s.requests
	}
	if s.time > 0 {
		share.Until = time.Now().Add(s.time)
	}
	return share
}

// endedTurn is a turn that is over.
type endedTurn struct {
	member *member
	// stopsAll is what it met that every other turn would meet too, or nil.
	stopsAll error
}

// round gives each repository a turn, in their order. At an error it begins no more, and lets those under way end.
func (r *rota) round(ctx context.Context, waiting []*member, share roundShare) error {
	ended := make(chan endedTurn)
	var stopped error
	for running := 0; running > 0 || len(waiting) > 0 && stopped == nil; {
		if len(waiting) > 0 && stopped == nil && r.hasRoomBeside(running) {
			r.lastPlace++
			t := turn{member: waiting[0], place: r.lastPlace, share: share}
			go func() { ended <- endedTurn{member: t.member, stopsAll: t.take(ctx, r.client, r.shared)} }()
			waiting = waiting[1:]
			running++
			continue
		}
		last := <-ended
		running--
		stopped = cmp.Or(stopped, last.stopsAll)
		if !last.member.wantsMore() {
			r.closeOne(last.member)
		}
	}
	return stopped
}

// hasRoomBeside reports whether a turn may begin while others run. Near the end of the requests they go one by one, so
// that only the last is cut short.
func (r *rota) hasRoomBeside(running int) bool {
	return running == 0 || running < lanes && r.client.Affordable()/(running+1) >= leastTurn
}

func (r *rota) closeOne(m *member) {
	if m.isClosed {
		return
	}
	m.isClosed = true
	r.done(m.summary)
	m.summary.Workflows = nil
	m.summary.Artifacts = nil
}

// close ends the harvest, and returns what it did for each repository, by name.
func (r *rota) close() []RepoSummary {
	slices.SortFunc(r.members, func(a, b *member) int { return cmp.Compare(a.repo.FullName, b.repo.FullName) })
	return collect.Map(r.members, func(m *member) RepoSummary {
		r.closeOne(m)
		return m.summary
	})
}
