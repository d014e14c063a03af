package cmdtest

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"almanac/cmd/almanac/internal/demo/fakehub"
	"almanac/cmd/almanac/internal/demo/sample"
	"almanac/data"
	"almanac/internal/collect"
)

// Now is the clock of every test.
var Now = time.Date(2026, 11, 15, 3, 17, 0, 0, time.UTC)

const (
	// Day is 24 hours.
	Day = 24 * time.Hour
	// Repo is the name of a NewWorld.
	Repo = "acme/widgets"
	// FirstRun is the id of the first run that is added to a world. Each later one has the next.
	FirstRun = 100
)

// Stamp writes a time as a flag takes it.
func Stamp(t time.Time) string { return t.Format(time.RFC3339) }

// SHA is the commit with a number.
func SHA(n int) string { return fmt.Sprintf("%040x", n) }

// NewWorld is a public repository in which nothing has happened yet.
func NewWorld() *fakehub.World {
	return &fakehub.World{Repo: Repo, URL: "https://github.example/" + Repo}
}

// RecentDays is the last days of the demo's repository, which are quicker to harvest than all of it.
func RecentDays(days int) *fakehub.World {
	since := Now.Add(-time.Duration(days) * Day)
	w := sample.World(Now)
	w.URL = "https://github.example/" + w.Repo
	w.Runs = collect.Filter(w.Runs, func(run *fakehub.Run) bool { return !run.Created.Before(since) })
	return w
}

// AddPush adds a run on main that began about five hours ago. Its one job takes a minute, and uploads a report of
// the tests if there are any. With no conclusion, it never ends.
func AddPush(w *fakehub.World, sha, workflow, conclusion string, tests ...sample.Test) *fakehub.Run {
	started := Now.Add(-5*time.Hour + time.Duration(len(w.Runs))*time.Second)
	ended := started.Add(time.Minute)
	job := &fakehub.Job{
		Name:       "test",
		Conclusion: conclusion,
		Started:    started,
		Completed:  ended,
		Labels:     []string{"ubuntu-latest"},
	}
	attempt := &fakehub.Attempt{Started: started, Ended: ended, Conclusion: conclusion, Jobs: []*fakehub.Job{job}}
	run := &fakehub.Run{
		ID:       int64(FirstRun + len(w.Runs)),
		Workflow: workflow,
		Event:    "push",
		Branch:   fakehub.DefaultBranch,
		SHA:      sha,
		Created:  started,
		Attempts: []*fakehub.Attempt{attempt},
	}
	if len(tests) > 0 {
		Upload(run, "junit", sample.JUnit(tests))
	}
	w.Runs = append(w.Runs, run)
	return run
}

// AddPull adds an open pull request with no runs. The first has the number 1, and the head of each is SHA(its number).
func AddPull(w *fakehub.World) *fakehub.Pull {
	number := len(w.Pulls) + 1
	pull := &fakehub.Pull{
		Number:  number,
		Branch:  fmt.Sprint("topic-", number),
		SHA:     SHA(number),
		Created: Now.Add(-Day),
		Files:   []string{"src/a.go"},
	}
	w.Pulls = append(w.Pulls, pull)
	return pull
}

// AddPullRun is AddPush for the head of a pull request.
func AddPullRun(w *fakehub.World, pull *fakehub.Pull, workflow, conclusion string, tests ...sample.Test) *fakehub.Run {
	run := AddPush(w, pull.SHA, workflow, conclusion, tests...)
	run.Event = "pull_request"
	run.Branch = pull.Branch
	run.Pull = pull.Number
	return run
}

// Upload gives a run an artifact, at the end of its first attempt.
func Upload(run *fakehub.Run, name string, content []byte) *fakehub.Artifact {
	artifact := &fakehub.Artifact{
		Name:    name,
		Created: run.Attempts[0].Ended,
		Content: func() []byte { return content },
	}
	run.Artifacts = append(run.Artifacts, artifact)
	return artifact
}

// Passed is a test that passed at its first try.
func Passed(id string) sample.Test { return sample.Test{ID: id, Outcome: data.TestPassed} }

// Flaky is a test that passed on a retry.
func Flaky(id, message string) sample.Test {
	return sample.Test{ID: id, Outcome: data.TestFlaky, Message: message}
}

// Failed is a test that never passed.
func Failed(id, message string) sample.Test {
	return sample.Test{ID: id, Outcome: data.TestFailed, Message: message}
}

