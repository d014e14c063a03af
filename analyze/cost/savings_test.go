package cost_test

import (
	"fmt"
	"strings"
	"testing"

	"almanac/analyze/cost"
	"almanac/analyze/history"
	"almanac/analyze/history/planted"
	"almanac/data"
	"almanac/internal/utc"
)

// story is a history, and the saving of one kind that it should give.
type story struct {
	name  string
	plant func(*planted.History)
	// minutes is 0 if there should be no such saving, unless dollars is set.
	minutes int
	dollars float64
	// says is a part of its evidence, remedy or YAML.
	says string
}

func checkStories(t *testing.T, kind cost.SavingKind, stories []story) {
	for _, s := range stories {
		t.Run(s.name, func(t *testing.T) {
			h := private(t)
			h.AddPull(data.Pull{Number: 1, Branch: "topic", Base: "main"})
			s.plant(h)
			var want, got []cost.Amount
			if s.dollars > 0 {
				want = append(want, cost.Amount{Dollars: &s.dollars})
			} else if s.minutes > 0 {
				want = append(want, paid(s.minutes))
			}
			for _, saving := range cost.Judge(h.View("")).Savings {
				if saving.Kind != kind {
					continue
				}
				got = append(got, saving.Amount)
				if text := saving.Evidence + saving.Remedy + saving.YAML; !strings.Contains(text, s.says) {
					t.Errorf("the saving does not say %q:\n%s", s.says, text)
				}
			}
			equal(t, "worth", got, want)
		})
	}
}

var (
	ofPull  = data.Run{Event: history.PullRequest, Branch: "topic"}
	ofTopic = data.Run{Event: history.Push, Branch: "topic"}
)

// overtake adds pairs of runs. The newer of each is created 5 minutes after the older.
func overtake(h *planted.History, pairs int, run data.Run, older, newer planted.Attempt) {
	for range pairs {
		h.Add(run, older)
		later := run
		later.Created = h.Now + 5*utc.Minute
		h.Add(later, newer)
	}
}

func TestConcurrency(t *testing.T) {
	queued := attemptOf(planted.Job{Name: "test", Wait: 16 * utc.Minute, Seconds: 60})
	oneJobCancelled := failing(20)
	oneJobCancelled.Jobs = append(oneJobCancelled.Jobs, cancelled(5).Jobs...)
	goOn := func(h *planted.History) { overtake(h, 4, ofPull, lasting(20), lasting(20)) }
	checkStories(t, cost.Concurrency, []story{
		{name: "runs go on", plant: goOn, minutes: 4 * 15, says: "pull_request.number || github.run_id"},
		{
			name:    "pushes to a pull request's branch go on",
			plant:   func(h *planted.History) { overtake(h, 4, ofTopic, lasting(20), lasting(20)) },
			minutes: 4 * 15,
			says:    "(github.ref_name == 'main') && github.run_id || github.ref",
		},
		{
			name: "one was cancelled by hand",
			plant: func(h *planted.History) {
				overtake(h, 1, ofPull, cancelled(6), lasting(20))
				goOn(h)
			},
			minutes: 4 * 15,
		},
		{
			name: "a group has just been added",
			plant: func(h *planted.History) {
				goOn(h)
				overtake(h, 1, ofPull, cancelled(5), lasting(20))
			},
		},
		{
			name: "the workflow is retired",
			plant: func(h *planted.History) {
				goOn(h)
				h.Wait(20 * utc.Day)
			},
		},
		{name: "only twice", plant: func(h *planted.History) { overtake(h, 2, ofPull, lasting(20), lasting(20)) }},
		{name: "cancelled", plant: func(h *planted.History) { overtake(h, 4, ofPull, cancelled(8), lasting(20)) }},
		{
			name:  "a job's group",
			plant: func(h *planted.History) { overtake(h, 4, ofPull, oneJobCancelled, lasting(9)) },
		},
		{name: "a group that queues", plant: func(h *planted.History) { overtake(h, 4, ofPull, lasting(20), queued) }},
		{
			name:  "default branch",
			plant: func(h *planted.History) { overtake(h, 4, data.Run{}, lasting(20), lasting(9)) },
		},
		{
			name: "the newer run awaits approval",
			plant: func(h *planted.History) {
				overtake(h, 4, ofPull, lasting(20), planted.Attempt{Conclusion: data.ActionRequired})
			},
		},
		{
			name: "the newer push does not start this workflow",
			plant: func(h *planted.History) {
				for range 4 {
					h.Add(ofPull, lasting(20))
					other := ofPull
					other.Workflow = "docs.yml"
					other.Created = h.Now + utc.Minute
					h.Add(other, lasting(1))
				}
			},
		},
	})
}

