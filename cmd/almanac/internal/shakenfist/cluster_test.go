package shakenfist_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	"almanac/cmd/almanac/internal/cmdtest"
	"almanac/cmd/almanac/internal/fault"
	"almanac/cmd/almanac/internal/shakenfist"
)

const (
	key = "the-key"
	// nodeAddress is in the roster, and must be in no series.
	nodeAddress = "192.0.2.7"
)

// fakeCluster has nodes of 8 vCPUs, of which 7 are in use. Its token expires after every third poll.
type fakeCluster struct {
	nodes int
	// readyAt is the first poll, from 1, at which its nodes are hypervisors, and failsAt is one that fails.
	readyAt int
	failsAt int
	// onPoll, if set, is told the number of each poll.
	onPoll func(int)

	mu    sync.Mutex
	polls int // that have ended
}

func (c *fakeCluster) serve(t *testing.T) *shakenfist.Cluster {
	server := httptest.NewServer(c)
	t.Cleanup(server.Close)
	t.Setenv("SHAKENFIST_API_URL", server.URL+"/")
	t.Setenv("SHAKENFIST_NAMESPACE", "ci")
	t.Setenv("SHAKENFIST_KEY", key)
	return shakenfist.ClusterFromEnv()
}

func (c *fakeCluster) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	c.mu.Lock()
	defer c.mu.Unlock()
	token := fmt.Sprint("token-", c.polls/3)
	switch {
	case r.URL.Path == "/auth":
		logIn(w, r, token)
	case r.Header.Get("Authorization") != "Bearer "+token:
		w.WriteHeader(http.StatusUnauthorized)
	case r.URL.Path == "/admin/resources":
		_, _ = fmt.Fprint(w, c.resources())
	case r.URL.Path == "/nodes":
		c.endPoll(w)
	}
}

func logIn(w http.ResponseWriter, r *http.Request, token string) {
	var credentials map[string]string
	if err := json.UnmarshalRead(r.Body, &credentials); err != nil || credentials["key"] != key {
		w.WriteHeader(http.StatusUnauthorized)
		return
	}
	_, _ = fmt.Fprintf(w, `{"access_token": %q}`, token)
}

// resources is spread over several lines, as a real reply may be.
func (c *fakeCluster) resources() string {
	var nodes []string
	for i := range c.nodes {
		nodes = append(nodes, fmt.Sprintf(`"n%d": {"cpu_limit": 8, "cpu_measured": 7}`, i))
	}
	return `{"total": {"capacity_degraded": false}, "per_node": {` + strings.Join(nodes, ",\n") + "}}"
}

func (c *fakeCluster) endPoll(w http.ResponseWriter) {
	c.polls++
	if c.onPoll != nil {
		c.onPoll(c.polls)
	}
	if c.polls == c.failsAt {
		w.WriteHeader(http.StatusInternalServerError)
		return
	}
	var roster []string
	for i := range c.nodes {
		roster = append(roster, fmt.Sprintf(
			`{"uuid": "n%d", "ip": %q, "is_hypervisor": %t, "is_network_node": %t, "is_database_node": true}`,
			i, nodeAddress, c.polls >= c.readyAt, i == 0))
	}
	_, _ = fmt.Fprintf(w, "[%s]", strings.Join(roster, ","))
}