// GreenPushes is a world with so many pushes, each of which passes its one test.
func GreenPushes(count int) *fakehub.World {
	w := NewWorld()
	for i := range count {
		AddPush(w, SHA(i+1), "ci.yml", "success", Passed("c::t"))
	}
	return w
}

// Texts from CI that would come alive in a page, if they were not escaped.
const (
	AwkwardTag       = `<img src=x onerror=alert(1)> & </script></template>`
	AwkwardAttribute = `a" onmouseover="alert(1)`
	// SecretPart is part of a made-up token, which must be in no output.
	SecretPart = "Zq7Wm2"
)

// AwkwardWorld has each of several awkward texts as a test, a message, a job, a branch, a title and a workflow.
func AwkwardWorld() *fakehub.World {
	w := NewWorld()
	for _, text := range []string{
		AwkwardTag,
		AwkwardAttribute,
		"=HYPERLINK(1)",
		"__f__alert(1)__f__",
		"a | b ` [x](https://evil.example)",
		"../../../evil",
		"line\n::error::evil",
		"gh" + "p_" + strings.Repeat(SecretPart, 6),
	} {
		pull := AddPull(w)
		pull.Title = text
		run := AddPullRun(w, pull, strings.ReplaceAll(text, "/", ""), "success", Flaky("::"+text, text))
		run.Branch = text
		run.Attempts[0].Jobs[0].Name = text
	}
	return w
}

// Named gives a world another name, as OWNER/NAME.
func Named(repo string, w *fakehub.World) *fakehub.World {
	w.Repo = repo
	w.URL = "https://github.example/" + repo
	return w
}

// Serve serves a world and any others, with the clock at Now, until the test ends.
func Serve(t testing.TB, w *fakehub.World, others ...*fakehub.World) *fakehub.Server {
	hub := fakehub.Start(w, Now, others...)
	t.Cleanup(hub.Close)
	return hub
}

// Nowhere is the address of a loopback server that answers every request with 404.
func Nowhere(t testing.TB) string {
	server := httptest.NewServer(http.NotFoundHandler())
	t.Cleanup(server.Close)
	return server.URL
}

// Change edits a world that is being served.
func Change(hub *fakehub.Server, edit func()) {
	hub.Do(func() {
		edit()
		hub.Reindex()
	})
}

// WantWrites wants the hub to have had so many requests other than GET since the last call.
func WantWrites(t testing.TB, hub *fakehub.Server, want int) {
	t.Helper()
	var writes []string
	hub.Do(func() {
		writes = collect.Filter(hub.Requests, func(request string) bool { return !strings.HasPrefix(request, "GET ") })
		hub.Requests = nil
	})
	if len(writes) != want {
		t.Errorf("want %d writes, got %q", want, writes)
	}
}

// Refuse makes the hub answer with a status to each request of a method whose path ends in suffix.
// It replaces any earlier interception.
func Refuse(hub *fakehub.Server, method, suffix string, status int) {
	hub.Do(func() {
		hub.Intercept = func(w http.ResponseWriter, r *http.Request, serve http.HandlerFunc) {
			if r.Method == method && strings.HasSuffix(r.URL.Path, suffix) {
				w.WriteHeader(status)
				return
			}
			serve(w, r)
		}
	})
}

// Recover ends any interception.
func Recover(hub *fakehub.Server) {
	hub.Do(func() { hub.Intercept = nil })
}

// Move makes a run that was added begin at another time.
func Move(run *fakehub.Run, to time.Time) {
	by := to.Sub(run.Created)
	run.Created = to
	for _, attempt := range run.Attempts {
		attempt.Started = attempt.Started.Add(by)
		attempt.Ended = attempt.Ended.Add(by)
		for _, job := range attempt.Jobs {
			job.Started = job.Started.Add(by)
			job.Completed = job.Completed.Add(by)
		}
	}
	for _, artifact := range run.Artifacts {
		artifact.Created = artifact.Created.Add(by)
	}
}

// FailedGoTest is the log of a job in which one Go test failed with a message.
func FailedGoTest(name, message string) func() []byte {
	return func() []byte {
		const output = "--- FAIL: %s (0.01s)\n    a_test.go:7: %s\nFAIL\nFAIL\texample.org/shop\t0.02s\n" +
			"##[error]Process completed with exit code 1.\n"
		return fmt.Appendf(nil, output, name, message)
	}
}
