// Package shakenfist holds the commands that only make sense for CI that runs on Shaken Fist clusters:
// `ci probe`, `ci topology`, `ci headroom` and `import`. No other package of the commands depends on it.
package shakenfist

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

const (
	pollTimeout = 30 * time.Second
	maxReply    = 32 << 20
)

var errUnauthorized = errors.New("401 Unauthorized; check SHAKENFIST_NAMESPACE and SHAKENFIST_KEY")

// Cluster is a client of one cluster's API.
type Cluster struct {
	URL       string
	Namespace string
	Key       string

	token string // "" until it has logged in
}

// ClusterFromEnv is the cluster that the SHAKENFIST_ variables name.
func ClusterFromEnv() *Cluster {
	url := cmp.Or(os.Getenv("SHAKENFIST_API_URL"), "http://localhost:13000")
	return &Cluster{
		URL:       strings.TrimSuffix(url, "/"),
		Namespace: os.Getenv("SHAKENFIST_NAMESPACE"),
		Key:       os.Getenv("SHAKENFIST_KEY"),
	}
}

// sample is one line of a headroom series. It has either Resources and Nodes, or an Error.
type sample struct {
	// At is in Unix seconds.
	At        float64        `json:"sampled_at"`
	Resources jsontext.Value `json:"resources,omitzero"`
	Nodes     []node         `json:"nodes,omitzero"`
	Error     string         `json:"error,omitzero"`
	// WritesFailed counts the earlier samples that could not be written.
	WritesFailed int `json:"writes_failed"`
}

// node is all that is kept of a node. The API says more, such as its address.
type node struct {
	UUID       string `json:"uuid"`
	FQDN       string `json:"fqdn"`
	Hypervisor *bool  `json:"is_hypervisor"`
	Network    *bool  `json:"is_network_node"`
	Database   *bool  `json:"is_database_node"`
}

// line is the sample as JSON, with its newline.
func (s sample) line() []byte {
	line, _ := json.Marshal(s, jsontext.AllowInvalidUTF8(true)) // Resources was checked as it was read
	return append(line, '\n')
}

// poll takes one sample.
func (c *Cluster) poll(ctx context.Context) sample {
	ctx, cancel := context.WithTimeout(ctx, pollTimeout)
	defer cancel()
	s := sample{At: float64(time.Now().UnixMicro()) / 1e6, Nodes: []node{}}
	if err := c.read(ctx, &s); err != nil {
		return sample{At: s.At, Error: clean.Message(err.Error())}
	}
	return s
}

func (c *Cluster) read(ctx context.Context, into *sample) error {
	if err := c.get(ctx, "/admin/resources", &into.Resources); err != nil {
		return err
	}
	return c.get(ctx, "/nodes", &into.Nodes)
}

// get logs in whenever it has to, as a token can expire during a long job.
func (c *Cluster) get(ctx context.Context, path string, reply any) error {
	if c.token != "" {
		err := c.call(ctx, http.MethodGet, path, nil, reply)
		if !errors.Is(err, errUnauthorized) {
			return err
		}
	}
	if err := c.logIn(ctx); err != nil {
		return err
	}
	return c.call(ctx, http.MethodGet, path, nil, reply)
}

func (c *Cluster) logIn(ctx context.Context) error {
	type credentials struct {
		Namespace string `json:"namespace"`
		Key       string `json:"key"`
	}
	body, err := json.Marshal(credentials{Namespace: c.Namespace, Key: c.Key}, jsontext.AllowInvalidUTF8(true))
	if err != nil {
		return err
	}
	var reply struct {
		Token string `json:"access_token"`
	}
	c.token = ""
	if err := c.call(ctx, http.MethodPost, "/auth", body, &reply); err != nil {
		return err
	}
	c.token = reply.Token
	return nil
}

func (c *Cluster) call(ctx context.Context, method, path string, body []byte, reply any) error {
	req, err := http.NewRequestWithContext(ctx, method, c.URL+path, bytes.NewReader(body))
	if err != nil {
		return err
	}
	req.Header.Set("Content-Type", "application/json")
	if c.token != "" {
		req.Header.Set("Authorization", "Bearer "+c.token)
	}
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		return err
	}
	defer func() { _ = resp.Body.Close() }()
	if err := decode(resp, reply); err != nil {
		return fmt.Errorf("%s %s: %w", method, path, err)
	}
	return nil
}

func decode(resp *http.Response, reply any) error {
	switch resp.StatusCode {
	case http.StatusOK:
		return json.UnmarshalRead(io.LimitReader(resp.Body, maxReply), reply)
	case http.StatusUnauthorized:
		return errUnauthorized
	default:
		return errors.New(resp.Status)
	}
}
