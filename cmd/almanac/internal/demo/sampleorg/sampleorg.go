// Package sampleorg makes up the synthetic organisation of the demo. plot.go says what happens in which repository.
package sampleorg

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"almanac/cmd/almanac/internal/demo/fakehub"
	"almanac/cmd/almanac/internal/demo/sample"
	"almanac/data"
)

const (
	// Org is the organisation's name.
	Org = "synthetic-co"
	// Config is its almanac.toml.
	Config = `org = "` + Org + `"

# The private repository is made up too, so it may be shown anywhere.
[publish]
make_private_data_public = true
make_private_logs_public = true
`

	day = 24 * time.Hour
	// days is the length of its history: two windows, so that there is a trend.
	days = 62
)

// Worlds makes up each repository's weeks before end. The same things happen whatever the end, each as long before it.
func Worlds(end time.Time) []*fakehub.World {
	var worlds []*fakehub.World
	for i, p := range projects {
		number := int64(i + 1)
		s := &story{
			project: p,
			world:   &fakehub.World{ID: number, Repo: Org + "/" + p.name, Private: p.private, ActionsOff: p.actionsOff},
			rng:     rand.New(rand.NewPCG(uint64(number), 11)),
			end:     end.UTC().Truncate(time.Second),
		}
		s.play()
		slices.SortStableFunc(s.world.Runs, func(a, b *fakehub.Run) int { return a.Created.Compare(b.Created) })
		for j, run := range s.world.Runs {
			run.ID = number*10_000 + int64(j)
		}
		worlds = append(worlds, s.world)
	}
	return worlds
}

// story is one repository's history while it is being played.
type story struct {
	project
	world *fakehub.World
	rng   *rand.Rand
	end   time.Time
}

func (s *story) play() {
	if s.every == 0 {
		return
	}
	// The last day's changes are set by the plot.
	for ago := days * day; ago > max(s.idle, day); ago -= s.every {
		s.change(ago - s.between(0, s.every/2))
	}
	for _, ago := range s.alsoAt {
		s.change(ago)
	}
}

func (s *story) between(least, most time.Duration) time.Duration {
	return (least + time.Duration(s.rng.Int64N(int64(most-least)))).Truncate(time.Second)
}

func (s *story) newSHA() string {
	return fmt.Sprintf("%016x%016x%08x", s.rng.Uint64(), s.rng.Uint64(), s.rng.Uint32())
}

// change plays a pull request, from its first push to the run of its merge.
func (s *story) change(ago time.Duration) {
	now := s.end.Add(-ago)
	number := len(s.world.Pulls) + 1
	pull := &fakehub.Pull{
		Number:   number,
		Title:    titles[s.rng.IntN(len(titles))],
		Branch:   fmt.Sprint("change-", number),
		MergeSHA: s.newSHA(),
		Created:  now,
	}
	s.world.Pulls = append(s.world.Pulls, pull)
	if s.rng.Float64() < s.hasty {
		s.push(pull, now)
		now = now.Add(s.between(time.Minute, 3*time.Minute))
	}
	pull.Merged = s.push(pull, now).Add(s.between(5*time.Minute, 20*time.Minute))
	s.run(&fakehub.Run{
		Event:   "push",
		Branch:  fakehub.DefaultBranch,
		SHA:     pull.MergeSHA,
		Title:   fmt.Sprintf("%s (#%d)", pull.Title, number),
		Created: pull.Merged.Add(3 * time.Second),
	})
}

// push adds a commit to a pull request, and gives the time at which its runs have ended.
func (s *story) push(pull *fakehub.Pull, now time.Time) time.Time {
	pull.SHA = s.newSHA()
	run := fakehub.Run{Branch: pull.Branch, SHA: pull.SHA, Title: pull.Title, Created: now.Add(5 * time.Second)}
	if s.buildsTwice {
		ofPush := run
		ofPush.Event = "push"
		s.run(&ofPush)
	}
	run.Event = "pull_request"
	run.Pull = pull.Number
	return s.run(&run)
}

