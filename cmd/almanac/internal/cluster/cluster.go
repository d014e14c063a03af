// Package cluster polls a Shaken Fist cluster for the samples of a headroom series.
package cluster

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"almanac/internal/clean"
)

// DefaultInterval is the time between polls.
const DefaultInterval = 15 * time.Second

const maxReply = 32 << 20

// Client reads one cluster.
type Client struct {
	URL, Namespace, Key string
	token               string
}

// FromEnv is the cluster that the SHAKENFIST_ variables name.
func FromEnv() *Client {
	url := cmp.Or(os.Getenv("SHAKENFIST_API_URL"), "http://localhost:13000")
	return &Client{URL: strings.TrimSuffix(url, "/"), Namespace: os.Getenv("SHAKENFIST_NAMESPACE"), Key: os.Getenv("SHAKENFIST_KEY")}
}

// Sample is one line of a series.
type Sample struct {
	At           float64        `json:"sampled_at"`
	Resources    jsontext.Value `json:"resources,omitzero"`
	Nodes        []node         `json:"nodes,omitzero"`
	Error        string         `json:"error,omitzero"`
	WritesFailed int            `json:"writes_failed"`
}

type node struct {
	UUID       string `json:"uuid"`
	FQDN       string `json:"fqdn"`
	Hypervisor *bool  `json:"is_hypervisor"`
	Network    *bool  `json:"is_network_node"`
	Database   *bool  `json:"is_database_node"`
}

// Line is the sample as JSON, with its newline.
func (s Sample) Line() []byte {
	line, _ := json.Marshal(s, jsontext.AllowInvalidUTF8(true)) // Resources was checked as it was read
	return append(line, '\n')
}

// Poll takes one sample. A failure gives a sample with an Error.
func (c *Client) Poll(ctx context.Context) Sample {
	ctx, cancel := context.WithTimeout(ctx, 30*time.Second)
	defer cancel()
	s := Sample{At: float64(time.Now().UnixMicro()) / 1e6, Nodes: []node{}}
	err := c.get(ctx, "/admin/resources", &s.Resources)
	if err == nil {
		err = c.get(ctx, "/nodes", &s.Nodes)
	}
	if err != nil {
		return Sample{At: s.At, Error: clean.Message(err.Error())}
	}
	return s
}

var errUnauthorized = errors.New("401 Unauthorized; check SHAKENFIST_NAMESPACE and SHAKENFIST_KEY")

// get logs in when it has to, as a token can expire during a long job.
func (c *Client) get(ctx context.Context, path string, into any) error {
	if c.token != "" {
		if err := c.call(ctx, http.MethodGet, path, nil, into); !errors.Is(err, errUnauthorized) {
			return err
		}
	}
	var reply struct {
		Token string `json:"access_token"`
	}
	credentials, _ := json.Marshal(map[string]string{"namespace": c.Namespace, "key": c.Key}, jsontext.AllowInvalidUTF8(true))
	c.token = ""
	if err := c.call(ctx, http.MethodPost, "/auth", credentials, &reply); err != nil {
		return err
	}
	c.token = reply.Token
	return c.call(ctx, http.MethodGet, path, nil, into)
}

func (c *Client) call(ctx context.Context, method, path string, body []byte, into any) error {
	req, err := http.NewRequestWithContext(ctx, method, c.URL+path, bytes.NewReader(body))
	if err != nil {
		return err
	}
	if req.Header.Set("Content-Type", "application/json"); c.token != "" {
		req.Header.Set("Authorization", "Bearer "+c.token)
	}
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		return err
	}
	defer func() { _ = resp.Body.Close() }()
	switch resp.StatusCode {
	case http.StatusOK:
		err = json.UnmarshalRead(io.LimitReader(resp.Body, maxReply), into)
	case http.StatusUnauthorized:
		err = errUnauthorized
	default:
		err = errors.New(resp.Status)
	}
	if err != nil {
		return fmt.Errorf("%s %s: %w", method, path, err)
	}
	return nil
}

// Sleep waits, unless ctx ends first.
func Sleep(ctx context.Context, d time.Duration) {
	select {
	case <-time.After(d):
	case <-ctx.Done():
	}
}

// Probe appends a sample to a file at fixed intervals, until the time is up or ctx ends.
// A poll that overruns starts the schedule again, with no catching up. It returns the lines written and lost.
func (c *Client) Probe(ctx context.Context, path string, limit, interval time.Duration) (written, lost int) {
	if interval <= 0 {
		interval = DefaultInterval
	}
	next := time.Now()
	for end := next.Add(limit); next.Before(end) && ctx.Err() == nil; {
		Sleep(ctx, time.Until(next))
		sample := c.Poll(ctx)
		if ctx.Err() != nil { // being stopped is no fault of the cluster's
			break
		}
		if sample.WritesFailed = lost; appendSynced(path, sample.Line()) == nil {
			written++
		} else {
			lost++
		}
		if next = next.Add(interval); next.Before(time.Now()) {
			next = time.Now()
		}
	}
	return written, lost
}

func appendSynced(path string, line []byte) error {
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o644)
	if err != nil {
		return err
	}
	_, err = f.Write(line)
	return errors.Join(err, f.Sync(), f.Close())
}
