package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"almanac/cmd/almanac/internal/demo/fakehub"
)

// inWorkflow makes the machine a runner of one event. It returns a function that takes the step's outputs.
func (m *machine) inWorkflow(event, payload string, more ...string) (outputs func() string) {
	m.write("event.json", payload)
	m.env = append(append(m.env, "GITHUB_EVENT_NAME="+event, "GITHUB_EVENT_PATH=event.json", "GITHUB_OUTPUT=outputs", "GITHUB_RUN_ATTEMPT=1",
		"GITHUB_WORKFLOW_REF=acme/widgets/.github/workflows/ci.yml@refs/pull/1/merge"), more...)
	return func() string {
		defer m.write("outputs", "")
		return m.read("outputs")
	}
}

func pullEvent(action, base string, changedFiles int) string {
	repo := `"repo":{"full_name":"acme/widgets"}`
	return fmt.Sprintf(`{"action":%q,"pull_request":{"number":1,"changed_files":%d,"head":{"ref":"topic-1","sha":%q,%s},"base":{"ref":"main","sha":%q,%[4]s}}}`, action, changedFiles, sha(1), repo, base)
}

const routing = "[route.groups]\napi = ['src/**']\ndocs = ['docs/**']\n[route.jobs]\nlint = []\nunit = ['api']\n"

func TestRouteReadsTheChange(t *testing.T) {
	t.Parallel()
	w := newWorld()
	addPull(w, "success", "success").Files = []string{"docs/a.md"}
	m := newMachine(t, serve(t, w), routing)
	commit := func() string {
		m.exec(0, "git", "add", "-A", "src", "docs")
		m.exec(0, "git", "-c", "user.name=a", "-c", "user.email=a@example.org", "commit", "-qm", "change")
		return strings.TrimSpace(m.exec(0, "git", "rev-parse", "HEAD"))
	}
	m.exec(0, "git", "init", "-q")
	m.write("src/naïve file.go", "package a\n")
	m.write("docs/a.md", "a\n")
	before := commit()
	m.exec(0, "git", "mv", "src/naïve file.go", "docs/b.txt")
	m.write("src/.keep", "")
	m.exec(0, "git", "-c", "user.name=a", "-c", "user.email=a@example.org", "commit", "-qm", "rename")
	head := "GITHUB_SHA=" + strings.TrimSpace(m.exec(0, "git", "rev-parse", "HEAD"))
	for _, c := range [][3]string{
		{"push", `{"before":"` + before + `"}`, "reason=matched\ngroups=[\"api\",\"docs\"]\njobs=[\"lint\",\"unit\"]"},
		{"push", `{"before":"` + sha(0) + `"}`, "mode=full\nreason=diff-unavailable"},
		{"push", `{"before":"` + sha(5) + `"}`, "reason=diff-unavailable"},
		{"pull_request", pullEvent("opened", before, 2), "groups=[\"api\",\"docs\"]"},
		{"pull_request", pullEvent("opened", sha(5), 1), "mode=scoped\nreason=matched\ngroups=[\"docs\"]\njobs=[\"lint\"]"},
		{"pull_request", pullEvent("opened", sha(5), 3001), "reason=diff-truncated"},
		{"pull_request", `{`, "mode=full\nreason=error"},
	} {
		outputs := m.inWorkflow(c[0], c[1], head)
		m.almanac(0, "ci route")
		contains(t, outputs(), c[2])
	}
	contains(t, m.almanac(3, "ci route --lint"), "the glob src/** matches no tracked file")
	m.write("almanac.toml", "[route")
	contains(t, m.almanac(0, "ci route"), "::warning", "full (error)")
}

func TestGreenSkipsOnlyTheSameMerge(t *testing.T) {
	t.Parallel()
	w := newWorld()
	addPull(w, "success", "absent")
	w.Runs[0].Artifacts = []*fakehub.Artifact{{Name: "ci-tested-key-pr1-base-" + sha(7), Created: w.Runs[0].Created}}
	w.Parents = map[string][]string{sha(10): {sha(7), sha(1)}, sha(11): {sha(8), sha(1)}}
	m := newMachine(t, serve(t, w), "")
	for merge, want := range map[int]string{
		10: "skip=true\nreason=matched-green-run\nmarker=ci-green-match-run-100-attempt-1\nmatched-run-id=100\n",
		11: "skip=false\nreason=no-green-run-for-key\nmarker=ci-tested-key-pr1-base-" + sha(8) + "\nmatched-run-id=\n",
		12: "skip=false\nreason=lookup-failed: http-404\nmarker=\n",
	} {
		outputs := m.inWorkflow("pull_request", pullEvent("ready_for_review", sha(7), 1), "GITHUB_SHA="+sha(merge), "GITHUB_RUN_ID=200")
		m.almanac(0, "ci green")
		contains(t, outputs(), want)
	}
}

func TestNeedsIgnoresOnlyItself(t *testing.T) {
	t.Parallel()
	w := newWorld()
	a := addRun(w, 0, sha(1), "ci.yml", "").Attempts[0]
	job := func(name, conclusion string) *fakehub.Job {
		return &fakehub.Job{Name: name, Conclusion: conclusion, Labels: []string{"ubuntu-latest"}}
	}
	a.Jobs = []*fakehub.Job{job("All checks", ""), job("lint", "success"), job("unit", "skipped")}
	m := newMachine(t, serve(t, w), routing)
	m.inWorkflow("push", "{}", "GITHUB_RUN_ID=100", "GITHUB_JOB=required", "RUNNER_NAME=runner 0")
	m.almanac(0, `ci needs --route {"mode":"scoped","jobs":["lint"]}`)
	m.almanac(0, `ci needs --route {"mode":"full"} --skip true`)
	contains(t, m.almanac(3, `ci needs --route {"mode":"full"} --skip=`), "unit=skipped")
	contains(t, m.almanac(3, "ci needs --route="), "route=missing")
	m.env = append(m.env, "RUNNER_NAME=another")
	contains(t, m.almanac(3, `ci needs --route {"mode":"scoped"}`), "All checks=incomplete")
}