// buildTwice runs some commits under two events, each with its attempt.
func buildTwice(h *planted.History, commits int, first, second data.Run, ofFirst, ofSecond planted.Attempt) {
	for range commits {
		first.SHA = fmt.Sprint("commit", h.NewID())
		second.SHA = first.SHA
		h.Add(first, ofFirst)
		h.Add(second, ofSecond)
	}
}

func withJob(attempt planted.Attempt, job planted.Job) planted.Attempt {
	attempt.Jobs = append([]planted.Job{job}, attempt.Jobs...)
	return attempt
}

func TestPushAndPullRequest(t *testing.T) {
	twice := func(h *planted.History) { buildTwice(h, 4, ofTopic, ofPull, lasting(10), lasting(12)) }
	then := func(run data.Run, attempt planted.Attempt) func(*planted.History) {
		return func(h *planted.History) {
			twice(h)
			h.Add(run, attempt)
		}
	}
	pushing := func(attempt, ofPullRequest planted.Attempt) func(*planted.History) {
		return func(h *planted.History) { buildTwice(h, 12, ofTopic, ofPull, attempt, ofPullRequest) }
	}
	guard := planted.Job{Name: "guard", Seconds: 5}
	skipped := attemptOf(planted.Job{Name: "test", Conclusion: data.Skipped})
	ofDevelop := data.Run{Event: history.Push, Branch: "develop"}
	checkStories(t, cost.PushAndPull, []story{
		{name: "both build", plant: twice, minutes: 40, says: `branches: ["main"]`},
		{name: "a fork's pull request", plant: then(forkPull(), lasting(12)), minutes: 40},
		{
			name: "a long-lived branch stays",
			plant: func(h *planted.History) {
				h.AddPull(data.Pull{Number: 2, Branch: "other", Base: "c++/2"})
				then(data.Run{Branch: "c++/2"}, lasting(10))(h)
			},
			minutes: 40,
			says:    `branches: ["main", "c\\+\\+/2"]`,
		},
		{name: "the push trigger has been narrowed", plant: then(ofPull, lasting(12))},
		{name: "the pull request's trigger is gone", plant: then(ofTopic, lasting(12))},
		{name: "the push deploys", plant: pushing(withJob(lasting(10), planted.Job{Name: "deploy"}), lasting(10))},
		{name: "the push skips repeats", plant: pushing(withJob(skipped, guard), withJob(lasting(10), guard))},
		{name: "the pull request skips them", plant: pushing(lasting(10), skipped)},
		{name: "they share a concurrency group", plant: pushing(attemptCancelledAtOnce(), lasting(10))},
		{
			name: "a release's pull request from develop",
			plant: func(h *planted.History) {
				h.AddPull(data.Pull{Number: 2, Branch: "develop", Base: "main"})
				for number := range int32(3) {
					h.AddPull(data.Pull{Number: 3 + number, Branch: fmt.Sprint("b", number), Base: "develop"})
				}
				release := data.Run{Event: history.PullRequest, Branch: "develop"}
				buildTwice(h, 4, ofDevelop, release, lasting(10), lasting(10))
			},
		},
	})
}

func forkPull() data.Run {
	return data.Run{Event: history.PullRequest, Branch: "topic", HeadRepo: "visitor/widgets", Fork: true}
}

func attemptCancelledAtOnce() planted.Attempt {
	attempt := cancelled(0)
	attempt.Jobs[0].Seconds = 3
	return attempt
}

func TestMergeQueueAndPush(t *testing.T) {
	queue := data.Run{Event: history.MergeGroup, Branch: "gh-readonly-queue/main/pr-1-abc"}
	twice := func(h *planted.History) { buildTwice(h, 4, queue, data.Run{}, lasting(12), lasting(10)) }
	checkStories(t, cost.QueueAndPush, []story{
		{name: "both build", plant: twice, minutes: 40, says: "on 4 commits"},
		{
			name: "the push trigger is gone",
			plant: func(h *planted.History) {
				twice(h)
				for range 3 {
					h.Add(queue, lasting(12))
				}
			},
		},
		{
			name: "the push publishes",
			plant: func(h *planted.History) {
				buildTwice(h, 4, queue, data.Run{}, lasting(12), withJob(lasting(10), planted.Job{Name: "publish"}))
			},
		},
	})
}

