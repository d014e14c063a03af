package headroom_test

import (
	"cmp"
	"fmt"
	"io"
	"strings"
	"testing"

	gocmp "github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"almanac/analyze/headroom"
	"almanac/analyze/history"
	"almanac/analyze/history/planted"
	"almanac/data"
	"almanac/harvest/headroom/bundle"
	"almanac/internal/utc"
)

const (
	// clusterEntry names the bundle that upload plants by default, and the job that uploads it.
	clusterEntry = "[[headroom.bundle]]\nartifact = 'bundle-cluster'\njob = 'Cluster'\ngithub_job = 'tier'\n"
	armedEntry   = clusterEntry + "gate_armed = true\n"

	// The vCPUs that are committed on the usual ledger of 30.
	usualDemand = 15
	highDemand  = 24
)

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := gocmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

// files is the traces of a bundle, by file name.
type files map[string]string

func (f files) read(run, artifact int64) *data.Traces {
	reader := bundle.NewReader(run, artifact)
	for name, text := range f {
		reader.Member(name, func() (io.ReadCloser, error) { return io.NopCloser(strings.NewReader(text)), nil })
	}
	return &reader.Traces
}

// census is a reply of Loki's with these log lines, among some streams that are not of the right shape.
func census(records ...string) string {
	values := make([]string, len(records))
	for i, record := range records {
		values[i] = `["1","` + strings.ReplaceAll(record, `"`, `\"`) + `"]`
	}
	return `{"data":{"result":[7,{"values":7},{"values":[` + strings.Join(values, ",") + `]}]}}`
}

// upload is a run with one bundle. The zero value is a healthy job-run on three nodes with 30 vCPUs in all.
type upload struct {
	run        data.Run
	artifact   string
	topology   string
	demand     int
	ledger     int
	nodes      int
	samples    int
	degraded   bool
	conclusion string
	// jobs replaces the one job, tier. The bundle is uploaded 20 seconds into the attempt.
	jobs []planted.Job
	// replace changes some of the bundle's files. An empty text takes one out.
	replace files
	// state is that of an artifact which was not read.
	state data.ArtifactState
}

func (u upload) series() string {
	nodes := cmp.Or(u.nodes, 3)
	var resources, roster []string
	for n := range nodes {
		resources = append(resources, fmt.Sprintf(
			`"n%d":{"cpu_limit":%d,"cpu_committed":%d,"cpu_committed_row_present":true}`,
			n, cmp.Or(u.ledger, 30)/nodes, (cmp.Or(u.demand, usualDemand)+n)/nodes))
		roster = append(roster, fmt.Sprintf(
			`{"uuid":"n%d","is_hypervisor":true,"is_network_node":%t,"is_database_node":%[2]t}`, n, n == 0))
	}
	var text strings.Builder
	for i := range cmp.Or(u.samples, 20) {
		fmt.Fprintf(&text,
			`{"sampled_at":%d,"resources":{"total":{"capacity_degraded":%t},"per_node":{%s}},"nodes":[%s]}`+"\n",
			100+15*i, u.degraded, strings.Join(resources, ","), strings.Join(roster, ","))
	}
	return text.String()
}

func (u upload) files() files {
	all := files{
		bundle.SeriesFile: u.series(),
		bundle.CensusFile: census(`{"message":"schedule at stage sufficient_idle_cpu"}`),
		bundle.LabelFile:  cmp.Or(u.topology, "small") + " suite.conf",
	}
	for name, text := range u.replace {
		all[name] = text
		if text == "" {
			delete(all, name)
		}
	}
	return all
}

// plant adds a run for each upload, and returns the last.
func plant(h *planted.History, uploads ...upload) data.Run {
	var run data.Run
	for _, u := range uploads {
		artifact := data.Artifact{
			ID:    h.NewID(),
			Name:  cmp.Or(u.artifact, "bundle-cluster"),
			State: cmp.Or(u.state, data.Read),
		}
		jobs := u.jobs
		if jobs == nil {
			jobs = []planted.Job{{Name: "tier", Conclusion: u.conclusion, Seconds: 100}}
		}
		run = h.Add(u.run, planted.Attempt{Conclusion: u.conclusion, Jobs: jobs, Artifacts: []data.Artifact{artifact}})
		if artifact.State == data.Read {
			h.RowsOn(run.Created).AddTraces(u.files().read(run.ID, artifact.ID))
		}
	}
	return run
}

func times(n int, u upload) []upload {
	uploads := make([]upload, n)
	for i := range uploads {
		uploads[i] = u
	}
	return uploads
}

var forkRun = data.Run{Event: history.PullRequest, Fork: true, HeadRepo: "visitor/widgets"}

func judge(t *testing.T, v history.View) headroom.Result {
	t.Helper()
	result, err := headroom.Judge(v, v.Present()-utc.Day)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

// judgeUploads judges a history that has nothing else.
func judgeUploads(t *testing.T, configuration string, uploads []upload) headroom.Result {
	t.Helper()
	h := planted.New(t)
	plant(h, uploads...)
	return judge(t, h.View(configuration))
}
