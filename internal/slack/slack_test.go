package slack_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"almanac/internal/slack"
)

const secretPath = "/services/madeup"

func send(t *testing.T, address string) error {
	t.Helper()
	hook, err := slack.New(address)
	if err != nil {
		return err
	}
	return hook.Send(t.Context(), "Hello")
}

func TestAMessageWaitsOutARateLimit(t *testing.T) {
	var bodies []string
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		bodies = append(bodies, string(body))
		if len(bodies) == 1 {
			w.Header().Set("Retry-After", "0")
			w.WriteHeader(http.StatusTooManyRequests)
		}
	}))
	defer server.Close()
	if err := send(t, server.URL+secretPath+"\n"); err != nil {
		t.Fatal(err)
	}
	if want := `{"text":"Hello","unfurl_links":false}`; len(bodies) != 2 || bodies[1] != want {
		t.Errorf("got %q, want %s twice", bodies, want)
	}
}

func TestNoErrorHoldsTheAddress(t *testing.T) {
	for name, c := range map[string]struct {
		status   int // 0 hangs up
		body     string
		want     string
		requests int
	}{
		"a known reason":    {status: 410, body: "channel_is_archived", want: "410, channel_is_archived", requests: 1},
		"an echo":           {status: 500, body: "no route to " + secretPath, want: "answered 500", requests: 1},
		"a redirect":        {status: 307, want: "answered 307", requests: 1},
		"an endless limit":  {status: 429, want: "answered 429", requests: 3},
		"a lost connection": {want: "could not be reached", requests: 1},
	} {
		requests := 0
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			requests++
			if c.status == 0 {
				panic(http.ErrAbortHandler)
			}
			w.Header().Set("Location", secretPath)
			w.Header().Set("Retry-After", "0")
			w.WriteHeader(c.status)
			_, _ = io.WriteString(w, c.body)
		}))
		got := fmt.Sprint(send(t, server.URL+secretPath))
		server.Close()
		if !strings.HasSuffix(got, c.want) || strings.Contains(got, "madeup") || requests != c.requests {
			t.Errorf("%s: got %q after %d requests, want %q after %d", name, got, requests, c.want, c.requests)
		}
	}
}

func TestAnAddressThatOthersCouldReadIsRefused(t *testing.T) {
	for _, address := range []string{"http://hooks.example" + secretPath, "https:" + secretPath, "%" + secretPath} {
		if _, err := slack.New(address); err == nil || strings.Contains(err.Error(), "madeup") {
			t.Errorf("%s: got %v, want an error without the address", address, err)
		}
	}
}