// afterSuccesses plants twelve successes of 7 minutes, then some attempts.
func afterSuccesses(attempts ...planted.Attempt) func(*planted.History) {
	return func(h *planted.History) {
		for range 12 {
			h.Add(data.Run{}, lasting(7))
		}
		for _, attempt := range attempts {
			h.Add(data.Run{}, attempt)
		}
	}
}

func TestHungJobs(t *testing.T) {
	hang := timingOut(360)
	lostRunner := failing(40)
	lostRunner.Jobs[0].Notes = []string{"The hosted runner lost communication with the server."}
	slowLeg := attemptOf(planted.Job{Name: "test (windows)", Seconds: 50 * 60})
	checkStories(t, cost.HungJobs, []story{
		{name: "no limit", plant: afterSuccesses(hang, lasting(7)), minutes: 345, says: "run for 6 hours"},
		{
			name:    "a generous limit",
			plant:   afterSuccesses(timingOut(120), timingOut(120), lasting(7)),
			minutes: 2 * 105,
			says:    "Lower the job's limit, which stopped it only after 2h 00m.",
		},
		{name: "by hand", plant: afterSuccesses(cancelled(90), lasting(7)), minutes: 75, says: "timeout-minutes: 15"},
		{name: "a slow leg", plant: afterSuccesses(slowLeg, hang, lasting(7)), minutes: 260, says: "minutes: 100"},
		{name: "a close limit", plant: afterSuccesses(timingOut(20), timingOut(20), lasting(7))},
		{name: "a limit has been added", plant: afterSuccesses(hang, timingOut(15), lasting(7))},
		{name: "it has not passed since", plant: afterSuccesses(hang)},
		{name: "its runner was lost", plant: afterSuccesses(lostRunner, lasting(7))},
		{
			name: "too few successes",
			plant: func(h *planted.History) {
				h.Add(data.Run{}, hang)
				h.Add(data.Run{}, lasting(7))
			},
		},
	})
}

// shortChecks plants runs with four jobs of 10 seconds, after edit has had each.
func shortChecks(runs int, edit func(number int, job *planted.Job)) func(*planted.History) {
	return func(h *planted.History) {
		for range runs {
			var attempt planted.Attempt
			for number := range 4 {
				job := planted.Job{Name: fmt.Sprint("check ", number), Seconds: 10}
				edit(number, &job)
				attempt.Jobs = append(attempt.Jobs, job)
			}
			h.Add(data.Run{}, attempt)
		}
	}
}

func asPlanted(int, *planted.Job) {}

func TestShortJobs(t *testing.T) {
	inAChain := func(number int, job *planted.Job) { job.After = utc.Time(number) * 25 * utc.Second }
	systems := []string{"ubuntu-latest", "ubuntu-24.04-arm", "windows-latest", "macos-latest"}
	onEachSystem := func(number int, job *planted.Job) { job.Labels = systems[number] }
	checkStories(t, cost.ShortJobs, []story{
		{name: "side by side", plant: shortChecks(10, asPlanted), minutes: 30, says: "40 jobs took 10s on average"},
		{name: "two minutes", plant: shortChecks(10, func(_ int, job *planted.Job) { job.Seconds = 25 }), minutes: 20},
		{name: "each needs the one before", plant: shortChecks(10, inAChain)},
		{name: "on different runners", plant: shortChecks(10, onEachSystem)},
		{name: "self-hosted", plant: shortChecks(10, func(_ int, job *planted.Job) { job.Labels = "self-hosted" })},
		{
			name: "free",
			plant: func(h *planted.History) {
				h.State.Visibility = data.VisibilityPublic
				shortChecks(10, asPlanted)(h)
			},
		},
		{
			name: "short only when there is nothing to do",
			plant: func(h *planted.History) {
				shortChecks(3, func(_ int, job *planted.Job) { job.Seconds = 600 })(h)
				shortChecks(10, asPlanted)(h)
			},
		},
		{
			name: "they have been joined",
			plant: func(h *planted.History) {
				shortChecks(10, asPlanted)(h)
				afterSuccesses()(h)
			},
		},
	})
}

