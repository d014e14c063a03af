package gh

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"time"
)

const (
	maxTries       = 7  // of a request that fails
	maxLimitWaits  = 12 // for a request that a rate limit refuses
	requestTimeout = time.Minute
	maxBody        = 64 << 20
)

var errRateLimited = errors.New("rate limited")

// transport sends API requests within the pace and the limits, and tries again those that fail.
type transport struct {
	next     http.RoundTripper
	pace     *pace
	limits   *limits
	inFlight chan struct{} // it holds one value for each request under way
	share    *allowance    // nil unless the client has only a part of the budget
}

func newTransport(next http.RoundTripper, budget Budget, pace *pace) *transport {
	return &transport{
		next:     next,
		pace:     pace,
		limits:   &limits{budget: budget},
		inFlight: make(chan struct{}, pace.maxInFlight),
	}
}

// RoundTrip tries a request until GitHub answers it with anything but a rate limit or a fault of its own.
func (t *transport) RoundTrip(req *http.Request) (*http.Response, error) {
	ctx := req.Context()
	var failures, limitWaits int
	for {
		resp, err := t.try(req)
		switch {
		case ctx.Err() != nil:
			return nil, context.Cause(ctx)
		case errors.Is(err, ErrBudget), errors.Is(err, ErrNoAppToken):
			return nil, err
		case errors.Is(err, errRateLimited): // GitHub did nothing, so even a write can go again
			limitWaits++
			if limitWaits == maxLimitWaits {
				return nil, &BudgetError{Detail: ": GitHub keeps answering with a rate limit"}
			}
		case err == nil && resp.StatusCode < http.StatusInternalServerError:
			return resp, nil
		case req.Method == http.MethodPost: // it may have taken effect
			return resp, err
		default:
			failures++
			if failures == maxTries {
				return resp, err
			}
			if err := t.backOff(ctx, failures); err != nil {
				return nil, err
			}
		}
	}
}

// backOff waits before another try: about twice as long after each failure, and at random so that callers spread out.
func (t *transport) backOff(ctx context.Context, failures int) error {
	longest := t.pace.firstBackoff << (failures - 1)
	return sleep(ctx, longest/2+rand.N(longest/2))
}

// try sends a request once, when its turn has come.
func (t *transport) try(req *http.Request) (*http.Response, error) {
	ctx := req.Context()
	select {
	case t.inFlight <- struct{}{}:
		defer func() { <-t.inFlight }()
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
	if t.share != nil {
		if err := t.share.take(); err != nil {
			return nil, err
		}
	}
	err := t.pace.wait(ctx, req.Method)
	if err == nil {
		err = t.limits.admit(ctx)
	}
	if err == nil {
		return t.send(req)
	}
	if t.share != nil {
		t.share.giveBack()
	}
	return nil, err
}

// send reads the whole body of the reply, so that one which is cut short counts as a failure.
func (t *transport) send(req *http.Request) (*http.Response, error) {
	ctx, cancel := context.WithTimeout(req.Context(), requestTimeout)
	defer cancel()
	sent := req.Clone(ctx)
	if req.GetBody != nil {
		sent.Body, _ = req.GetBody() // it is in memory, so this cannot fail
	}
	start := time.Now()
	resp, err := t.next.RoundTrip(sent)
	if err != nil {
		return nil, err
	}
	t.pace.spend(time.Since(start))

	body, err := readBody(resp, maxBody)
	othersInFlight := len(t.inFlight) - 1
	t.limits.noteQuota(resp.Header, othersInFlight)
	if t.limits.pauseIfLimited(resp, body) {
		return nil, errRateLimited
	}
	if err != nil {
		return nil, err
	}
	if isAnswer(resp.StatusCode) && IsWebPage(body) {
		return nil, fmt.Errorf("%w (%s)", ErrWebPage, resp.Status)
	}
	resp.Body = io.NopCloser(bytes.NewReader(body))
	resp.Request = req
	return resp, nil
}

// isAnswer reports whether a status is one that GitHub's API always sends with JSON. Its redirects and its own faults
// can be web pages.
func isAnswer(status int) bool {
	isRedirect := status >= http.StatusMultipleChoices && status < http.StatusBadRequest
	return !isRedirect && status < http.StatusInternalServerError
}

// readBody reads and closes a reply's body. If that has more than limit bytes, the error is ErrTooLarge.
func readBody(resp *http.Response, limit int64) ([]byte, error) {
	defer func() { _ = resp.Body.Close() }()
	if resp.ContentLength > limit {
		return nil, ErrTooLarge
	}
	// With MinRead to spare, the buffer does not grow just to find the end.
	body := bytes.NewBuffer(make([]byte, 0, max(resp.ContentLength, 0)+bytes.MinRead))
	n, err := body.ReadFrom(io.LimitReader(resp.Body, limit+1))
	if n > limit {
		return nil, ErrTooLarge
	}
	return body.Bytes(), err
}

func sleep(ctx context.Context, d time.Duration) error {
	if d <= 0 {
		return context.Cause(ctx)
	}
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}
