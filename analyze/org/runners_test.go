package org_test

import (
	"fmt"
	"testing"

	"almanac/analyze/history/planted"
	"almanac/analyze/runners"
	"almanac/data"
	"almanac/internal/utc"
)

const suspect = "rack-9"

func onRunner(runner string, fails bool) planted.Attempt {
	job := planted.Job{Name: "test", Runner: runner, Labels: "self-hosted", Seconds: 60}
	if !fails {
		return planted.Attempt{Jobs: []planted.Job{job}}
	}
	job.Conclusion = data.Failure
	job.Output = planted.DiskFull
	return planted.Attempt{Conclusion: data.Failure, Jobs: []planted.Job{job}}
}

// rackedRepo has a green run each day on a good runner.
func rackedRepo(t *testing.T, name string) *repo {
	r := emptyRepo(t, name)
	for day := range utc.Time(30) {
		r.Add(data.Run{Created: at(day, 22)}, onRunner(fmt.Sprint("rack-", day%2), false))
	}
	return r
}

// failsOn adds a run on each of some days, which fails on the suspect and then passes elsewhere.
func (r *repo) failsOn(days ...utc.Time) *repo {
	for _, day := range days {
		r.Add(data.Run{Created: at(day, 9)}, onRunner(suspect, true), onRunner("rack-0", false))
	}
	return r
}

func (r *repo) passesOn(days ...utc.Time) *repo {
	for _, day := range days {
		r.Add(data.Run{Created: at(day, 9)}, onRunner(suspect, false))
	}
	return r
}

func TestARunnerThatNoRepositoryHasEnoughAgainst(t *testing.T) {
	repos := []*repo{
		rackedRepo(t, "a").failsOn(25, 28),
		rackedRepo(t, "b").failsOn(25, 27),
		rackedRepo(t, "c").failsOn(25, 29),
	}
	for _, r := range repos {
		own, _ := r.record()
		same(t, "the bad runners of "+r.name, []runners.Runner(nil), own.Runtime.Runners)
	}
	record := build(repos...)

	// The three full disks of one hour are the runner's, and no second cause.
	all := []string{"a", "b", "c"}
	want := []found{{Name: suspect, Repos: all, Jobs: 6, Spells: 1, Ongoing: true}}
	same(t, "the shared causes", want, sharedOf(record))
	same(t, "what to fix", []toFix{{Name: suspect, Repos: all}}, fixesOf(record))
	same(t, "its cause", planted.DiskFull, record.FixFirst[0].Cause)
	same(t, "the seconds of its re-runs", 6*60, record.FixFirst[0].Harm.RerunSeconds)
}

func TestARunnerThatOneRepositoryNamesIsListedOnce(t *testing.T) {
	record := build(rackedRepo(t, "a").failsOn(24, 25, 26, 27, 28, 29), rackedRepo(t, "b").failsOn(26, 27, 28))

	same(t, "the alerts", 1, record.Headline.Warnings+record.Headline.Errors)
	same(t, "what to fix", []toFix{{Name: suspect, Repos: []string{"a", "b"}}}, fixesOf(record))
}

func TestARunnerThatIsMendedOrGoneIsHistory(t *testing.T) {
	tests := map[string][]utc.Time{"mended": {24, 25, 26, 27, 28, 29}, "out of use": nil}
	for name, passes := range tests {
		t.Run(name, func(t *testing.T) {
			record := build(
				rackedRepo(t, "a").failsOn(10, 12).passesOn(passes...),
				rackedRepo(t, "b").failsOn(11, 13),
				rackedRepo(t, "c").failsOn(14, 15),
			)
			want := []found{{Name: suspect, Repos: []string{"a", "b", "c"}, Jobs: 6, Spells: 1}}
			same(t, "the shared causes", want, sharedOf(record))
			same(t, "what to fix", 0, len(record.FixFirst))
		})
	}
}

func TestARunnerIsNotBlamedFor(t *testing.T) {
	tests := map[string]func(r *repo){
		"one failure each": func(r *repo) { r.failsOn(utc.Time(r.name[0]-'a')+20).passesOn(24, 25, 26, 27, 28) },
		"what fails in one repository alone": func(r *repo) {
			if r.name == "a" {
				r.failsOn(24, 25, 26, 27, 28, 29)
			} else {
				r.passesOn(24, 25, 26)
			}
		},
		"commits that fail on other runners too": func(r *repo) {
			for day := utc.Time(22); day < 29; day++ {
				r.Add(data.Run{Created: at(day, 9)}, onRunner(suspect, true), onRunner("rack-0", true))
			}
		},
		"one commit that is run again and again": func(r *repo) {
			failing := onRunner(suspect, true)
			r.Add(data.Run{Created: at(utc.Time(r.name[0]-'a')+20, 9)}, failing, failing, failing, failing)
		},
		"a job that fails everywhere at the time": func(r *repo) {
			for hour := range utc.Time(21) {
				runner := []string{suspect, "rack-0", "rack-1"}[hour%3]
				r.Add(data.Run{Created: at(5*utc.Time(r.name[0]-'a')+10, hour)}, onRunner(runner, true))
			}
		},
	}
	for name, plant := range tests {
		t.Run(name, func(t *testing.T) {
			repos := []*repo{rackedRepo(t, "a"), rackedRepo(t, "b")}
			for _, r := range repos {
				plant(r)
			}
			same(t, "the shared causes", nil, sharedOf(build(repos...)))
		})
	}
}
