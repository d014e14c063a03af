package sample

import (
	"bytes"
	"encoding/json"
	"fmt"
	"html"
	"math"
	"math/rand/v2"
	"strings"
	"time"

	"almanac/cmd/almanac/internal/demo/fakehub"
	"almanac/data"
)

// Test is one planted execution.
type Test struct {
	ID      string // classname::name
	Outcome data.Outcome
	Seconds float64
	Message string
}

// JUnit writes tests as Maven Surefire does, with retries as child elements.
func JUnit(tests []Test) []byte {
	xml := bytes.NewBufferString(`<?xml version="1.0" encoding="UTF-8"?>` + "\n" + `<testsuite name="synthetic">` + "\n")
	for _, t := range tests {
		class, name, _ := strings.Cut(t.ID, "::")
		fmt.Fprintf(xml, `<testcase classname="%s" name="%s" time="%.3f"`, html.EscapeString(class), html.EscapeString(name), t.Seconds)
		if child := map[data.Outcome]string{data.TestFlaky: "flakyFailure", data.TestFailed: "failure", data.TestSkipped: "skipped"}[t.Outcome]; child != "" {
			fmt.Fprintf(xml, "><%s message=\"%s\"/></testcase>\n", child, html.EscapeString(t.Message))
		} else {
			xml.WriteString("/>\n")
		}
	}
	xml.WriteString("</testsuite>\n")
	return xml.Bytes()
}

// goTest writes the tests of one package as `go test -json` does. A subtest's failure is its parent's too.
func goTest(pkg string, tests []Test) []byte {
	type event struct {
		Action, Package string
		Test, Output    string  `json:",omitempty"`
		Elapsed         float64 `json:",omitempty"`
	}
	var stream bytes.Buffer
	emit := func(e event) { _ = json.NewEncoder(&stream).Encode(e) } // to memory
	verdict := "pass"
	for _, t := range tests {
		_, name, _ := strings.Cut(t.ID, "::")
		emit(event{Action: "run", Package: pkg, Test: name})
		action := "pass"
		if t.Outcome == data.TestFailed {
			action, verdict = "fail", "fail"
			emit(event{Action: "output", Package: pkg, Test: name, Output: t.Message + "\n"})
		}
		emit(event{Action: action, Package: pkg, Test: name, Elapsed: t.Seconds})
	}
	emit(event{Action: verdict, Package: pkg})
	return stream.Bytes()
}

// Cluster is the load of one job-run.
type Cluster struct {
	Topology        string
	Ledgers         []int   // vCPUs of each node
	Demand          float64 // vCPUs at the height of the job
	Samples, Events int
	// Logs is how many bytes of logs, which do not compress, lie beside the traces.
	Logs int
}

// Bundle writes a headroom bundle: a zip that holds a zip that holds the traces.
func (c Cluster) Bundle(rng *rand.Rand, start time.Time, compress bool) []byte {
	files := map[string][]byte{
		"bundle/traces/headroom.jsonl":       c.series(rng, start),
		"bundle/traces/headroom-census.json": c.census(rng, start),
		"bundle/traces/headroom-label":       []byte(c.Topology + " cluster.conf\n"),
		"bundle/traces/instance-waits.jsonl": nil,
	}
	if c.pressure() > 0.6 {
		files["bundle/traces/instance-waits.jsonl"] = fmt.Appendf(nil, `{"test_id":"test_boot_many","mode":"informed","binding_dimension":"cpus","seconds_waited":%d}`+"\n", 20+rng.IntN(90))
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

func (c Cluster) pressure() float64 {
	total := 0
	for _, ledger := range c.Ledgers {
		total += ledger
	}
	return c.Demand / float64(total)
}

func (c Cluster) series(rng *rand.Rand, start time.Time) []byte {
	var lines bytes.Buffer
	for i := range c.Samples {
		height := math.Sqrt(math.Sin(math.Pi * (float64(i) + 0.5) / float64(c.Samples)))
		var nodes, roster []string
		for n, ledger := range c.Ledgers {
			used := min(int(math.Round(c.pressure()*height*float64(ledger)*(0.7+0.55*rng.Float64()))), ledger)
			nodes = append(nodes, fmt.Sprintf(`"node%d":{"cpu_committed_row_present":%t,"cpu_limit":%d,"cpu_hard_max":%[3]d,"cpu_measured":%d,"cpu_committed":%[4]d,"ram_max":32768,"ram_available":%d}`,
				n+1, i > 1, ledger, used, 30720-2048*used))
			roster = append(roster, fmt.Sprintf(`{"uuid":"node%d","fqdn":"node%[1]d","is_hypervisor":true,"is_network_node":%t,"is_database_node":%[2]t}`, n+1, n == 0))
		}
		fmt.Fprintf(&lines, `{"sampled_at":%d,"resources":{"total":{"capacity_degraded":false},"per_node":{%s}},"nodes":[%s]}`+"\n",
			start.Unix()+int64(15*i), strings.Join(nodes, ","), strings.Join(roster, ","))
	}
	return lines.Bytes()
}

func (c Cluster) census(rng *rand.Rand, start time.Time) []byte {
	values := make([][2]string, c.Events)
	for i := range values {
		stage, chance := []string{"sufficient_idle_cpu", "sufficient_idle_memory", "is_hypervisor"}[i%3], c.pressure()*c.pressure()/2
		line := fmt.Sprintf(`{"message":"schedule at stage %s","extra":{"candidates":["node1","node2"]}}`, stage)
		if luck := rng.Float64(); luck < chance && i%3 == 0 {
			line = fmt.Sprintf(`{"message":"schedule at stage %s","extra":{"dropped":{"node1":{"reason":"would exceed hard max CPUs"}}}}`, stage)
		} else if luck < chance || i == 1 {
			line = `{"message":"instance placement denied","extra":{"node":"node2","failing_stage":"node","dimensions":[{"dimension":"demand","limit":4,"used":4,"requested":1,"exceeded":true,"shortfall":1}]}}`
		}
		values[i] = [2]string{fmt.Sprint(start.Add(time.Duration(i) * time.Second).UnixNano()), line}
	}
	list, _ := json.Marshal(values) // it holds only strings
	return fmt.Appendf(nil, `{"status":"success","data":{"resultType":"streams","result":[{"stream":{},"values":%s}]}}`, list)
}
