package sample

import (
	"math/rand/v2"
	"time"

	"almanac/cmd/almanac/internal/demo/fakehub"
	"almanac/data"
)

// The guide's workflow is new, and was written in haste: it runs on every push as well as on pull requests, and has
// neither a concurrency group nor a time limit.
const (
	guideWorkflow   = "guide.yml"
	firstGuideRunID = 30_000
	guideAge        = 12 * day
	// hungGuideHead is the number of the head whose push hangs.
	hungGuideHead = 18
)

// addGuideRuns runs the guide's workflow on the heads of the newer pull requests. Like the storefront's, it has luck of
// its own.
func addGuideRuns(world *fakehub.World, end time.Time) {
	s := &story{world: world, rng: rand.New(rand.NewPCG(13, 17))}
	heads := 0
	for i, ci := range world.Runs {
		if ci.Workflow != ciWorkflow || ci.Event != pullEvent || end.Sub(ci.Created) > guideAge {
			continue
		}
		heads++
		ofPull := *ci
		ofPull.ID = firstGuideRunID + 2*int64(i)
		ofPull.Workflow = guideWorkflow
		ofPull.Artifacts = nil
		ofPull.Attempts = []*fakehub.Attempt{s.playGuideAttempt(ci.Created, false)}
		world.Runs = append(world.Runs, &ofPull)
		if ci.Fork != "" {
			continue
		}
		ofPush := ofPull
		ofPush.ID++
		ofPush.Event = pushEvent
		ofPush.Pull = 0
		ofPush.Attempts = []*fakehub.Attempt{s.playGuideAttempt(ci.Created, heads == hungGuideHead)}
		world.Runs = append(world.Runs, &ofPush)
	}
}

func (s *story) playGuideAttempt(started time.Time, hangs bool) *fakehub.Attempt {
	const githubsLimit = 6 * time.Hour
	job := &fakehub.Job{Name: "screenshots", Labels: []string{"macos-15-xlarge"}, Runner: s.hostedRunner()}
	job.Started = started.Add(s.between(3*time.Second, 25*time.Second))
	step := fakehub.Step{Name: "Render", Conclusion: data.Success, Took: s.between(5*time.Minute, 6*time.Minute)}
	if hangs {
		step = fakehub.Step{Name: "Render", Conclusion: data.Cancelled, Took: githubsLimit}
		setLog(job, "npm run screenshots", "Waiting for the browser", "The operation was canceled.")
		job.Annotations = []fakehub.Annotation{{Message: timeoutMessage(githubsLimit)}}
	}
	finish(job, step.Conclusion, step)
	return attemptOfOneJob(started, job)
}
