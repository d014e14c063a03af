package gh

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

// These tests reach no network, and run on a clock that only seems to pass.

// answer is a network that replies at once.
type answer func() (*http.Response, error)

func (a answer) RoundTrip(*http.Request) (*http.Response, error) { return a() }

// canned is a reply for a test to give.
type canned struct {
	status int
	header map[string]string
	body   string
}

func (c canned) response() (*http.Response, error) {
	resp := &http.Response{StatusCode: c.status, Header: http.Header{}, Body: io.NopCloser(strings.NewReader(c.body))}
	for name, value := range c.header {
		resp.Header.Set(name, value)
	}
	return resp, nil
}

var fine = canned{status: http.StatusOK, body: "{}"}

// roundTrip sends one request, and returns the status of its reply, or 0.
func roundTrip(ctx context.Context, through *transport, method string) (int, error) {
	req, err := http.NewRequestWithContext(ctx, method, "http://127.0.0.1/", nil)
	if err != nil {
		return 0, err
	}
	resp, err := through.RoundTrip(req)
	if err != nil {
		return 0, err
	}
	return resp.StatusCode, nil
}

func TestPacing(t *testing.T) {
	for name, c := range map[string]struct {
		host      string
		method    string
		requests  int
		wantLeast time.Duration
		wantMost  time.Duration
	}{
		"900 reads take over a minute": {
			host: "api.github.com", method: http.MethodGet, requests: 900,
			wantLeast: time.Minute, wantMost: 65 * time.Second,
		},
		"writes are a second apart": {
			host: "api.acme.ghe.com", method: http.MethodPost, requests: 11,
			wantLeast: 10 * time.Second, wantMost: 10 * time.Second,
		},
		"an Enterprise Server is not paced": {
			host: "github.acme.example", method: http.MethodPost, requests: 900,
		},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				through := newTransport(answer(fine.response), Budget{}, paceFor(c.host))
				start := time.Now()
				for range c.requests {
					if _, err := roundTrip(t.Context(), through, c.method); err != nil {
						t.Fatal(err)
					}
				}
				if took := time.Since(start); took < c.wantLeast || took > c.wantMost {
					t.Errorf("took %s, want %s to %s", took, c.wantLeast, c.wantMost)
				}
			})
		})
	}
}

func TestSlowRepliesSlowThePace(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		pace := paceFor("api.github.com")
		for range 10 {
			pace.spend(10 * time.Second)
		}
		start := time.Now()
		if err := pace.wait(t.Context(), http.MethodGet); err != nil {
			t.Fatal(err)
		}
		if took := time.Since(start); took < time.Minute {
			t.Errorf("waited %s after 100 seconds of the server's time, want over a minute", took)
		}
	})
}

func TestRefusalsAndFaults(t *testing.T) {
	const always = 1000
	secondaryLimit := canned{status: http.StatusForbidden, body: "You have exceeded a secondary rate limit"}
	retryAfter := func(seconds string) canned {
		return canned{status: http.StatusTooManyRequests, header: map[string]string{"Retry-After": seconds}}
	}
	for name, c := range map[string]struct {
		method   string // "" stands for GET
		deadline time.Duration
		refusal  canned
		times    int

		wantStatus int
		wantErr    error
		wantSent   int
		wantWaited time.Duration // in whole minutes, which leaves out the short waits after faults
	}{
		"a limit with no wait named is waited out for longer each time": {
			refusal: secondaryLimit, times: 2,
			wantStatus: http.StatusOK, wantSent: 3, wantWaited: 3 * time.Minute,
		},
		"a write goes again after a limit": {
			method: http.MethodPost, refusal: retryAfter("120"), times: 1,
			wantStatus: http.StatusOK, wantSent: 2, wantWaited: 2 * time.Minute,
		},
		"a long limit is a budget": {
			refusal: retryAfter("600"), times: 1,
			wantErr: ErrBudget, wantSent: 1,
		},
		"a long limit is waited out before a later deadline": {
			deadline: time.Hour, refusal: retryAfter("600"), times: 1,
			wantStatus: http.StatusOK, wantSent: 2, wantWaited: 10 * time.Minute,
		},
		"a short limit is a budget past the deadline": {
			deadline: time.Minute, refusal: retryAfter("120"), times: 1,
			wantErr: ErrBudget, wantSent: 1,
		},
		"limits without end are a budget": {
			refusal: retryAfter("1"), times: always,
			wantErr: ErrBudget, wantSent: maxLimitWaits,
		},
		"a missing permission is no limit": {
			refusal: canned{status: http.StatusForbidden, body: "Resource not accessible by integration"}, times: 1,
			wantStatus: http.StatusForbidden, wantSent: 1,
		},
		"a read that fails goes again": {
			refusal: canned{status: http.StatusBadGateway}, times: 3,
			wantStatus: http.StatusOK, wantSent: 4,
		},
		"a read that keeps failing is given up": {
			refusal: canned{status: http.StatusBadGateway}, times: always,
			wantStatus: http.StatusBadGateway, wantSent: maxTries,
		},
		"a write that fails may have taken effect": {
			method: http.MethodPost, refusal: canned{status: http.StatusBadGateway}, times: 1,
			wantStatus: http.StatusBadGateway, wantSent: 1,
		},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				sent := 0
				network := answer(func() (*http.Response, error) {
					sent++
					if sent <= c.times {
						return c.refusal.response()
					}
					return fine.response()
				})
				start := time.Now()
				var budget Budget
				if c.deadline > 0 {
					budget.Deadline = start.Add(c.deadline)
				}

				status, err := roundTrip(t.Context(), newTransport(network, budget, paceFor("127.0.0.1")), c.method)

				if status != c.wantStatus || !errors.Is(err, c.wantErr) {
					t.Errorf("got %d and %v, want %d and %v", status, err, c.wantStatus, c.wantErr)
				}
				if waited := time.Since(start).Truncate(time.Minute); sent != c.wantSent || waited != c.wantWaited {
					t.Errorf("sent %d in %s, want %d in %s", sent, waited, c.wantSent, c.wantWaited)
				}
			})
		})
	}
}

