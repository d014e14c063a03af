package sample

import "time"

// period is some days, counted back from the end. Both of its ends are inside.
type period struct {
	from int
	to   int
}

// What goes wrong outside the code.
var (
	// badRunnerInService is when a new self-hosted runner takes jobs, and cannot boot a cluster.
	badRunnerInService = period{from: 14, to: 1}
	// slowDatabase is when the database of one shard is so slow that half its tests time out together.
	slowDatabase = period{from: 7, to: 6}
	// runnersLentOut is when most self-hosted runners do other work, so that cluster jobs wait for an hour or more.
	runnersLentOut = period{from: 5, to: 4}
)

func (s *story) during(p period) bool {
	return p.to <= s.daysAgo && s.daysAgo <= p.from
}

// landmarks has the changes that alter how CI behaves, by the day on which each is merged.
var landmarks = map[int]change{
	24: {title: "Generate the queue's mocks at build time", edit: func(c *code) { c.goTestTime += 80 * time.Second }},
	20: {title: "Double the tier cluster", edit: func(c *code) { c.tierDoubled = true }},
	19: {title: "Lock stock rows in one order", edit: func(c *code) { c.stockDeadlocks = false }},
	17: {title: "Split the battery into four shards", edit: func(c *code) { c.shards = 4 }},
	13: {title: "Remove paper coupons", edit: func(c *code) { c.hasCoupons = false }},
	11: {title: "Run the Go tests with the race detector", edit: func(c *code) { c.goTestTime += 110 * time.Second }},
	9:  {title: "Build the search index in the background", edit: func(c *code) { c.searchRacesItsIndex = true }},
	5:  {title: "Pool the database connections", edit: func(c *code) { c.leaksLocks = true }},
}

// incidents has what happens besides the usual pull requests, by day.
var incidents = map[int]func(*story){
	15: (*story).breakMainWithAHotFix,
	8:  (*story).loseTheMirrorAndRerun,
	4:  (*story).giveUpOnTheQueue,
	3:  (*story).leaveAFlakyBranchOpen,
	2:  func(s *story) { s.nextTitle = restoredDates },
}

// playDay plays the nightly, the day's landmark and incident, and then ordinary changes until the evening.
func (s *story) playDay(begins time.Time) {
	s.waitUntil(begins.Add(2 * time.Hour))
	s.play(s.newRun(nightlyWorkflow, s.onMain(scheduleEvent)))

	s.waitUntil(begins.Add(4 * time.Hour))
	if landmark, found := landmarks[s.daysAgo]; found {
		s.merge(s.review(landmark))
	}
	if incident, found := incidents[s.daysAgo]; found {
		incident(s)
	}
	changes := 2 + s.rng.IntN(3)
	if weekend := s.daysAgo%7 > 4; weekend && !s.during(slowDatabase) && !s.during(runnersLentOut) {
		changes = 1
	}
	evening := begins.Add(19 * time.Hour)
	for range changes {
		s.wait(s.between(30*time.Minute, 2*time.Hour))
		if s.now.Before(evening) {
			s.proposeOrdinaryChange()
		}
	}
}

// breakMainWithAHotFix makes a red period with two suspects, as the second push cancels the runs of the first.
// A push to the guide then skips the failing job, and so ends nothing.
func (s *story) breakMainWithAHotFix() {
	breaking := change{title: "Hot-fix the tax on gift cards", edit: func(c *code) { c.roundsTaxDown = true }}
	s.playOvertaken(s.pushToMain(breaking))
	s.playToTheEnd(s.pushToMain(change{title: "Raise the limit on gift cards"}))

	s.wait(2 * time.Hour)
	s.playToTheEnd(s.pushToMain(change{title: "Fix a link in the guide", docsOnly: true}))

	s.wait(3 * time.Hour)
	s.merge(
		s.review(change{title: "Round the tax on gift cards half up", edit: func(c *code) { c.roundsTaxDown = false }}),
	)
}

// loseTheMirrorAndRerun makes a red period that no commit causes, and that a re-run ends hours later.
func (s *story) loseTheMirrorAndRerun() {
	runs := s.pushToMain(change{title: "Update the price list"})
	for _, r := range runs {
		r.mirrorDown = r.Workflow == goWorkflow
		s.play(r)
	}
	s.wait(5 * time.Hour)
	s.rerunWhatFailed(runs)
}

// The titles of the changes that break the storefront, and mend it.
const (
	deliveryDates = "Show the delivery date in the cart"
	restoredDates = "Restore the storefront's module of dates"
)

// giveUpOnTheQueue takes a pull request out of the merge queue, as its cluster jobs get no runner, and merges it later.
func (s *story) giveUpOnTheQueue() {
	const patience = 4 * time.Hour
	p := s.review(change{title: deliveryDates})
	_, runs := s.enqueue(p)
	for _, r := range runs {
		if r.Workflow == clusterWorkflow {
			r.extraWait = patience
			r.cancellation = &cancellation{after: patience, message: cancelledByHand}
		}
		s.play(r)
	}
	s.wait(patience + 10*time.Minute)
	s.merge(p)
}

// leaveAFlakyBranchOpen pushes three times to a pull request that makes a test flaky, and never merges it.
func (s *story) leaveAFlakyBranchOpen() {
	p := s.open(change{title: "Keep sessions in the browser", edit: func(c *code) { c.losesSessions = true }})
	for range 3 {
		s.playToTheEnd(s.pushToBranch(p, p.change))
		s.wait(s.between(20*time.Minute, 40*time.Minute))
	}
}
