package gh

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"strconv"
	"sync"
	"time"

	"golang.org/x/time/rate"
)

// ErrBudget means that going on would pass the limit of requests or time, or eat into the reserve.
var ErrBudget = errors.New("stopped at the budget")

// BudgetError is an ErrBudget that says which budget was met.
type BudgetError struct {
	Detail string // it follows the text of ErrBudget, and starts with its own separator
}

func (e *BudgetError) Error() string { return ErrBudget.Error() + e.Detail }

func (e *BudgetError) Unwrap() error { return ErrBudget }

const (
	maxTries       = 7
	maxLimitWaits  = 12
	requestTimeout = time.Minute
	maxBody        = 64 << 20
	// usualWait is the longest that a limit is waited out when no time budget says otherwise.
	usualWait = 5 * time.Minute

	// GitHub allows 900 points and 90 s of server time a minute, and asks for a second between writes.
	pacedRequests = 14 // a second, with a burst of 50: under 900 in any minute
	pacedMillis   = 1300
	pacedInFlight = 8
	freeInFlight  = 48
)

// transport retries, paces and counts API requests. One limit reply pauses every caller.
type transport struct {
	next     http.RoundTripper
	budget   Budget
	inFlight chan struct{}
	// These are nil unless the host is GitHub's own.
	requests, serverTime, writes *rate.Limiter
	backoff                      time.Duration

	mu          sync.Mutex
	sent        int
	pausedUntil time.Time
	strikes     int // secondary limits in a row that named no wait
	quota       quota
}

// quota is the primary limit as last reported, less the requests sent since.
type quota struct {
	limit, remaining int
	resetHeader      int64
	reset            time.Time // on our clock
}

func newTransport(next http.RoundTripper, budget Budget, paced bool) *transport {
	t := &transport{next: next, budget: budget, inFlight: make(chan struct{}, freeInFlight), backoff: 50 * time.Millisecond}
	if paced {
		t.inFlight, t.backoff = make(chan struct{}, pacedInFlight), 500*time.Millisecond
		t.requests, t.writes = rate.NewLimiter(pacedRequests, 50), rate.NewLimiter(1, 1)
		t.serverTime = rate.NewLimiter(pacedMillis, 10_000)
	}
	return t
}

func (t *transport) RoundTrip(req *http.Request) (*http.Response, error) {
	ctx := req.Context()
	for tries, waits := 0, 0; ; {
		resp, err := t.send(req)
		switch {
		case ctx.Err() != nil:
			return nil, context.Cause(ctx)
		case errors.Is(err, ErrBudget):
			return nil, err
		case errors.Is(err, errLimited): // nothing was done, so even a write can go again
			if waits++; waits == maxLimitWaits {
				return nil, &BudgetError{Detail: ": GitHub keeps answering with a rate limit"}
			}
		case err == nil && resp.StatusCode < 500:
			return resp, nil
		default:
			// A POST that failed may have taken effect.
			if tries++; tries == maxTries || req.Method == http.MethodPost {
				return resp, err
			}
			if err := sleep(ctx, t.delay(tries)); err != nil {
				return nil, err
			}
		}
	}
}

