package sample

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"time"

	"almanac/cmd/almanac/internal/demo/fakehub"
	"almanac/data"
)

// The storefront's workflow uploads no reports, so all that is known of its failures comes from its logs.
const (
	webWorkflow   = "web.yml"
	firstWebRunID = 20_000
)

// webFailure is a way in which the storefront's job fails.
type webFailure struct {
	chance float64
	step   string
	script string
	// output has a place for a number that varies.
	output string
	// ownFault is set if a re-run would not cure it. It then befalls only a draft, which a later push replaces.
	ownFault bool
}

var webFailures = []webFailure{
	{
		chance: 0.05,
		step:   "Install",
		script: "npm ci",
		output: `npm error code ECONNRESET
npm error network request to https://packages.synthetic.example/ui/-/ui-2.%d.0.tgz failed, reason: socket hang up`,
	},
	{
		chance: 0.04,
		step:   "Test",
		script: "npx jest",
		output: `FAIL src/checkout.test.ts
  ● Checkout › shows the receipt

    thrown: "Exceeded timeout of 5000 ms for a test."

      at src/checkout.test.ts:%d:3

Test Suites: 1 failed, 11 passed, 12 total
Tests:       1 failed, 83 passed, 84 total`,
	},
	{
		chance: 0.015,
		step:   "Build",
		script: "npm run build",
		output: `transforming %d modules
FATAL ERROR: Reached heap limit Allocation failed - JavaScript heap out of memory`,
	},
	{
		chance:   0.08,
		step:     "Build",
		script:   "npx tsc --noEmit",
		output:   `src/cart.ts(%d,7): error TS2322: Type 'string' is not assignable to type 'number'.`,
		ownFault: true,
	},
	{
		chance: 0.08,
		step:   "Lint",
		script: "npx eslint src",
		output: `src/prices.ts
  %d:7  error  'discount' is assigned a value but never used  no-unused-vars

✖ 1 problem (1 error, 0 warnings)`,
		ownFault: true,
	},
}

// brokenImport fails the storefront's build on the default branch, from the merge of deliveryDates to that of
// restoredDates. Its pull request passed, as the file that it imports was still there.
var brokenImport = webFailure{
	step:   "Build",
	script: "npx tsc --noEmit",
	output: `src/delivery.ts(3,%d): error TS2307: Cannot find module './dates' or its corresponding type declarations.`,
}

// addWebRuns runs the storefront's workflow on each head of a pull request, and on each push to the default branch.
// It has luck of its own, so that the rest of the history does not depend on it.
func addWebRuns(world *fakehub.World) {
	s := &story{world: world, rng: rand.New(rand.NewPCG(7, 11))}
	finalHeads := map[string]bool{}
	for _, p := range world.Pulls {
		finalHeads[p.SHA] = true
	}
	for i, ci := range world.Runs {
		if ci.Workflow != ciWorkflow || ci.Event != pullEvent {
			continue
		}
		web := webRunBeside(ci, i)
		failure := s.drawWebFailure(!finalHeads[ci.SHA])
		web.Attempts = []*fakehub.Attempt{s.playWebAttempt(ci.Created, failure)}
		if failure != nil && !failure.ownFault {
			noticed := web.Attempts[0].Ended.Add(s.between(2*time.Minute, 12*time.Minute))
			web.Attempts = append(web.Attempts, s.playWebAttempt(noticed, nil))
		}
		world.Runs = append(world.Runs, web)
	}
	s.addWebPushes()
}

func (s *story) addWebPushes() {
	var failure *webFailure
	for i, ci := range s.world.Runs {
		if ci.Workflow != ciWorkflow || ci.Event != pushEvent {
			continue
		}
		if strings.HasPrefix(ci.Title, deliveryDates) {
			failure = &brokenImport
		} else if strings.HasPrefix(ci.Title, restoredDates) {
			failure = nil
		}
		web := webRunBeside(ci, i)
		web.Attempts = []*fakehub.Attempt{s.playWebAttempt(ci.Created, failure)}
		s.world.Runs = append(s.world.Runs, web)
	}
}

// webRunBeside starts with the same event as a run of ci.yml, which has this place among the world's runs.
func webRunBeside(ci *fakehub.Run, place int) *fakehub.Run {
	web := *ci
	web.ID = firstWebRunID + int64(place)
	web.Workflow = webWorkflow
	web.Artifacts = nil
	return &web
}

// drawWebFailure returns nil if the job is to pass.
func (s *story) drawWebFailure(isDraft bool) *webFailure {
	for i, failure := range webFailures {
		if s.chance(failure.chance) && (isDraft || !failure.ownFault) {
			return &webFailures[i]
		}
	}
	return nil
}

func (s *story) playWebAttempt(started time.Time, failure *webFailure) *fakehub.Attempt {
	job := &fakehub.Job{Name: "storefront", Labels: hostedLabels, Runner: s.hostedRunner()}
	job.Started = started.Add(s.between(3*time.Second, 25*time.Second))
	step := fakehub.Step{Name: "Test", Conclusion: data.Success, Took: s.between(170*time.Second, 200*time.Second)}
	if failure != nil {
		step = fakehub.Step{Name: failure.step, Conclusion: data.Failure, Took: step.Took / 2}
		FailWith(job, failure.script, fmt.Sprintf(failure.output, 10+s.rng.IntN(80)))
	}
	finish(job, step.Conclusion, step)
	return attemptOfOneJob(started, job)
}

func attemptOfOneJob(started time.Time, job *fakehub.Job) *fakehub.Attempt {
	return &fakehub.Attempt{
		Started:    started,
		Ended:      job.Completed.Add(3 * time.Second),
		Conclusion: job.Conclusion,
		Jobs:       []*fakehub.Job{job},
	}
}
