package sample

import (
	"fmt"
	"math/rand/v2"
	"time"

	"almanac/cmd/almanac/internal/demo/fakehub"
	"almanac/internal/config"
)

const (
	usualRetention = 90 * day
	// nightlyRetention is so short that the older nights' reports expire before the demo's harvest.
	nightlyRetention = 21 * day
)

// upload adds what a job uploads as it ends. Contents are made only when they are downloaded.
func (s *story) upload(r *run, plan jobPlan, job *fakehub.Job, tests []Test) {
	junit := func() []byte { return zipOne("TEST-shop.xml", JUnit(tests)) }
	switch plan.kind {
	case gateJob:
		r.addArtifact(job, plan.artifact, junit)
		if r.Event == pushEvent {
			build := r.addArtifact(job, "shop-linux-amd64", func() []byte { return zipOne("shop", []byte("a build")) })
			build.Size = 48 << 20
		}
	case shardJob:
		r.addArtifact(job, plan.artifact, junit)
		if plan.shard == 1 && r.commit.code.shards > firstCode.shards {
			s.uploadPeakMemory(r, job)
		}
	case soakJob:
		report := r.addArtifact(job, plan.artifact, junit)
		report.Expires = report.Created.Add(nightlyRetention)
	case goJob:
		r.addArtifact(job, plan.artifact, func() []byte { return zipOne("go-test.json", goTest(goPackage, tests)) })
	case clusterJob:
		seed := s.rng.Uint64()
		r.addArtifact(job, plan.artifact, func() []byte {
			return plan.cluster.Bundle(rand.New(rand.NewPCG(seed, 0)), job.Started, false)
		})
	}
}

// uploadPeakMemory adds what `almanac ci memory` writes.
func (s *story) uploadPeakMemory(r *run, job *fakehub.Job) {
	const gibibyte = 1 << 30
	peak := 6*gibibyte + s.rng.Int64N(2*gibibyte)
	measured := fmt.Appendf(nil, `{"almanac_measurements":1,"job":%q,"peak_bytes":%d,"workers":4}`, job.Name, peak)
	r.addArtifact(job, config.MeasurementsArtifact+"-1", func() []byte { return zipOne("measurements.json", measured) })
}

func (r *run) addArtifact(job *fakehub.Job, name string, content func() []byte) *fakehub.Artifact {
	created := job.Completed.Add(-time.Second)
	artifact := &fakehub.Artifact{Name: name, Created: created, Expires: created.Add(usualRetention), Content: content}
	r.Artifacts = append(r.Artifacts, artifact)
	return artifact
}

func zipOne(name string, content []byte) []byte {
	return fakehub.Zip(map[string][]byte{name: content}, false)
}
