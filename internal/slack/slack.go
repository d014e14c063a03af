// Package slack posts to an incoming webhook. The webhook's address is its credential, so no error of this package
// holds any of it, or any text from the network that could repeat it.
package slack

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

const (
	requestTimeout = 20 * time.Second
	maxTries       = 3 // of a message that the rate limit refuses
	longestWait    = time.Minute
)

// knownReasons is the replies of Slack's that an error may quote.
var knownReasons = []string{
	"action_prohibited", "channel_is_archived", "channel_not_found", "invalid_payload", "invalid_token",
	"no_active_hooks", "no_service", "no_team", "no_text", "rollup_error", "team_disabled",
}

// Webhook posts to one channel.
type Webhook struct {
	address string
	client  *http.Client
}

// New accepts an https address, or an http one on this machine.
func New(address string) (*Webhook, error) {
	address = strings.TrimSpace(address)
	parsed, err := url.Parse(address)
	if err != nil || !isPrivateLine(parsed) {
		return nil, errors.New("it is not an https address")
	}
	stay := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return &Webhook{address: address, client: &http.Client{Timeout: requestTimeout, CheckRedirect: stay}}, nil
}

func isPrivateLine(address *url.URL) bool {
	host := address.Hostname()
	if address.Scheme == "https" {
		return host != ""
	}
	return address.Scheme == "http" && (host == "localhost" || net.ParseIP(host).IsLoopback())
}

type message struct {
	Text        string `json:"text"`
	UnfurlLinks bool   `json:"unfurl_links"`
}

// Send posts text in Slack's markup. It tries again only after a rate limit, as any other try may have been posted.
func (w *Webhook) Send(ctx context.Context, text string) error {
	payload, err := json.Marshal(message{Text: text}, jsontext.AllowInvalidUTF8(true))
	if err != nil {
		return err
	}
	for try := 1; ; try++ {
		answer, err := w.post(ctx, payload)
		if err != nil {
			return err
		}
		if answer.status == http.StatusOK {
			return nil
		}
		if answer.status != http.StatusTooManyRequests || try == maxTries || answer.retryAfter > longestWait {
			return answer.asError()
		}
		select {
		case <-time.After(answer.retryAfter):
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

type reply struct {
	status     int
	body       string
	retryAfter time.Duration
}

func (r reply) asError() error {
	if slices.Contains(knownReasons, r.body) {
		return fmt.Errorf("the webhook answered %d, %s", r.status, r.body)
	}
	return fmt.Errorf("the webhook answered %d", r.status)
}

func (w *Webhook) post(ctx context.Context, payload []byte) (reply, error) {
	const longestReason = 100
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, w.address, bytes.NewReader(payload))
	if err != nil {
		return reply{}, errors.New("the webhook's address is not valid")
	}
	req.Header.Set("Content-Type", "application/json")
	resp, err := w.client.Do(req)
	if failure, ok := errors.AsType[*url.Error](err); ok && failure.Timeout() {
		return reply{}, errors.New("the webhook did not answer in time")
	}
	if err != nil {
		return reply{}, errors.New("the webhook could not be reached")
	}
	defer func() { _ = resp.Body.Close() }()
	body, _ := io.ReadAll(io.LimitReader(resp.Body, longestReason)) // the status says enough without it
	seconds, err := strconv.ParseInt(resp.Header.Get("Retry-After"), 10, 32)
	if err != nil {
		seconds = 1
	}
	wait := time.Duration(seconds) * time.Second
	return reply{status: resp.StatusCode, body: strings.TrimSpace(string(body)), retryAfter: wait}, nil
}
