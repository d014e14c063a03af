package sample

import (
	"fmt"
	"slices"

	"almanac/data"
)

const goPackage = "synthetic.example/shop/queue"

// The tests that have a story.
const (
	cartTest    = "shop.CartTest::addsTheLastItem"
	stockTest   = "shop.StockTest::keepsItsOrder"
	taxTest     = "shop.TaxTest::roundsHalfUp"
	mailTest    = "shop.MailTest::sendsOnce"
	searchTest  = "shop.SearchTest::findsByPrefix"
	orderTest   = "shop.OrderTest::survivesARestart"
	refundTest  = "shop.RefundTest::sendsOnce"
	sessionTest = "shop.SessionTest::survivesARestart"
	couponTest  = "shop.CouponTest::expiresAtMidnight"
	soakTest    = "shop.SoakTest::holdsNoLocksAfterAnHour"
	popTest     = goPackage + "::TestPop"
	drainTest   = goPackage + "::TestDrain"
	loadTest    = drainTest + "/under_load"
)

// The storm: while the database is slow, this often, this many tests of this shard time out together.
const (
	stormBreaks  = 0.35
	stormTests   = 12
	stormedShard = 4
)

func javaSuite() []Test {
	classes := []string{
		"Cart", "Stock", "Tax", "Mail", "Search", "Order",
		"Refund", "Session", "Login", "Invoice", "Report", "Export",
	}
	methods := []string{
		"addsTheLastItem", "keepsItsOrder", "roundsHalfUp", "survivesARestart",
		"findsByPrefix", "rejectsBadInput", "pagesResults", "sendsOnce",
	}
	tests := make([]Test, 0, len(classes)*len(methods))
	for i, class := range classes {
		for j, method := range methods {
			seconds := 5 + (i*7+j*13)%24 // spread out, and always the same
			tests = append(tests, Test{ID: "shop." + class + "Test::" + method, Seconds: float64(seconds)})
		}
	}
	return tests
}

// goSuite is in the order in which tests end, so a parent comes after its subtests.
func goSuite() []Test {
	return []Test{
		{ID: goPackage + "::TestPush", Seconds: 2},
		{ID: popTest, Seconds: 5},
		{ID: drainTest + "/empty", Seconds: 3},
		{ID: loadTest, Seconds: 11},
		{ID: drainTest, Seconds: 14},
	}
}

// fault is a way in which a test misses.
type fault struct {
	// chance is 1 for a fault that fails the test every time.
	chance float64
	// outcome is flaky if the runner retries the test, which then passes.
	outcome data.Outcome
	// message has a place for a number that varies, as a port or a time does.
	message string
}

// faultsOf has the faults of some code, by test.
func faultsOf(c code) map[string]fault {
	retried := func(chance float64, message string) fault {
		return fault{chance: chance, outcome: data.TestFlaky, message: message}
	}
	failing := func(chance float64, message string) fault {
		return fault{chance: chance, outcome: data.TestFailed, message: message}
	}
	const portInUse = "bind 127.0.0.1:40%d: address already in use"
	faults := map[string]fault{
		cartTest:   retried(0.06, "expected 1 item in the cart but found 0 after %d ms"),
		couponTest: retried(0.08, "the coupon was still valid %d ms after midnight"),
		mailTest:   failing(0.025, portInUse),
		orderTest:  failing(0.012, portInUse),
		loadTest:   failing(0.02, "queue_test.go:88: timed out after %dms with 3 items left"),
	}
	if c.stockDeadlocks {
		faults[stockTest] = retried(0.09, "deadlock detected while locking row %d")
	}
	if c.searchRacesItsIndex {
		faults[searchTest] = retried(0.2, "the index is still being built (%d of 5000 documents)")
	}
	if c.losesSessions {
		faults[sessionTest] = retried(1, "session %d was not found after the restart")
	}
	if c.roundsTaxDown {
		faults[taxTest] = failing(1, "order %d: expected a tax of 10.05 but was 10.04")
	}
	if c.refundsTwice {
		faults[refundTest] = failing(1, "order %d: expected 1 refund but found 2")
	}
	if c.leaksLocks {
		faults[soakTest] = failing(1, "%d locks are still held")
	}
	return faults
}

// playTests runs a job's tests once.
func (s *story) playTests(r *run, plan jobPlan) []Test {
	faults := faultsOf(r.commit.code)
	tests := slices.Clone(plan.tests)
	for i := range tests {
		test := &tests[i]
		test.Seconds *= 0.85 + 0.3*s.rng.Float64()
		if test.ID == popTest {
			test.Seconds *= r.commit.code.goTestTime.Seconds() / firstCode.goTestTime.Seconds() // it slows with its job
		}
		if f, found := faults[test.ID]; found {
			s.strike(r, test, f)
		}
		if test.ID == drainTest && tests[i-1].failed() {
			test.Outcome = data.TestFailed
		}
	}
	if plan.shard == stormedShard && s.during(slowDatabase) && !r.isRerun() && s.chance(stormBreaks) {
		s.timeOutTogether(tests)
	}
	return tests
}

// strike gives a fault its chance to make a test miss.
func (s *story) strike(r *run, test *Test, f fault) {
	certain := f.chance == 1
	if !certain && (r.isRerun() || !s.chance(f.chance)) {
		return
	}
	test.Outcome = f.outcome
	test.Message = fmt.Sprintf(f.message, 100+s.rng.IntN(900))
	if certain && test.failed() {
		r.doomed = true
	}
}

func (s *story) timeOutTogether(tests []Test) {
	for _, i := range s.rng.Perm(len(tests))[:stormTests] {
		tests[i].Outcome = data.TestFailed
		tests[i].Message = "the query timed out after 30 seconds"
		tests[i].Seconds = 30
	}
}
