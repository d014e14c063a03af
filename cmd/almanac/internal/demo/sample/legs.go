package sample

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"almanac/cmd/almanac/internal/demo/fakehub"
	"almanac/data"
	"almanac/internal/config"
)

var (
	hosted     = []string{"ubuntu-latest"}
	selfHosted = []string{"self-hosted", "linux", "cluster"}
)

// leg is a job, and what it uploads.
type leg struct {
	name, artifact string
	took           time.Duration
	skipped        bool
	tests          []Test
	cluster        *Cluster
}

const goPackage = "synthetic.example/shop/queue"

func suite() []Test {
	var tests []Test
	for i, class := range []string{"Cart", "Stock", "Tax", "Mail", "Search", "Order", "Refund", "Login"} {
		for j, name := range []string{"addsTheLastItem", "keepsItsOrder", "roundsHalfUp", "survivesARestart", "findsByPrefix", "rejectsBadInput", "pagesResults", "sendsOnce"} {
			tests = append(tests, Test{ID: "shop." + class + "Test::" + name, Seconds: float64(8 + (i*7+j*13)%34)})
		}
	}
	return tests
}

func (s *story) legs(r *fakehub.Run, full bool) []leg {
	switch r.Workflow {
	case "go.yml":
		l := leg{name: "go test", artifact: "gotest", took: 150 * time.Second}
		if s.after(r, slowerAt) {
			l.took += 80 * time.Second
		}
		for i, name := range []string{"TestPush", "TestPop", "TestDrain/empty", "TestDrain/under_load", "TestDrain"} {
			l.tests = append(l.tests, Test{ID: goPackage + "::" + name, Seconds: float64(2 + 3*i)})
		}
		return []leg{l}
	case "cluster.yml":
		tier := &Cluster{Topology: "tier-12", Ledgers: []int{3, 3, 6}, Demand: 8 + 2.5*s.rng.Float64(), Samples: 60, Events: 90}
		if s.after(r, resizedAt) {
			tier.Topology, tier.Ledgers, tier.Demand = "tier-24", []int{6, 6, 12}, tier.Demand+1
		}
		primary := &Cluster{Topology: "primary-27", Ledgers: []int{3, 6, 6, 6, 6}, Demand: 7.5 + 4*s.rng.Float64(), Samples: 70, Events: 90}
		return []leg{
			{name: "Primary cluster", artifact: "bundle-primary", took: 19 * time.Minute, cluster: primary, skipped: !full},
			{name: "Tier cluster", artifact: "bundle-tier", took: 16 * time.Minute, cluster: tier, skipped: !full},
		}
	case "nightly.yml":
		return []leg{{name: "soak", artifact: "junit-soak", took: 42 * time.Minute, tests: append(suite(), Test{ID: "shop.SoakTest::holdsNoLocksAfterAnHour", Seconds: 900})}}
	}
	all, shards := suite(), 2
	if s.after(r, splitAt) {
		shards = 4
	}
	legs := []leg{{name: "fast gate", artifact: "junit-fast", took: 130 * time.Second, tests: all[len(all)-3:]}}
	for i, tests := range slices.Collect(slices.Chunk(all, len(all)/shards)) {
		legs = append(legs, leg{name: fmt.Sprintf("battery (%d/%d)", i+1, shards), artifact: fmt.Sprint("junit-battery-", i+1),
			took: time.Duration(70+(1640+40*i)/shards) * time.Second, tests: tests, skipped: !full})
	}
	return legs
}

