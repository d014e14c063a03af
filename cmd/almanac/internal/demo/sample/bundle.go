package sample

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"time"

	"almanac/cmd/almanac/internal/demo/fakehub"
)

const (
	pollInterval = 15 * time.Second
	// warmUpSamples is how many samples are taken before the nodes have their capacity rows.
	warmUpSamples = 2
	// crowded is the share of a cluster's vCPUs in use past which a test waits for capacity.
	crowded = 0.6
)

// The lines of Shaken Fist's traces.
const (
	sampleLine = `{"sampled_at":%d,"resources":{"total":{"capacity_degraded":false},"per_node":{%s}},"nodes":[%s]}`
	nodeEntry  = `"node%d":{"cpu_committed_row_present":%t,"cpu_limit":%d,"cpu_hard_max":%[3]d,` +
		`"cpu_measured":%d,"cpu_committed":%[4]d,"ram_max":32768,"ram_available":%d}`
	rosterEntry = `{"uuid":"node%d","fqdn":"node%[1]d","is_hypervisor":true,` +
		`"is_network_node":%t,"is_database_node":%[2]t}`
	stageLine = `{"message":"schedule at stage %s","extra":{"candidates":["node1","node2"]}}`
	dropLine  = `{"message":"schedule at stage sufficient_idle_cpu",` +
		`"extra":{"dropped":{"node1":{"reason":"would exceed hard max CPUs"}}}}`
	denialLine = `{"message":"instance placement denied","extra":{"node":"node2","failing_stage":"node",` +
		`"dimensions":[{"dimension":"demand","limit":4,"used":4,"requested":1,"exceeded":true,"shortfall":1}]}}`
	censusReply = `{"status":"success","data":{"resultType":"streams","result":[{"stream":{},"values":[%s]}]}}`
	waitLine    = `{"test_id":"test_boot_many","mode":"informed","binding_dimension":"cpus","seconds_waited":%d}`
)

// Cluster is the load of one job-run.
type Cluster struct {
	Topology string
	Ledgers  []int   // vCPUs of each node
	Demand   float64 // vCPUs at the height of the job
	Samples  int     // lines of the series
	Events   int     // lines of the census
	// Logs is how many bytes of logs, which do not compress, lie beside the traces.
	Logs int
}

// Bundle writes a headroom bundle: a zip that holds a zip that holds the traces.
func (c Cluster) Bundle(rng *rand.Rand, start time.Time, compress bool) []byte {
	files := map[string][]byte{
		"bundle/traces/headroom.jsonl":       c.series(rng, start),
		"bundle/traces/headroom-census.json": c.census(rng, start),
		"bundle/traces/headroom-label":       []byte(c.Topology + " cluster.conf\n"),
		"bundle/traces/instance-waits.jsonl": c.waits(rng),
	}
	const logSize = 4096
	for i := range c.Logs / logSize {
		log := make([]byte, logSize)
		for j := range log {
			log[j] = byte(rng.Uint32())
		}
		files[fmt.Sprintf("bundle/node%d/output-%d", i%len(c.Ledgers), i)] = log
	}
	return fakehub.Zip(map[string][]byte{"bundle.zip": fakehub.Zip(files, compress)}, compress)
}

// pressure is the share of the cluster's vCPUs that the job wants at its height.
func (c Cluster) pressure() float64 {
	total := 0
	for _, ledger := range c.Ledgers {
		total += ledger
	}
	return c.Demand / float64(total)
}

// series has a load that rises quickly, stays high and falls again, and that is spread unevenly over the nodes.
func (c Cluster) series(rng *rand.Rand, start time.Time) []byte {
	var roster []string
	for n := range c.Ledgers {
		roster = append(roster, fmt.Sprintf(rosterEntry, n+1, n == 0))
	}
	var lines bytes.Buffer
	for i := range c.Samples {
		progress := (float64(i) + 0.5) / float64(c.Samples)
		load := c.pressure() * math.Sqrt(math.Sin(math.Pi*progress))
		var nodes []string
		for n, ledger := range c.Ledgers {
			unevenness := 0.7 + 0.55*rng.Float64()
			used := min(int(math.Round(load*float64(ledger)*unevenness)), ledger)
			freeMemory := 30720 - 2048*used
			nodes = append(nodes, fmt.Sprintf(nodeEntry, n+1, i >= warmUpSamples, ledger, used, freeMemory))
		}
		at := start.Add(time.Duration(i) * pollInterval)
		fmt.Fprintf(&lines, sampleLine+"\n", at.Unix(), strings.Join(nodes, ","), strings.Join(roster, ","))
	}
	return lines.Bytes()
}

// census has more refusals, the higher the pressure. It always has one denial, so that the guard counts as collected.
func (c Cluster) census(rng *rand.Rand, start time.Time) []byte {
	stages := []string{"sufficient_idle_cpu", "sufficient_idle_memory", "is_hypervisor"}
	values := make([]string, c.Events)
	for i := range values {
		stage := stages[i%len(stages)]
		refused := rng.Float64() < c.pressure()*c.pressure()/2
		line := fmt.Sprintf(stageLine, stage)
		switch {
		case refused && stage == stages[0]:
			line = dropLine
		case refused || i == 1:
			line = denialLine
		}
		at := start.Add(time.Duration(i) * time.Second)
		values[i] = fmt.Sprintf(`["%d",%q]`, at.UnixNano(), line)
	}
	return fmt.Appendf(nil, censusReply, strings.Join(values, ","))
}

func (c Cluster) waits(rng *rand.Rand) []byte {
	if c.pressure() <= crowded {
		return nil
	}
	return fmt.Appendf(nil, waitLine+"\n", 20+rng.IntN(90))
}
