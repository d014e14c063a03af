package main

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"

	"almanac/cmd/almanac/internal/demo/fakehub"
	"almanac/cmd/almanac/internal/demo/sample"
	"almanac/data"
)

// The size of the usual suite, and the number of jobs over which it is split.
const (
	suiteTests = 17_000
	suiteLegs  = 20
)

var suite = sync.OnceValue(func() []sample.Test { return passingTests(suiteTests) })

var nouns = strings.Fields(`account audit batch branch cache charge client config cursor event export filter index
	invoice ledger lock merge order parser policy queue record refund report request retry review route schema socket
	status sync`)

// passingTests makes a suite whose ids are as long and as varied as those of a large Python project.
func passingTests(count int) []sample.Test {
	const testsAModule = 12
	rng := rand.New(rand.NewPCG(1, 1))
	noun := func() string { return nouns[rng.IntN(len(nouns))] }
	tests := make([]sample.Test, count)
	var module string
	for i := range tests {
		if i%testsAModule == 0 {
			module = fmt.Sprintf("tests.%s.%s.test_%s_%s", noun(), noun(), noun(), noun())
		}
		name := fmt.Sprintf("test_%s_keeps_%s_%s_%s_%d", noun(), noun(), noun(), noun(), i%testsAModule)
		seconds := math.Exp(rng.NormFloat64()*1.8 - 4.5)
		tests[i] = sample.Test{ID: module + "::" + name, Outcome: data.TestPassed, Seconds: seconds}
	}
	return tests
}

func seeded(run, leg int) *rand.Rand { return rand.New(rand.NewPCG(uint64(run), uint64(leg))) }

// play runs one leg of the suite. One time in five, one of its first dozen tests is flaky.
func play(run, leg int) []sample.Test {
	const testsALeg = suiteTests / suiteLegs
	rng := seeded(run, leg)
	tests := slices.Clone(suite()[leg*testsALeg : (leg+1)*testsALeg])
	for i := range tests {
		tests[i].Seconds *= 0.7 + 0.6*rng.Float64()
	}
	unreliable := &tests[rng.IntN(12)]
	if rng.Float64() < 0.2 {
		unreliable.Outcome = data.TestFlaky
		unreliable.Message = fmt.Sprint("timed out after ", rng.IntN(999), " ms")
	}
	return tests
}

// renameOne gives the last test another name on each day. A scan is quicker over days that have the very same tests,
// which those of a busy project seldom do.
func renameOne(tests []sample.Test, day int) {
	tests[len(tests)-1].ID += fmt.Sprint("_v", day)
}

func junitZip(tests []sample.Test) []byte {
	return fakehub.Zip(map[string][]byte{"junit.xml": sample.JUnit(tests)}, true)
}

func suiteZip(run, leg int) []byte { return junitZip(play(run, leg)) }

// usualLogs is the bytes of logs in a headroom bundle of the usual size.
const usualLogs = 450_000

// bundleZip makes headroom bundles with so many bytes of logs.
func bundleZip(logs int) content {
	return func(run, leg int) []byte {
		cluster := sample.Cluster{
			Topology: "primary",
			Ledgers:  []int{3, 6, 6, 6, 6},
			Demand:   float64(8 + (run+leg)%8),
			Samples:  130,
			Events:   1200,
			Logs:     logs,
		}
		return cluster.Bundle(seeded(run, leg), start, true)
	}
}
