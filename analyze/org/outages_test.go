package org_test

import (
	"testing"

	"almanac/analyze/history/planted"
	"almanac/data"
	"almanac/internal/utc"
)

const (
	registry   = "packages.example"
	npmRefused = "npm error code E503\n" +
		"npm error 503 Service Unavailable - GET https://packages.example/left-pad/-/left-pad-1.3.0.tgz"
	otherHost = "curl: (6) Could not resolve host: elsewhere.example"
	ownServer = "curl: (7) Failed to connect to 127.0.0.1 port 5432: Connection refused"
)

func TestWhatIsASharedCause(t *testing.T) {
	type stumble struct {
		repo   string
		output string
		times  []utc.Time
	}
	var daily, lastWeek []utc.Time
	for day := range utc.Time(29) {
		daily = append(daily, at(day, 10))
	}
	for day := utc.Time(24); day < 29; day++ {
		lastWeek = append(lastWeek, at(day, 3*day%24))
	}
	later := func(times []utc.Time, by utc.Time) (moved []utc.Time) {
		for _, time := range times {
			moved = append(moved, time+by)
		}
		return moved
	}
	once := []utc.Time{at(20, 10)}
	everywhere := func(output string) []stumble {
		return []stumble{
			{repo: "a", output: output, times: once},
			{repo: "b", output: output, times: once},
			{repo: "c", output: output, times: once},
		}
	}
	tests := map[string]struct {
		stumbles []stumble
		want     []found
	}{
		"one host, as two tools report it": {
			stumbles: []stumble{
				{repo: "a", output: planted.Unreachable, times: once},
				{repo: "b", output: npmRefused, times: []utc.Time{at(20, 11), at(20, 12)}},
			},
			want: []found{{Name: registry, Repos: []string{"b", "a"}, Jobs: 3, Spells: 1}},
		},
		"two outages are one cause, and a failure between them is of neither": {
			stumbles: []stumble{
				{repo: "a", output: planted.Unreachable, times: []utc.Time{at(5, 9), at(12, 0), at(29, 9)}},
				{repo: "b", output: planted.Unreachable, times: []utc.Time{at(5, 9), at(29, 9)}},
				{repo: "c", output: planted.Unreachable, times: []utc.Time{at(5, 9), at(29, 9)}},
			},
			want: []found{{Name: registry, Repos: []string{"a", "b", "c"}, Jobs: 6, Spells: 2, Ongoing: true}},
		},
		"a breakage that lasts for days, at any hour": {
			stumbles: []stumble{
				{repo: "a", output: planted.CompileError, times: lastWeek},
				{repo: "b", output: planted.CompileError, times: later(lastWeek, 5*utc.Hour)},
				{repo: "c", output: planted.CompileError, times: later(lastWeek, 10*utc.Hour)},
			},
			want: []found{{Name: planted.CompileError, Repos: []string{"a", "b", "c"}, Jobs: 15, Spells: 1}},
		},
		"three full disks": {
			stumbles: everywhere(planted.DiskFull),
			want:     []found{{Name: planted.DiskFull, Repos: []string{"a", "b", "c"}, Jobs: 3, Spells: 1}},
		},
		"two full disks": {stumbles: everywhere(planted.DiskFull)[:2]},
		"one repository": {stumbles: []stumble{{repo: "a", output: planted.Unreachable, times: lastWeek}}},
		"days apart": {stumbles: []stumble{
			{repo: "a", output: planted.Unreachable, times: once},
			{repo: "b", output: planted.Unreachable, times: later(once, utc.Day)},
		}},
		"two hosts": {stumbles: []stumble{
			{repo: "a", output: planted.Unreachable, times: once},
			{repo: "b", output: otherHost, times: once},
		}},
		"what one has every day, and another once": {stumbles: []stumble{
			{repo: "a", output: planted.Unreachable, times: daily},
			{repo: "b", output: planted.Unreachable, times: once},
		}},
		"a line that names no cause": {stumbles: everywhere("Error: exit code 1")},
		"each job's own server":      {stumbles: everywhere(ownServer)},
		"tests of one name":          {stumbles: everywhere(planted.GoTestsFail("got 1, want 2", "TestTotal"))},
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			var repos []*repo
			for _, s := range test.stumbles {
				repos = append(repos, newRepo(t, s.repo).stumbles(s.output, s.times...))
			}
			same(t, "the shared causes", test.want, sharedOf(build(repos...)))
		})
	}
}

func TestForksAloneNameNoSharedCause(t *testing.T) {
	var repos []*repo
	for _, name := range []string{"a", "b", "c"} {
		r := newRepo(t, name)
		ofFork := data.Run{Created: at(20, 10), Event: "pull_request", Branch: "x", HeadRepo: "eve/fork", Fork: true}
		r.Add(ofFork, planted.Printing(planted.Unreachable))
		repos = append(repos, r)
	}
	same(t, "the shared causes", nil, sharedOf(build(repos...)))
}

func TestAnOutageIsOneThingToFix(t *testing.T) {
	outage := []utc.Time{at(27, 10), at(27, 11)}
	a := newRepo(t, "a").stumbles(planted.Unreachable, outage...).stumbles(planted.DiskFull, at(26, 1), at(28, 1))
	b := newRepo(t, "b").stumbles(npmRefused, outage...)
	record := build(a, b)

	same(t, "what to fix", []toFix{
		{Name: registry, Repos: []string{"a", "b"}},
		{Name: planted.DiskFull, Repos: []string{"a"}},
	}, fixesOf(record))
	// Each of the outage's four re-runs cost what one of the disk's two did.
	same(t, "its re-runs", 2*record.FixFirst[1].Harm.RerunSeconds, record.FixFirst[0].Harm.RerunSeconds)
	same(t, "its explanation", "It failed 4 jobs in 2 repositories on 2026-10-01, of which 4 passed on a re-run.",
		record.FixFirst[0].Explanation)
}

func TestAnOldOutageIsHistory(t *testing.T) {
	a := newRepo(t, "a").stumbles(planted.Unreachable, at(3, 10))
	b := newRepo(t, "b").stumbles(planted.Unreachable, at(3, 10))
	record := build(a, b)

	same(t, "the shared causes", 1, len(record.Shared))
	same(t, "what to fix", 0, len(record.FixFirst))
	same(t, "the new ones", 0, len(record.Changes.NewShared))
}

func TestAnOutageThatLeftABranchRedIsBrokenAndNew(t *testing.T) {
	a := newRepo(t, "a").stumbles(planted.Unreachable, at(29, 22))
	b := newRepo(t, "b")
	b.Add(data.Run{Created: at(29, 23) + 10*utc.Minute}, planted.Printing(planted.Unreachable))
	record := build(a, b)

	same(t, "what to fix", []toFix{{Name: registry, Repos: []string{"a", "b"}, Broken: true}}, fixesOf(record))
	same(t, "the new ones", []string{record.Shared[0].ID}, record.Changes.NewShared)
}
