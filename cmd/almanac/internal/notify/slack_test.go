package notify_test

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"almanac/cmd/almanac/internal/cmdtest"
	"almanac/cmd/almanac/internal/notify"
)

// channel is a webhook on loopback.
type channel struct {
	mu       sync.Mutex
	status   int
	messages []string
}

func newChannel(t *testing.T) *channel {
	c := &channel{status: http.StatusOK}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		c.mu.Lock()
		defer c.mu.Unlock()
		var message struct{ Text string }
		if err := json.NewDecoder(req.Body).Decode(&message); err == nil && c.status == http.StatusOK {
			c.messages = append(c.messages, message.Text)
		}
		http.Error(w, req.URL.Path, c.status)
	}))
	t.Cleanup(server.Close)
	t.Setenv(notify.WebhookVariable, server.URL+"/services/"+cmdtest.SecretPart)
	return c
}

func (c *channel) answer(status int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.status = status
}

// hears wants so many messages since the last call, and returns them as one text.
func (c *channel) hears(t *testing.T, count int) string {
	t.Helper()
	c.mu.Lock()
	defer c.mu.Unlock()
	heard := strings.Join(c.messages, "\n\n")
	if len(c.messages) != count {
		t.Errorf("want %d messages, got:\n%s", count, heard)
	}
	c.messages = nil
	return heard
}

func newBreachedRepo(t *testing.T, test string) flakyRepo {
	r := newFlakyRepo(t, cmdtest.Flaky(test, "late"))
	r.later(1, 4, cmdtest.Flaky(test, "late"))
	return r
}

func TestSlackHearsEachBeginningAndEndOnceAndADigestEachWeek(t *testing.T) {
	r := newBreachedRepo(t, "c::a")
	slack := newChannel(t)
	cmdtest.Must(t, notify.Run(t.Context(), r.WS, notify.DryRun))
	cmdtest.Contains(t, r.Stdout(), "Plan: tell Slack that 1 problem began and 0 ended")
	slack.hears(t, 0)

	r.posts(1)
	cmdtest.Contains(t, slack.hears(t, 2),
		"Began (error, test-breach): `c::a`", "the week to 2026-11-16", "5 runs: 0 green, 5 yellow, 0 red.")
	r.nextDay()
	post(t, r.Sandbox)
	slack.hears(t, 0)

	r.later(3, 15, cmdtest.Passed("c::a"))
	post(t, r.Sandbox)
	cmdtest.Contains(t, slack.hears(t, 1), "Ended (test-breach): `c::a`")
	r.later(3, 1, cmdtest.Passed("c::a"))
	post(t, r.Sandbox)
	cmdtest.Contains(t, slack.hears(t, 1), "the week to 2026-11-23", "16 runs: 16 green")
}

func TestWhatSlackRefusedIsSentNextTimeAndTheAddressIsNeverShown(t *testing.T) {
	r := newBreachedRepo(t, "c::a")
	slack := newChannel(t)
	slack.answer(http.StatusInternalServerError)
	err := notify.Run(t.Context(), r.WS, notify.Post)
	cmdtest.Fails(t, err, "could not tell Slack", "answered 500")
	cmdtest.Lacks(t, err.Error()+r.Stdout()+r.Stderr()+r.Read(".almanac/store/manifest.json"), cmdtest.SecretPart)
	cmdtest.Equal(t, "the issues", len(r.hub.Issues), 1)

	slack.answer(http.StatusOK)
	post(t, r.Sandbox)
	slack.hears(t, 2)
}

func TestABadAddressCostsNoIssue(t *testing.T) {
	r := newBreachedRepo(t, "c::a")
	t.Setenv(notify.WebhookVariable, cmdtest.SecretPart)
	err := notify.Run(t.Context(), r.WS, notify.Post)
	cmdtest.Fails(t, err, notify.WebhookVariable+" cannot be used")
	cmdtest.Lacks(t, err.Error(), cmdtest.SecretPart)
	cmdtest.Equal(t, "the issues", len(r.hub.Issues), 1)
}

func TestATestsNameStaysTextInSlack(t *testing.T) {
	r := newBreachedRepo(t, "c::` <!channel> @here <https://a.example|x>")
	slack := newChannel(t)
	post(t, r.Sandbox)
	heard := slack.hears(t, 2)
	cmdtest.Contains(t, heard, "`c::' &lt;!channel&gt;")
	cmdtest.Lacks(t, heard, "<", "@here", "://")
}