// outcomes plays a leg's tests once.
func (s *story) outcomes(r *fakehub.Run, l leg, faulty bool) []Test {
	outage := !s.outageIn && s.after(r, outageAt) && r.Workflow == "nightly.yml"
	s.outageIn = s.outageIn || outage
	tests := slices.Clone(l.tests)
	for i := range tests {
		t := &tests[i]
		t.Seconds *= 0.85 + 0.3*s.rng.Float64()
		miss := func(id string, when bool, p float64, outcome data.Outcome, format string, args ...any) {
			if strings.HasSuffix(t.ID, id) && when && s.chance(p) {
				t.Outcome, t.Message = outcome, fmt.Sprintf(format, args...)
			}
		}
		port := 40000 + s.rng.IntN(9999)
		miss("CartTest::addsTheLastItem", true, 0.06, data.TestFlaky, "expected 1 item in the cart but found 0 after %d ms", port%900)
		miss("MailTest::sendsOnce", true, 0.02, data.TestFailed, "bind 127.0.0.1:%d: address already in use", port)
		miss("OrderTest::survivesARestart", true, 0.012, data.TestFailed, "bind 127.0.0.1:%d: address already in use", port)
		miss("SearchTest::findsByPrefix", s.after(r, onsetAt), 0.2, data.TestFlaky, "the index is still being built (%d of 5000 documents)", port%5000)
		miss("StockTest::keepsItsOrder", !s.after(r, fixedAt), 0.09, data.TestFlaky, "deadlock detected while locking row %d", port)
		miss("TaxTest::roundsHalfUp", faulty, 1, data.TestFailed, "expected 10.05 but was 10.04")
		miss("holdsNoLocksAfterAnHour", s.after(r, brokenAt+2), 1, data.TestFailed, "%d locks are still held", 1+port%5)
		miss("TestDrain/under_load", true, 0.025, data.TestFailed, "queue_test.go:88: timed out after %dms with 3 items left", port)
		miss("::TestDrain", i > 0 && tests[max(i-1, 0)].Outcome == data.TestFailed, 1, data.TestFailed, "")
		miss("", outage, 1, data.TestFailed, "connection to the database refused")
	}
	return tests
}

func (s *story) runLeg(r *fakehub.Run, l leg, start time.Time, faulty bool) *fakehub.Job {
	job := &fakehub.Job{Name: l.name, Conclusion: "success", Labels: hosted, Started: start.Add(s.between(3*time.Second, 25*time.Second))}
	if l.skipped {
		job.Conclusion, job.Completed = "skipped", job.Started
		return job
	}
	if l.cluster != nil {
		job.Labels, job.Started = selfHosted, start.Add(s.between(20*time.Second, 5*time.Minute))
	}
	setUp := fakehub.Step{Name: "Install dependencies", Conclusion: "success", Took: s.between(35*time.Second, 50*time.Second)}
	work := fakehub.Step{Name: "Run tests", Conclusion: "success", Took: s.between(l.took*94/100, l.took*106/100) - setUp.Took}
	tests := s.outcomes(r, l, faulty)
	switch {
	case l.name == "go test" && s.chance(0.02): // the package mirror is down
		job.Conclusion, setUp.Conclusion, work = "failure", "failure", fakehub.Step{Name: work.Name, Conclusion: "skipped"}
	case l.cluster != nil && s.chance(0.015): // it hangs until timeout-minutes
		job.Conclusion, work.Conclusion, work.Took = "cancelled", "cancelled", 30*time.Minute+9*time.Second-setUp.Took
	case slices.ContainsFunc(tests, func(t Test) bool { return t.Outcome == data.TestFailed }):
		job.Conclusion, work.Conclusion = "failure", "failure"
	}
	job.Steps, job.Completed = []fakehub.Step{setUp, work}, job.Started.Add(setUp.Took+work.Took)
	if work.Conclusion == "success" || work.Conclusion == "failure" {
		s.upload(r, l, job, tests)
	}
	return job
}

func (s *story) upload(r *fakehub.Run, l leg, job *fakehub.Job, tests []Test) {
	add := func(name string, content func() []byte) *fakehub.Artifact {
		at := job.Completed.Add(-time.Second)
		r.Artifacts = append(r.Artifacts, &fakehub.Artifact{Name: name, Created: at, Expires: at.Add(90 * day), Content: content})
		return r.Artifacts[len(r.Artifacts)-1]
	}
	zipped := func(name string, content []byte) []byte { return fakehub.Zip(map[string][]byte{name: content}, false) }
	seed := s.rng.Uint64()
	a := add(l.artifact, func() []byte {
		switch {
		case l.cluster != nil:
			return l.cluster.Bundle(rand.New(rand.NewPCG(seed, 0)), job.Started, false)
		case l.artifact == "gotest":
			return zipped("go-test.json", goTest(goPackage, tests))
		}
		return zipped("TEST-shop.xml", JUnit(tests))
	})
	if s.chance(0.002) {
		a.Expires = a.Created.Add(time.Hour)
	}
	if l.name == "battery (1/4)" {
		measured := fmt.Appendf(nil, `{"almanac_measurements":1,"job":%q,"peak_bytes":%d,"workers":4}`, l.name, 6<<30+s.rng.Int64N(2<<30))
		add(config.MeasurementsArtifact+"-1", func() []byte { return zipped("measurements.json", measured) })
	}
	if r.Event == "push" && l.name == "fast gate" {
		add("shop-linux-amd64", func() []byte { return zipped("shop", []byte("a build output")) }).Size = 48 << 20
	}
}
