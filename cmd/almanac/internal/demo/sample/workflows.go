package sample

import (
	"fmt"
	"slices"
	"time"
)

const (
	ciWorkflow      = "ci.yml"
	goWorkflow      = "go.yml"
	clusterWorkflow = "cluster.yml"
	nightlyWorkflow = "nightly.yml"
)

// jobKind decides where a job runs, what can go wrong with it, and what it uploads.
type jobKind uint8

const (
	gateJob jobKind = iota
	shardJob
	goJob
	soakJob
	clusterJob
)

// jobPlan is a job as its workflow describes it.
type jobPlan struct {
	kind     jobKind
	name     string
	artifact string
	takes    time.Duration
	skipped  bool
	tests    []Test
	// shard counts from 1. It is 0 for a job that is no shard.
	shard   int
	cluster Cluster
}

// planJobs lists a run's jobs, short of its summary job.
func (s *story) planJobs(r *run) []jobPlan {
	c := r.commit.code
	switch r.Workflow {
	case goWorkflow:
		return []jobPlan{{kind: goJob, name: "go test", artifact: "gotest", takes: c.goTestTime, tests: goSuite()}}
	case nightlyWorkflow:
		tests := append(javaSuite(), Test{ID: soakTest, Seconds: 900})
		return []jobPlan{{kind: soakJob, name: "soak", artifact: "junit-soak", takes: 42 * time.Minute, tests: tests}}
	case clusterWorkflow:
		return s.planClusterJobs(r.commit)
	}
	return planCIJobs(r.commit)
}

// planCIJobs has a fast gate, whose few tests the battery then runs again.
func planCIJobs(c commit) []jobPlan {
	const (
		gateTests   = 3
		setUp       = 70 * time.Second
		wholeSuite  = 1640 * time.Second
		laterShards = 10 * time.Second // each is this much slower than the one before
	)
	suite := javaSuite()
	plans := []jobPlan{{
		kind:     gateJob,
		name:     "fast gate",
		artifact: "junit-fast",
		takes:    130 * time.Second,
		tests:    suite[len(suite)-gateTests:],
	}}
	shards := c.code.shards
	for i, tests := range slices.Collect(slices.Chunk(suite, len(suite)/shards)) {
		if i == 0 && c.code.hasCoupons {
			tests = append(tests, Test{ID: couponTest, Seconds: 12})
		}
		plans = append(plans, jobPlan{
			kind:     shardJob,
			name:     fmt.Sprintf("battery (%d/%d)", i+1, shards),
			artifact: fmt.Sprint("junit-battery-", i+1),
			takes:    setUp + wholeSuite/time.Duration(shards) + time.Duration(i)*laterShards,
			skipped:  c.docsOnly,
			tests:    tests,
			shard:    i + 1,
		})
	}
	return plans
}

// planClusterJobs has one cluster that is too large, and one that is too small until it is doubled.
func (s *story) planClusterJobs(c commit) []jobPlan {
	const events = 60
	primary := Cluster{
		Topology: "primary-36",
		Ledgers:  []int{6, 6, 12, 12},
		Demand:   10.5 + 3*s.rng.Float64(),
		Samples:  64,
		Events:   events,
	}
	tier := Cluster{
		Topology: "tier-12",
		Ledgers:  []int{3, 3, 6},
		Demand:   8.5 + 2*s.rng.Float64(),
		Samples:  52,
		Events:   events,
	}
	if c.code.tierDoubled {
		tier.Topology = "tier-24"
		tier.Ledgers = []int{6, 6, 12}
		tier.Demand += 2 // what the small cluster refused
	}
	plan := func(name, artifact string, takes time.Duration, cluster Cluster) jobPlan {
		return jobPlan{
			kind:     clusterJob,
			name:     name,
			artifact: artifact,
			takes:    takes,
			skipped:  c.docsOnly,
			cluster:  cluster,
		}
	}
	return []jobPlan{
		plan("Primary cluster", "bundle-primary", 19*time.Minute, primary),
		plan("Tier cluster", "bundle-tier", 16*time.Minute, tier),
	}
}