func TestTopology(t *testing.T) {
	for _, c := range []struct {
		name     string
		cluster  *fakeCluster
		wrongKey bool
		patience time.Duration
		violated bool
		says     []string
	}{
		{
			name:     "it waits through a failure",
			cluster:  &fakeCluster{nodes: 3, failsAt: 2, readyAt: 5},
			patience: time.Minute,
			says:     []string{"Not yet: hypervisors: 0", "500 Internal Server Error", "meets the structural minimum"},
		},
		{name: "one machine", cluster: &fakeCluster{nodes: 1}, says: []string{"One machine holds every role"}},
		{
			name:     "too small",
			cluster:  &fakeCluster{nodes: 2},
			violated: true,
			says:     []string{"::error", "nodes: 2, but the tests need 3", "vCPUs in the ledger: 16"},
		},
		{
			name:     "one that cannot be read is never passed over",
			cluster:  &fakeCluster{nodes: 3},
			wrongKey: true,
			violated: true,
			says:     []string{"cannot be read", "check SHAKENFIST_NAMESPACE and SHAKENFIST_KEY"},
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := cmdtest.NewSandbox(t, nil)
			step := shakenfist.Topology{
				Cluster:  c.cluster.serve(t),
				Minimum:  &s.WS.Config.Headroom.Minimum,
				Step:     s.WS.Step(),
				Patience: c.patience,
			}
			if c.wrongKey {
				step.Cluster.Key = "another"
			}
			err := step.Run(t.Context())
			if c.violated {
				cmdtest.FailsAs(t, err, fault.ErrViolated)
			} else {
				cmdtest.Must(t, err)
			}
			cmdtest.Contains(t, s.Stdout(), c.says...)
		})
	}
}

// probeUntil runs a probe that is stopped in the middle of one poll.
func probeUntil(t *testing.T, s *cmdtest.Sandbox, cluster *fakeCluster, lastPoll int, file string) error {
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	cluster.onPoll = func(poll int) {
		if poll == lastPoll {
			stop()
		}
	}
	probe := shakenfist.Probe{
		Cluster:  cluster.serve(t),
		Console:  s.WS.Console,
		File:     file,
		Limit:    time.Minute,
		Interval: time.Millisecond,
	}
	return probe.Run(ctx)
}

func TestWhatTheProbeWritesGates(t *testing.T) {
	const series = "traces/headroom.jsonl"
	s := cmdtest.NewSandbox(t, nil)
	s.Configure("[headroom]\ngate_min_samples = 3")
	cmdtest.Must(t, probeUntil(t, s, &fakeCluster{nodes: 3, failsAt: 2}, 8, series))
	cmdtest.Contains(t, s.Stderr(), "Wrote 7 lines to "+series+", and lost 0.")
	cmdtest.Equal(t, "the lines", strings.Count(s.Read(series), "\n"), 7)
	cmdtest.Lacks(t, s.Read(series), nodeAddress, key, "token-")

	step := headroomStep(s, series)
	step.RecordFile = "record.json"
	cmdtest.FailsAs(t, step.Run(), fault.ErrViolated, "its p90 is 0.875")
	cmdtest.Contains(t, s.Read("record.json"), `"samples_failed": 1,`, "500 Internal Server Error", `"gates": true`)
}

func TestAProbeThatCanWriteNothingFails(t *testing.T) {
	s := cmdtest.NewSandbox(t, nil)
	s.Write("a-folder/file", "")
	cmdtest.Fails(t, probeUntil(t, s, &fakeCluster{nodes: 1}, 3, "a-folder"), "cannot write to a-folder")
}

func TestAProbeEndsByItself(t *testing.T) {
	s := cmdtest.NewSandbox(t, nil)
	cluster := &fakeCluster{nodes: 1}
	probe := shakenfist.Probe{Cluster: cluster.serve(t), Console: s.WS.Console, File: "series.jsonl"}
	cmdtest.FailsAs(t, probe.Run(t.Context()), fault.ErrUsage, "give --max-seconds")
	probe.Limit = shakenfist.DefaultProbeInterval
	cmdtest.Must(t, probe.Run(t.Context()))
	cmdtest.Contains(t, s.Stderr(), "Wrote 1 line")
}

func TestAProbeWarnsIfEveryPollFailed(t *testing.T) {
	s := cmdtest.NewSandbox(t, nil)
	cmdtest.Must(t, probeUntil(t, s, &fakeCluster{nodes: 1, failsAt: 1}, 2, "failed.jsonl"))
	cmdtest.Contains(t, s.Stdout(), "::warning", "Every poll failed", "500 Internal Server Error")
	cmdtest.Must(t, probeUntil(t, s, &fakeCluster{nodes: 1, failsAt: 1}, 3, "mended.jsonl"))
	cmdtest.Lacks(t, s.Stdout(), "::warning")
}
