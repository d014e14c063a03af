package org

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"almanac/analyze/runners"
	"almanac/internal/joblog"
	"almanac/internal/utc"
)

const month = 30 * utc.Day

// noisyRepos has one cause strike each repository some times a month, at random in working hours.
func noisyRepos(rng *rand.Rand, count int, strikes float64) []Repo {
	repos := make([]Repo, count)
	for i := range repos {
		repos[i].Name = fmt.Sprint("acme/r", i)
		repos[i].evidence.active = month
		for elapsed := rng.ExpFloat64(); elapsed < strikes; elapsed += rng.ExpFloat64() {
			day := utc.Time(7*rng.IntN(4) + rng.IntN(5))
			strike(&repos[i], day*utc.Day+9*utc.Hour+utc.Time(rng.IntN(9*60))*utc.Minute)
		}
	}
	return repos
}

func strike(repo *Repo, at utc.Time) {
	c := &cause{group: "g", key: "g", kind: joblog.Network, headline: "ECONNRESET", trusted: true}
	repo.evidence.failures = append(repo.evidence.failures, failure{at: at, cause: c})
}

func TestNoiseIsSeldomTakenForAnOutage(t *testing.T) {
	const months = 100
	tests := []struct {
		repos   int
		strikes float64
	}{
		{repos: 5, strikes: 1},
		{repos: 5, strikes: 20},
		{repos: 50, strikes: 0.2},
		{repos: 50, strikes: 5},
		{repos: 300, strikes: 0.1},
		{repos: 300, strikes: 5},
	}
	for _, test := range tests {
		rng := rand.New(rand.NewPCG(1, uint64(test.repos)))
		mistaken := 0
		for range months {
			mistaken += len(findShared(noisyRepos(rng, test.repos, test.strikes), month))
		}
		if mistaken > months/20 {
			t.Errorf("%+v: noise was an outage in %d months of %d", test, mistaken, months)
		}
	}
}

func TestAnOutageIsFoundAmongNoise(t *testing.T) {
	const began = 15*utc.Day + 12*utc.Hour
	repos := noisyRepos(rand.New(rand.NewPCG(2, 2)), 300, 5)
	for i := range 100 {
		strike(&repos[i], began+utc.Time(i)*utc.Minute)
	}
	shared := findShared(repos, month)
	if len(shared) != 1 || len(shared[0].Spells) != 1 {
		t.Fatalf("got %d shared causes, want one with one spell", len(shared))
	}
	if spell := shared[0].Latest(); !spell.Holds(began+utc.Hour) || spell.Until-spell.Since > 9*utc.Hour {
		t.Errorf("its spell is %s to %s", spell.Since, spell.Until)
	}
}

func TestRunnersThatAreAllAlikeAreSeldomBlamed(t *testing.T) {
	const (
		months      = 50
		failureRate = 0.1
	)
	rng := rand.New(rand.NewPCG(3, 3))
	blamed := 0
	for range months {
		repos := make([]Repo, 4)
		for i := range repos {
			repos[i].Name = fmt.Sprint("acme/r", i)
			e := &repos[i].evidence
			*e = evidence{work: map[string][]runners.Work{}, minRuns: 3, runnerChance: 0.01}
			for turn := range 20 * 30 {
				runner := fmt.Sprint("rack-", turn%20)
				work := runners.Work{Day: utc.Time(turn/20) * utc.Day, Commits: 1, Expected: failureRate}
				if rng.Float64() < failureRate {
					work.Failed = 1
					e.failures = append(e.failures, failure{at: work.Day, runner: runner})
				}
				e.work[runner] = append(e.work[runner], work)
			}
		}
		blamed += len(findShared(repos, month))
	}
	if blamed > 1 {
		t.Errorf("%d runners were blamed in %d months", blamed, months)
	}
}

func TestHostIn(t *testing.T) {
	for line, want := range map[string]string{
		`Get "https://Proxy.example.org/x/@v/list": dial tcp 192.0.2.1:443: i/o timeout`: "proxy.example.org",
		"getaddrinfo EAI_AGAIN registry.example.org":                                     "registry.example.org",
		"HTTPSConnectionPool(host='pypi.example', port=443): Read timed out.":            "pypi.example",
		"dial tcp: lookup hub.example on 127.0.0.53:53: no such host":                    "hub.example",
		"Temporary failure resolving 'apt.example.com'":                                  "apt.example.com",
		"fatal: unable to access 'https://user:x@git.example/a.git/'":                    "git.example",
		"java.net.UnknownHostException: repo.example":                                    "repo.example",
		"connect ECONNREFUSED http://app.localhost:3000":                                 "",
		"read ECONNRESET in index.js":                                                    "",
	} {
		if got := hostIn(line); got != want {
			t.Errorf("hostIn(%q) = %q, want %q", line, got, want)
		}
	}
}

func BenchmarkBuildOfAThousandNoisyRepositories(b *testing.B) {
	repos := noisyRepos(rand.New(rand.NewPCG(4, 4)), 1000, 100)
	for b.Loop() {
		Build(Query{Now: month, Window: utc.Span{Until: month}}, repos)
	}
}
