package gh

import (
	"io"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

type answer func(*http.Request) *http.Response

func (a answer) RoundTrip(r *http.Request) (*http.Response, error) { return a(r), nil }

func reply(status int, body string) *http.Response {
	return &http.Response{StatusCode: status, Header: http.Header{}, Body: io.NopCloser(strings.NewReader(body))}
}

// elapsed sends n requests through a transport that reaches no network, on a clock that only seems to run.
func elapsed(t *testing.T, paced bool, method string, n int, next answer) (took time.Duration, status int) {
	synctest.Test(t, func(t *testing.T) {
		transport, start := newTransport(next, Budget{}, paced), time.Now()
		for range n {
			req, _ := http.NewRequestWithContext(t.Context(), method, "http://127.0.0.1/", nil)
			resp, err := transport.RoundTrip(req)
			if err != nil {
				t.Fatal(err)
			}
			status = resp.StatusCode
		}
		took = time.Since(start)
	})
	return took, status
}

func TestOnlyGitHubsOwnHostsArePaced(t *testing.T) {
	ok := answer(func(*http.Request) *http.Response { return reply(http.StatusOK, "{}") })
	if took, _ := elapsed(t, true, http.MethodGet, 900, ok); took < time.Minute {
		t.Errorf("900 reads took %s", took)
	}
	if took, _ := elapsed(t, true, http.MethodPost, 11, ok); took < 10*time.Second {
		t.Errorf("11 writes took %s", took)
	}
	if took, _ := elapsed(t, false, http.MethodGet, 900, ok); took != 0 {
		t.Errorf("another host was slowed by %s", took)
	}
	for host, want := range map[string]bool{"api.github.com": true, "api.acme.ghe.com": true, "github.acme.example": false, "127.0.0.1": false} {
		if isGitHubs(host) != want {
			t.Errorf("%s: want %t", host, want)
		}
	}
}

func TestRefusals(t *testing.T) {
	for name, c := range map[string]struct {
		method, body     string
		status, failures int
		wantTook         time.Duration
		wantStatus       int
	}{
		"a limit with no wait named": {http.MethodGet, "You have exceeded a secondary rate limit", http.StatusForbidden, 2, 3 * time.Minute, http.StatusOK},
		"a missing permission":       {http.MethodGet, "Resource not accessible by integration", http.StatusForbidden, 1, 0, http.StatusForbidden},
		"a write that may have been": {http.MethodPost, "", http.StatusBadGateway, 1, 0, http.StatusBadGateway},
	} {
		took, status := elapsed(t, false, c.method, 1, func(*http.Request) *http.Response {
			if c.failures--; c.failures >= 0 {
				return reply(c.status, c.body)
			}
			return reply(http.StatusOK, "{}")
		})
		if took != c.wantTook || status != c.wantStatus {
			t.Errorf("%s: got %d after %s", name, status, took)
		}
	}
}