// cluster has no hypervisor at its first poll, fails its second, and then has as many nodes of 8 vCPUs as it is told.
func (m *machine) cluster(nodes int) {
	var polls atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var roster, resources []string
		for i := range nodes {
			roster = append(roster, fmt.Sprintf(`{"uuid":"n%d","ip":"dropped","is_hypervisor":%t,"is_network_node":%t,"is_database_node":true}`, i, polls.Load() > 1, i == 0))
			resources = append(resources, fmt.Sprintf(`"n%d": {"cpu_limit": 8,`+"\n"+`"cpu_measured": 7}`, i))
		}
		switch {
		case r.URL.Path == "/auth":
			_, _ = fmt.Fprintf(w, `{"access_token":"t%d"}`, polls.Load()/4)
		case r.Header.Get("Authorization") != fmt.Sprint("Bearer t", polls.Load()/4):
			w.WriteHeader(http.StatusUnauthorized)
		case r.URL.Path == "/nodes":
			_, _ = fmt.Fprintf(w, "[%s]", strings.Join(roster, ","))
		case polls.Add(1) == 2:
			w.WriteHeader(http.StatusInternalServerError)
		default:
			_, _ = fmt.Fprintf(w, `{"total":{"capacity_degraded":false},"per_node":{%s}}`, strings.Join(resources, ","))
		}
	}))
	m.Cleanup(server.Close)
	m.env = append(m.env, "SHAKENFIST_API_URL="+server.URL, "SHAKENFIST_KEY=k")
}

func TestTopologyWaitsAndNeverSkips(t *testing.T) {
	t.Parallel()
	m := newMachine(t, nil, "")
	m.cluster(3)
	contains(t, m.almanac(0, "ci topology --interval 0.01"), "Not yet: hypervisors: 0", "cannot be read", "meets the structural minimum")
	m.cluster(1)
	contains(t, m.almanac(0, "ci topology --interval 0.01"), "One machine holds every role")
	m.cluster(2)
	contains(t, m.almanac(3, "ci topology --max-seconds 0"), "::error", "nodes: 2, but the tests need 3", "vCPUs in the ledger: 16")
	m.env = append(m.env, "SHAKENFIST_API_URL=http://127.0.0.1:1")
	contains(t, m.almanac(3, "ci topology --max-seconds 0"), "cannot be read")
}

func TestWhatTheProbeWritesGates(t *testing.T) {
	t.Parallel()
	m := newMachine(t, nil, "[headroom]\ngate_min_samples = 3")
	m.cluster(3)
	m.env = append(m.env, "GITHUB_STEP_SUMMARY=summary.md")
	m.almanac(0, "ci probe traces/headroom.jsonl --max-seconds 2 --interval 0.1")
	out := m.almanac(3, "ci headroom --series traces/headroom.jsonl --label 100%,tier --json record.json")
	contains(t, out, "::warning title=CI headroom%3A cluster OVERSUBSCRIBED::The cluster-wide p90 is 0.875", "(100%25,tier)")
	contains(t, m.read("record.json"), `"samples_failed": 1,`, "500 Internal Server Error", `"gates": true`)
	contains(t, m.read("summary.md"), "\n### CI headroom band verdict -- 100%,tier\n", "* Refusal warning: UNKNOWN", "* Gate: fails, with exit status 3", "* Annotations raised: 2")
	if strings.Contains(m.read("traces/headroom.jsonl"), "dropped") {
		t.Error("the roster has more than its five fields")
	}
}

func TestPeakMemoryReachesABudget(t *testing.T) {
	t.Parallel()
	if _, err := os.Stat("/proc/meminfo"); err != nil {
		t.Skip("memory is sampled on Linux only")
	}
	runner := newMachine(t, nil, "[memory]\nwarn = '1MiB'\nerror = '100TiB'")
	runner.env = append(runner.env, "GITHUB_JOB=its-id", "RUNNER_NAME=runner 0")
	contains(t, runner.almanac(0, "ci memory stop"), "peak_rss_bytes=0 source=unavailable")
	runner.almanac(0, "ci memory start")
	contains(t, runner.almanac(0, "ci memory stop --workers 4"), "source=meminfo", "::warning title=memory sampler::")
	measured, err := os.ReadFile(filepath.Join(runner.dir, "almanac-measurements.json"))
	runner.must(err)

	w := newWorld()
	for i := range 3 {
		r := addRun(w, 0, sha(i), "ci.yml", "success")
		r.Artifacts = []*fakehub.Artifact{{Name: "almanac-measurements.json", Created: r.Attempts[0].Ended, Content: func() []byte { return measured }}}
	}
	m := newMachine(t, serve(t, w), "[[budget]]\njob = 'test'\npeak_memory = '1MiB'")
	m.almanac(0, "harvest")
	if b := m.record().Runtime.Budgets[0]; b.Status != "missed" || *b.Evidence[0].Workers != 4 {
		t.Errorf("got %+v", b)
	}
}