func TestThePrimaryLimit(t *testing.T) {
	const limit = 10
	for name, c := range map[string]struct {
		budget    Budget
		used      int // before the first request
		resetIn   time.Duration
		clockSkew time.Duration // how far GitHub's clock is ahead

		wantServed int // of twelve
		wantTook   time.Duration
		wantErr    string
	}{
		"the reserve is left": {
			budget: Budget{Reserve: 0.2}, resetIn: time.Hour,
			wantServed: 8,
			wantErr: "stopped at the budget: the last 2 requests of the rate limit " +
				"are left for CI until 2000-01-01T01:00:00Z",
		},
		"a near reset is waited for, on our clock": {
			resetIn: time.Minute, clockSkew: 3 * time.Hour,
			wantServed: 12, wantTook: time.Minute,
		},
		"a limit that others used up is waited out": {
			used: limit, resetIn: time.Minute,
			wantServed: 12, wantTook: 2 * time.Minute,
		},
		"the budget of requests comes first": {
			budget: Budget{MaxRequests: 3}, resetIn: time.Hour,
			wantServed: 3, wantErr: "stopped at the budget of 3 requests",
		},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				start := time.Now()
				reset := start.Add(c.resetIn)
				used := c.used
				network := answer(func() (*http.Response, error) {
					if !time.Now().Before(reset) {
						reset = reset.Add(c.resetIn)
						used = 0
					}
					reply := canned{status: http.StatusForbidden}
					if used < limit {
						reply = fine
						used++
					}
					reply.header = map[string]string{
						"Date":                  time.Now().Add(c.clockSkew).UTC().Format(http.TimeFormat),
						"X-RateLimit-Limit":     fmt.Sprint(limit),
						"X-RateLimit-Remaining": fmt.Sprint(limit - used),
						"X-RateLimit-Reset":     fmt.Sprint(reset.Add(c.clockSkew).Unix()),
					}
					return reply.response()
				})
				through := newTransport(network, c.budget, paceFor("127.0.0.1"))

				served, gotErr := 0, ""
				for range 12 {
					if status, err := roundTrip(t.Context(), through, http.MethodGet); err != nil {
						gotErr = err.Error()
					} else if status == http.StatusOK {
						served++
					}
				}

				if took := time.Since(start); served != c.wantServed || took != c.wantTook {
					t.Errorf("served %d in %s, want %d in %s", served, took, c.wantServed, c.wantTook)
				}
				if gotErr != c.wantErr {
					t.Errorf("got the error %q, want %q", gotErr, c.wantErr)
				}
			})
		})
	}
}

func TestACancelledRequestStopsWaiting(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		limited := canned{status: http.StatusTooManyRequests}
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		start := time.Now()

		_, err := roundTrip(ctx, newTransport(answer(limited.response), Budget{}, paceFor("127.0.0.1")), http.MethodGet)

		if took := time.Since(start); !errors.Is(err, context.DeadlineExceeded) || took != time.Second {
			t.Errorf("got %v after %s, want the context's error after a second", err, took)
		}
	})
}