func (t *transport) delay(tries int) time.Duration {
	longest := t.backoff << (tries - 1)
	return longest/2 + rand.N(longest/2)
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

var errLimited = errors.New("rate limited")

// send makes one try. It reads the whole body, so that a cut one can be retried.
func (t *transport) send(req *http.Request) (*http.Response, error) {
	select {
	case t.inFlight <- struct{}{}:
		defer func() { <-t.inFlight }()
	case <-req.Context().Done():
		return nil, context.Cause(req.Context())
	}
	if err := t.admit(req); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(req.Context(), requestTimeout)
	defer cancel()
	try := req.Clone(ctx)
	if req.GetBody != nil {
		try.Body, _ = req.GetBody() // it is in memory
	}
	start := time.Now()
	resp, err := t.next.RoundTrip(try)
	if err != nil {
		return nil, err
	}
	if t.serverTime != nil {
		t.serverTime.ReserveN(time.Now(), min(int(time.Since(start).Milliseconds()), t.serverTime.Burst()))
	}
	body, err := readAll(resp, maxBody)
	if t.observe(resp, body) {
		return nil, errLimited
	}
	if err != nil {
		return nil, err
	}
	resp.Body, resp.Request = io.NopCloser(bytes.NewReader(body)), req
	return resp, nil
}

func readAll(resp *http.Response, limit int64) ([]byte, error) {
	defer func() { _ = resp.Body.Close() }()
	if resp.ContentLength > limit {
		return nil, ErrTooLarge
	}
	body := bytes.NewBuffer(make([]byte, 0, max(resp.ContentLength, 0)+bytes.MinRead))
	n, err := body.ReadFrom(io.LimitReader(resp.Body, limit+1))
	if n > limit {
		return nil, ErrTooLarge
	}
	return body.Bytes(), err
}

// admit returns when the request may be sent, and counts it.
func (t *transport) admit(req *http.Request) error {
	ctx := req.Context()
	if t.requests != nil {
		wait := max(t.requests.Reserve().Delay(), t.serverTime.Reserve().Delay())
		if req.Method != http.MethodGet {
			wait = max(wait, t.writes.Reserve().Delay())
		}
		if err := sleep(ctx, wait); err != nil {
			return err
		}
	}
	for {
		wait, err := t.take()
		if wait <= 0 || err != nil {
			return err
		}
		if err := sleep(ctx, wait); err != nil {
			return err
		}
	}
}

func (t *transport) take() (wait time.Duration, err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.budget.MaxRequests > 0 && t.sent >= t.budget.MaxRequests {
		return 0, &BudgetError{Detail: fmt.Sprintf(" of %d requests", t.budget.MaxRequests)}
	}
	until, why := t.pausedUntil, "GitHub's rate limit lasts"
	if q := &t.quota; q.limit > 0 && q.remaining <= int(t.budget.Reserve*float64(q.limit)) && q.reset.After(until) {
		until, why = q.reset, fmt.Sprintf("the last %d requests of the rate limit are left for CI", max(q.remaining, 0))
	}
	if wait = time.Until(until); wait <= 0 {
		t.sent++
		t.quota.remaining--
		return 0, nil
	}
	if deadline := t.budget.Deadline; deadline.IsZero() && wait > usualWait || !deadline.IsZero() && until.After(deadline) {
		return 0, &BudgetError{Detail: fmt.Sprintf(": %s until %s", why, until.UTC().Format(time.RFC3339))}
	}
	return wait, nil
}

// observe takes in a reply's limits, and reports whether it is a refusal by one.
func (t *transport) observe(resp *http.Response, body []byte) (limited bool) {
	header := func(name string) (int64, bool) {
		n, err := strconv.ParseInt(resp.Header.Get(name), 10, 64)
		return n, err == nil
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	now := time.Now()
	remaining, hasQuota := header("X-RateLimit-Remaining")
	if reset, _ := header("X-RateLimit-Reset"); hasQuota && reset > t.quota.resetHeader {
		limit, _ := header("X-RateLimit-Limit")
		theirNow, err := http.ParseTime(resp.Header.Get("Date"))
		if err != nil {
			theirNow = now
		}
		// The other requests in flight are not in this count yet.
		t.quota = quota{int(limit), int(remaining) - (len(t.inFlight) - 1), reset, now.Add(time.Unix(reset, 0).Sub(theirNow))}
	} else if hasQuota && reset == t.quota.resetHeader {
		t.quota.remaining = min(t.quota.remaining, int(remaining))
	}
	if resp.StatusCode != http.StatusForbidden && resp.StatusCode != http.StatusTooManyRequests {
		t.strikes = 0
		return false
	}
	var wait time.Duration
	if seconds, named := header("Retry-After"); named {
		wait = time.Duration(seconds) * time.Second
	} else if hasQuota && remaining == 0 {
		wait = max(t.quota.reset.Sub(now), time.Second)
	} else if resp.StatusCode == http.StatusTooManyRequests || bytes.Contains(bytes.ToLower(body), []byte("rate limit")) {
		if t.pausedUntil.After(now) { // sent before the pause began
			return true
		}
		wait = time.Minute << t.strikes
		t.strikes++
	} else {
		return false // a matter of permissions
	}
	if until := now.Add(wait); until.After(t.pausedUntil) {
		t.pausedUntil = until
	}
	return true
}
