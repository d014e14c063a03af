// Package sample makes up the synthetic repository of the demo, and the files that tests plant in others.
package sample

import (
	_ "embed"
	"fmt"
	"math/rand/v2"
	"strings"
	"time"

	"almanac/cmd/almanac/internal/demo/fakehub"
)

// Repo is the demo repository's name.
const Repo = "synthetic/shop"

// The story, in days before the end.
const (
	Days         = 62
	resizedAt    = 20 // the tier cluster gets twice the vCPUs
	splitAt      = 17 // the battery goes from two shards to four
	fixedAt      = 19 // a flaky test is mended
	onsetAt      = 9  // another begins to flake
	slowerAt     = 12 // the Go build gets slower
	outageAt     = 6  // a database is down for one run
	brokenAt     = 2  // a test breaks in the nightly's soak
	allowlistAge = 9
)

const day = 24 * time.Hour

//go:embed almanac.toml
var configuration string

// Config is the demo's almanac.toml.
func Config(end time.Time) string {
	return strings.ReplaceAll(configuration, "{{added}}", end.UTC().Add(-allowlistAge*day).Format(time.DateOnly))
}

type story struct {
	*fakehub.World
	rng      *rand.Rand
	end      time.Time
	outageIn bool
}

// World makes up the weeks before end. The same end gives the same world.
func World(end time.Time) *fakehub.World {
	s := &story{World: &fakehub.World{Repo: Repo}, rng: rand.New(rand.NewPCG(3, 5)), end: end.UTC().Truncate(time.Second)}
	for ago := Days; ago > 0; ago-- {
		morning := s.end.Add(-time.Duration(ago) * day)
		s.play(s.newRun("nightly.yml", "schedule", fakehub.DefaultBranch, s.sha(), morning.Add(2*time.Hour)), true)
		pulls := 2 + s.rng.IntN(3)
		if ago%7 > 4 { // a quiet weekend
			pulls = 1
		}
		for i := range pulls {
			s.pullRequest(morning.Add(time.Duration(4+4*i)*time.Hour + s.between(0, time.Hour)))
		}
	}
	return s.World
}

func (s *story) sha() string {
	return fmt.Sprintf("%016x%016x%08x", s.rng.Uint64(), s.rng.Uint64(), s.rng.Uint32())
}

func (s *story) chance(p float64) bool { return s.rng.Float64() < p }

func (s *story) between(least, most time.Duration) time.Duration {
	return (least + time.Duration(s.rng.Int64N(int64(most-least)))).Truncate(time.Second)
}

// after reports whether a run came after an event of the story.
func (s *story) after(r *fakehub.Run, daysAgo int) bool {
	return r.Created.After(s.end.Add(-time.Duration(daysAgo) * day))
}

func (s *story) newRun(workflow, event, branch, sha string, at time.Time) *fakehub.Run {
	r := &fakehub.Run{ID: 8100 + int64(len(s.Runs)), Workflow: workflow, Event: event, Branch: branch, SHA: sha, Created: at}
	s.Runs = append(s.Runs, r)
	return r
}

var changes = []string{"Round taxes half up", "Cache the price list", "Retry the mail relay", "Index search by prefix", "Tidy the cart's tests", "Page the order history", "Explain refunds in the guide"}

// pullRequest plays its pushes, the merge queue and the push to the default branch.
func (s *story) pullRequest(at time.Time) {
	pull := &fakehub.Pull{Number: 300 + len(s.Pulls), Title: changes[s.rng.IntN(len(changes))], Created: at.Add(-time.Minute)}
	pull.Branch = fmt.Sprint("change-", pull.Number)
	if s.chance(0.06) {
		pull.Fork = "visitor"
	}
	s.Pulls = append(s.Pulls, pull)
	full := !strings.Contains(pull.Title, "guide")
	for pushes := 1 + s.rng.IntN(2); pushes > 0; pushes-- {
		pull.SHA = s.sha()
		superseded := pushes > 1 && s.chance(0.25)
		for _, workflow := range []string{"ci.yml", "go.yml"} {
			r := s.newRun(workflow, "pull_request", pull.Branch, pull.SHA, at)
			if r.Pull, r.Fork = pull.Number, pull.Fork; superseded {
				s.cancel(r, 3*time.Minute)
			} else {
				s.playChange(r, full, pushes > 1 && workflow == "ci.yml" && s.chance(0.15))
			}
		}
		if at = at.Add(150 * time.Second); !superseded {
			at = at.Add(s.between(30*time.Minute, 50*time.Minute))
		}
	}
	if s.chance(0.12) {
		return
	}
	merge, queue := s.sha(), fmt.Sprintf("gh-readonly-queue/main/pr-%d-%s", pull.Number, s.sha())
	for _, workflow := range []string{"ci.yml", "go.yml", "cluster.yml"} {
		s.play(s.newRun(workflow, "merge_group", queue, merge, at), full || workflow == "ci.yml")
	}
	pull.Merged = at.Add(45 * time.Minute)
	s.play(s.newRun("ci.yml", "push", fakehub.DefaultBranch, merge, pull.Merged.Add(2*time.Second)), true)
}

func (s *story) cancel(r *fakehub.Run, after time.Duration) {
	job := &fakehub.Job{Name: s.legs(r, false)[0].name, Conclusion: "cancelled", Started: r.Created.Add(100 * time.Second), Completed: r.Created.Add(after - 7*time.Second), Labels: hosted}
	r.Attempts = []*fakehub.Attempt{{Started: r.Created, Ended: r.Created.Add(after), Conclusion: "cancelled", Jobs: []*fakehub.Job{job}}}
}

func (s *story) play(r *fakehub.Run, full bool) { s.playChange(r, full, false) }

// playChange runs the legs, and runs again those that failed by bad luck. A faulty change fails for good.
func (s *story) playChange(r *fakehub.Run, full, faulty bool) {
	legs, start := s.legs(r, full), r.Created
	var before []*fakehub.Job
	for range 3 {
		a := &fakehub.Attempt{Started: start, Ended: start, Conclusion: "success"}
		r.Attempts = append(r.Attempts, a)
		for i, l := range legs {
			var job *fakehub.Job
			if before != nil && before[i].Conclusion != "failure" {
				job = before[i] // a partial re-run carries it over
			} else {
				job = s.runLeg(r, l, start, faulty)
			}
			if a.Jobs = append(a.Jobs, job); job.Completed.After(a.Ended) {
				a.Ended = job.Completed.Add(3 * time.Second)
			}
			if job.Conclusion == "failure" || job.Conclusion == "cancelled" && a.Conclusion == "success" {
				a.Conclusion = job.Conclusion
			}
		}
		if a.Conclusion != "failure" || faulty || r.Event == "schedule" || r.Event == "push" && s.chance(0.4) {
			return
		}
		before, start = a.Jobs, a.Ended.Add(s.between(2*time.Minute, 12*time.Minute))
	}
}