func TestSlimRunner(t *testing.T) {
	onSlim := func(_ int, job *planted.Job) { job.Labels = "ubuntu-slim" }
	checkStories(t, cost.SlimRunner, []story{
		{name: "many", plant: shortChecks(100, asPlanted), dollars: 1.6, says: "runs-on: ubuntu-slim"},
		{name: "not worth a dollar", plant: shortChecks(50, asPlanted)},
		{
			name: "they have moved",
			plant: func(h *planted.History) {
				shortChecks(100, asPlanted)(h)
				shortChecks(1, onSlim)(h)
			},
		},
		{
			name: "they need Docker",
			plant: func(h *planted.History) {
				shortChecks(100, asPlanted)(h)
				steps := h.RowsOn(h.Now).Steps
				for i := range steps {
					steps[i].Name = "Initialize containers"
				}
			},
		},
	})
}

func TestWholeReruns(t *testing.T) {
	build := planted.Job{Name: "build", Seconds: 300}
	rerunning := func(runs int, first, again planted.Job) func(*planted.History) {
		return func(h *planted.History) {
			for range runs {
				h.Add(data.Run{}, withJob(failing(2), first), withJob(lasting(2), again))
			}
		}
	}
	carried := build
	carried.CarriedOver = true
	dependent := build
	dependent.After = 3 * utc.Minute
	checkStories(t, cost.WholeReruns, []story{
		{name: "all jobs", plant: rerunning(3, build, build), minutes: 15, says: "In 3 runs"},
		{name: "only twice", plant: rerunning(2, build, build)},
		{name: "failed jobs", plant: rerunning(3, build, carried)},
		{name: "a job that follows the failed one", plant: rerunning(3, dependent, dependent)},
	})
}

func TestFailingSchedule(t *testing.T) {
	// Each letter is a night: f if it failed, and p if it passed.
	nights := func(letters string) func(*planted.History) {
		return func(h *planted.History) {
			h.Pace = utc.Day
			outcomes := map[rune]planted.Attempt{'f': failing(30), 'p': lasting(30)}
			for _, letter := range letters {
				h.Add(data.Run{Event: history.Schedule}, outcomes[letter])
			}
		}
	}
	checkStories(t, cost.RedSchedule, []story{
		{name: "for weeks", plant: nights("pffffffffffffffff"), minutes: 9 * 30, says: "Its last 16 scheduled runs"},
		{name: "for days", plant: nights("pfffffffff")},
		{name: "mended", plant: nights("ffffffffffffffffp")},
	})
}

func TestSavingsThatOverlapAreNotAddedUp(t *testing.T) {
	h := private(t)
	h.AddPull(data.Pull{Number: 1, Branch: "topic", Base: "main"})
	h.Pace = 10 * utc.Hour
	buildTwice(h, 6, ofTopic, ofPull, lasting(7), lasting(7))
	buildTwice(h, 1, ofTopic, ofPull, timingOut(360), lasting(7))
	h.Add(data.Run{Workflow: "other.yml"}, lasting(1))
	got := cost.Judge(h.View(""))

	worths := map[cost.SavingKind]cost.Amount{}
	for _, saving := range got.Savings {
		worths[saving.Kind] = saving.Amount
		equal(t, string(saving.Kind)+" overlaps", saving.Overlaps, true)
	}
	equal(t, "each", worths, map[cost.SavingKind]cost.Amount{cost.PushAndPull: paid(402), cost.HungJobs: paid(345)})
	equal(t, "together", got.Saveable, paid(402))
	equal(t, "in a sum", cost.Sum(map[string]*cost.Cost{"acme/a": &got}).Savings[0].Repo, "acme/a")
	equal(t, "in brief", got.Brief().Savings, got.Savings)
}

func TestAFilterChangesASavingsWorthAndNotItsEvidence(t *testing.T) {
	h := private(t)
	overtake(h, 4, ofPull, lasting(20), lasting(20))
	only := ofPull
	only.ID = 7
	h.Add(only, lasting(30))
	only.ID = 8
	only.Created = h.Now + 5*utc.Minute
	h.Add(only, lasting(20))
	got := cost.Judge(h.Load("", history.Filter{Runs: []int64{7}}).At(h.Window()))
	equal(t, "worth", got.Saveable, paid(25))
	equal(t, "runs", got.Savings[0].RunIDs, []int64{7})
}

func TestGitHubsOwnWorkflowsGetNoAdvice(t *testing.T) {
	h := private(t)
	for i := range 14 {
		attempt := lasting(7)
		if i == 12 {
			attempt = timingOut(360)
		}
		h.Add(data.Run{Event: "dynamic", Workflow: "codeql"}, attempt)
	}
	equal(t, "savings", len(cost.Judge(h.View("")).Savings), 0)
}
