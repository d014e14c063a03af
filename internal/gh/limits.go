package gh

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math"
	"net/http"
	"strconv"
	"sync"
	"time"
)

// usualWait is the longest that a rate limit is waited out when the budget has no deadline.
const usualWait = 5 * time.Minute

// Budget limits what a client may spend. The zero value has no limits.
type Budget struct {
	MaxRequests int
	Deadline    time.Time // no rate limit is waited out that lasts beyond it
	Reserve     float64   // the share of the rate limit that is left for others
}

// allowsWaitingUntil reports whether a rate limit that ends at some time is worth waiting for.
func (b Budget) allowsWaitingUntil(end time.Time) bool {
	if b.Deadline.IsZero() {
		return time.Until(end) <= usualWait
	}
	return !end.After(b.Deadline)
}

// ErrBudget means that going on would pass the limit of requests or time, or eat into the reserve.
var ErrBudget = errors.New("stopped at the budget")

// BudgetError is an ErrBudget that says which budget was met.
type BudgetError struct {
	Detail string // it follows the text of ErrBudget, as " of 100 requests" does
}

func (e *BudgetError) Error() string { return ErrBudget.Error() + e.Detail }

func (e *BudgetError) Unwrap() error { return ErrBudget }

// limits holds a client to its budget and to GitHub's rate limits. One refusal by a limit pauses every caller.
type limits struct {
	budget Budget

	mu          sync.Mutex
	sent        int
	quota       quota
	pausedUntil time.Time
	strikes     int // refusals in a row that named no wait
}

// quota is the primary rate limit as last reported, less the requests sent since. It is zero until one is reported.
type quota struct {
	limit     int
	remaining int
	window    int64     // names the period that it is for: the time of its reset, on GitHub's clock
	reset     time.Time // the same time on our clock
}

func (q quota) isDownTo(reserve float64) bool {
	return q.limit > 0 && q.remaining <= int(reserve*float64(q.limit))
}

func (l *limits) requestsSent() int {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.sent
}

func (l *limits) requestsLeft() int {
	if l.budget.MaxRequests <= 0 {
		return math.MaxInt
	}
	return l.budget.MaxRequests - l.requestsSent()
}

// quotaLeft is how many requests the rate limit has left above the reserve. It is math.MaxInt if that is not known.
func (l *limits) quotaLeft() int {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.quota.limit == 0 {
		return math.MaxInt
	}
	remaining := l.quota.remaining
	if time.Now().After(l.quota.reset) {
		remaining = l.quota.limit
	}
	return max(remaining-int(l.budget.Reserve*float64(l.quota.limit)), 0)
}

// admit returns when a request may be sent, and counts it. The error is a BudgetError if it may not.
func (l *limits) admit(ctx context.Context) error {
	for {
		wait, err := l.countOrDelay()
		if err != nil || wait == 0 {
			return err
		}
		if err := sleep(ctx, wait); err != nil {
			return err
		}
	}
}

// countOrDelay counts a request and returns 0 if it may go now. Otherwise it returns how long to wait.
func (l *limits) countOrDelay() (time.Duration, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.budget.MaxRequests > 0 && l.sent >= l.budget.MaxRequests {
		return 0, &BudgetError{Detail: fmt.Sprintf(" of %d requests", l.budget.MaxRequests)}
	}
	until := l.pausedUntil
	why := "GitHub's rate limit lasts"
	if l.quota.isDownTo(l.budget.Reserve) && l.quota.reset.After(until) {
		until = l.quota.reset
		why = fmt.Sprintf("the last %d requests of the rate limit are left for CI", max(l.quota.remaining, 0))
	}
	wait := time.Until(until)
	if wait <= 0 {
		l.sent++
		l.quota.remaining--
		return 0, nil
	}
	if !l.budget.allowsWaitingUntil(until) {
		return 0, &BudgetError{Detail: fmt.Sprintf(": %s until %s", why, until.UTC().Format(time.RFC3339))}
	}
	return wait, nil
}

// noteQuota takes in what a reply says of the primary limit. The other requests in flight are not in its count yet.
func (l *limits) noteQuota(header http.Header, othersInFlight int) {
	remaining, reported := numberIn(header, "X-RateLimit-Remaining")
	if !reported {
		return
	}
	window, _ := numberIn(header, "X-RateLimit-Reset")
	l.mu.Lock()
	defer l.mu.Unlock()
	switch {
	case window > l.quota.window:
		limit, _ := numberIn(header, "X-RateLimit-Limit")
		l.quota = quota{
			limit:     int(limit),
			remaining: int(remaining) - othersInFlight,
			window:    window,
			reset:     onOurClock(time.Unix(window, 0), header),
		}
	case window == l.quota.window: // replies come in any order
		l.quota.remaining = min(l.quota.remaining, int(remaining))
	}
}

// onOurClock corrects a time that GitHub gives for the difference between its clock and ours.
func onOurClock(theirs time.Time, header http.Header) time.Time {
	theirNow, err := http.ParseTime(header.Get("Date"))
	if err != nil {
		return theirs
	}
	return time.Now().Add(theirs.Sub(theirNow))
}

// pauseIfLimited reports whether a reply is a refusal by a rate limit. If so, no request is admitted until that ends.
func (l *limits) pauseIfLimited(resp *http.Response, body []byte) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if resp.StatusCode != http.StatusForbidden && resp.StatusCode != http.StatusTooManyRequests {
		l.strikes = 0
		return false
	}
	seconds, namesWait := numberIn(resp.Header, "Retry-After")
	remaining, namesQuota := numberIn(resp.Header, "X-RateLimit-Remaining")
	switch {
	case namesWait:
		l.pauseFor(time.Duration(seconds) * time.Second)
	case namesQuota && remaining == 0:
		l.pauseFor(max(time.Until(l.quota.reset), time.Second))
	case resp.StatusCode == http.StatusForbidden && !bytes.Contains(bytes.ToLower(body), []byte("rate limit")):
		return false // the token lacks a permission
	case l.pausedUntil.After(time.Now()):
		// The request was sent before the pause began, so it is no new strike.
	default: // GitHub asks for a minute, and for longer each time
		l.pauseFor(time.Minute << l.strikes)
		l.strikes++
	}
	return true
}

// pauseFor never shortens a pause. The caller holds the lock.
func (l *limits) pauseFor(wait time.Duration) {
	if until := time.Now().Add(wait); until.After(l.pausedUntil) {
		l.pausedUntil = until
	}
}

// numberIn reads a header that holds a whole number, and reports whether there is one.
func numberIn(header http.Header, name string) (int64, bool) {
	n, err := strconv.ParseInt(header.Get(name), 10, 64)
	return n, err == nil
}