// run plays a run and, if it had bad luck, a re-run of what failed. It gives the time at which that ended.
func (s *story) run(run *fakehub.Run) time.Time {
	run.Workflow = "ci.yml"
	s.world.Runs = append(s.world.Runs, run)
	first := &fakehub.Attempt{Started: run.Created}
	for _, plan := range s.jobs {
		first.Jobs = append(first.Jobs, s.playJob(plan, run, first))
	}
	conclude(run, first)
	if first.Conclusion == data.Success || s.isBroken(run) {
		return first.Ended
	}

	second := &fakehub.Attempt{Started: first.Ended.Add(s.between(10*time.Minute, 40*time.Minute))}
	if s.during(registryDown, second.Started) {
		second.Started = s.end.Add(-registryDown.until).Add(s.between(time.Minute, 20*time.Minute))
	}
	for i, job := range first.Jobs {
		if job.Conclusion == data.Failure {
			job = s.playJob(s.jobs[i], run, second)
		}
		second.Jobs = append(second.Jobs, job)
	}
	conclude(run, second)
	return second.Ended
}

func conclude(run *fakehub.Run, attempt *fakehub.Attempt) {
	attempt.Conclusion = data.Success
	for _, job := range attempt.Jobs {
		if job.Conclusion == data.Failure {
			attempt.Conclusion = data.Failure
		}
		if ended := job.Completed.Add(2 * time.Second); ended.After(attempt.Ended) {
			attempt.Ended = ended
		}
	}
	run.Attempts = append(run.Attempts, attempt)
}

func (s *story) playJob(plan jobPlan, run *fakehub.Run, attempt *fakehub.Attempt) *fakehub.Job {
	isRerun := len(run.Attempts) > 0
	job := &fakehub.Job{
		Name:       plan.name,
		Conclusion: data.Success,
		Labels:     plan.labels,
		Runner:     fmt.Sprint("GitHub Actions ", 1_000_000+s.rng.IntN(1_000_000)),
		Started:    attempt.Started.Add(s.between(3*time.Second, 25*time.Second)),
	}
	if slices.Equal(plan.labels, onRacks) {
		job.Runner = s.nextRack(isRerun)
	}
	takes := plan.takes
	if s.during(plan.slower, job.Started) {
		takes = takes * 3 / 2
	}
	takes = s.between(takes*94/100, takes*106/100)
	if trouble := s.troubleOf(plan, run, job, isRerun); trouble != nil {
		takes /= 2
		job.Conclusion = data.Failure
		job.Annotations = []fakehub.Annotation{{Message: "Process completed with exit code 1."}}
		sample.FailWith(job, trouble.script, trouble.output)
	}
	job.Completed = job.Started.Add(takes.Truncate(time.Second))
	job.Steps = []fakehub.Step{{Name: "Run", Conclusion: job.Conclusion, Took: job.Completed.Sub(job.Started)}}
	return job
}

// nextRack never gives a re-run to the bad runner.
func (s *story) nextRack(isRerun bool) string {
	if isRerun {
		return racks[0]
	}
	return racks[s.rng.IntN(len(racks))]
}

// troubleOf is what makes a job fail, or nil.
func (s *story) troubleOf(plan jobPlan, run *fakehub.Run, job *fakehub.Job, isRerun bool) *trouble {
	switch {
	case plan.breaks != nil && s.isBroken(run):
		return plan.breaks
	case isRerun:
		return nil
	case plan.downloads != nil && s.during(registryDown, job.Started):
		return plan.downloads
	case job.Runner == badRunner && s.during(diskFull, job.Started):
		return noSpace
	case plan.flakes != nil && s.rng.Float64() < flakeRate:
		return plan.flakes
	}
	return nil
}

func (s *story) isBroken(run *fakehub.Run) bool {
	return run.Branch == fakehub.DefaultBranch && s.during(s.broken, run.Created)
}

func (s *story) during(p period, t time.Time) bool {
	ago := s.end.Sub(t)
	return ago <= p.since && ago > p.until
}
