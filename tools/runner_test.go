package tools

import (
	"bufio"
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	"almanac/cmd/almanac/internal/cmdtest"
	"almanac/cmd/almanac/internal/demo/fakehub"
	"almanac/internal/collect"
)

const (
	// releaseTag is the one version that has a release.
	releaseTag = "v1.2.3"
	// ownRunID is the run that act plays.
	ownRunID = 9000
)

// makeRelease runs `make dist` for this machine, once, and returns its folder.
// It compiles as TestMain does, so that only the link is new.
var makeRelease = sync.OnceValues(func() (string, error) {
	folder := filepath.Join(scratch, "dist")
	dist := exec.Command("make", "dist",
		"DIST="+folder,
		"VERSION="+releaseTag,
		"PLATFORMS="+runtime.GOOS+"/"+runtime.GOARCH,
		"BUILD=go build -buildvcs=false -ldflags '-s -w -X main.version=$(VERSION)'",
	)
	dist.Dir = cmdtest.Project(".")
	if out, err := dist.CombinedOutput(); err != nil {
		return "", fmt.Errorf("make dist: %w\n%s", err, out)
	}
	return folder, nil
})

// runner plays a repository's workflows under act, with no containers. The actions of GitHub's that they use, and the
// programs gh, pip and pytest, are the stand-ins in testdata/runner.
type runner struct {
	*host
	t *testing.T
	// clone is the repository whose workflows are played.
	clone *cmdtest.Machine
	// action is the repository actionRepo. It has the real action, but the source of a program that only tells its
	// version, which is quick to build. Its tags are releaseTag and v1, and its main branch is a commit further on.
	action         *cmdtest.Machine
	releasedCommit string
	// settings is the flags that give act the repository's secrets and variables.
	settings []string
}

func newRunner(t *testing.T, world *fakehub.World, others ...*fakehub.World) *runner {
	t.Helper()
	r := &runner{host: newHost(t, world, others...), t: t}
	r.clone = r.newClone(t, world.Repo)
	r.action = r.newClone(t, actionRepo)
	r.action.Write("action.yml", cmdtest.ReadProject(t, "action.yml"))
	cmdtest.Must(t, os.CopyFS(r.action.Path("action"), os.DirFS(cmdtest.Project("action"))))
	r.action.Write("go.mod", "module almanac\n\ngo 1.21.0\n")
	r.action.Write("cmd/almanac/main.go", smallProgram("built"))
	r.releasedCommit = r.action.Commit()
	r.action.Run("git", "-c", "user.name=a", "-c", "user.email=a@example.org", "tag", "-m", "a release", releaseTag)
	r.action.Run("git", "tag", "v1")
	r.action.Write("README.md", "Not released yet.\n")
	r.action.Commit()
	r.action.Run("git", "push", "--quiet", "--tags", "origin", "HEAD")

	release, err := makeRelease()
	cmdtest.Must(t, err)
	cmdtest.Must(t, os.CopyFS(r.storage.Path("releases/"+releaseTag), os.DirFS(release)))
	return r
}

// smallProgram is the source of a program that prints a word and its version.
func smallProgram(word string) string {
	return fmt.Sprintf("package main\n\nvar version string\n\nfunc main() { println(%q, version) }\n", word)
}

// push commits the clone's files to the host, and returns the commit.
func (r *runner) push() string {
	r.t.Helper()
	commit := r.clone.Commit()
	r.clone.Run("git", "push", "--quiet", "origin", "HEAD")
	return commit
}

// trigger is what starts a workflow.
type trigger struct {
	event string
	// payload is the members of the event's JSON, without the braces and the repository.
	payload string
}

// played is what became of a workflow.
type played struct {
	// ofFailedSteps is what those printed, which act does not always log.
	ofFailedSteps string
	// jobs has the result of each job that ran, by the name that GitHub would show.
	jobs map[string]string
	// printed has what each job's steps printed.
	printed map[string]string
	log     string
	passed  bool
}

// passes plays a workflow that must succeed.
func (r *runner) passes(file string, on trigger) played {
	r.t.Helper()
	result := r.play(file, on)
	if !result.passed || len(result.jobs) == 0 {
		r.t.Fatalf("%s did not pass on %s:\n%s", file, on.event, result.log)
	}
	return result
}

// failedStepsLog is the file in the runner's storage that the stand-in for bash writes.
const failedStepsLog = "failed-steps.log"

// play plays one of the clone's workflows, as a new run with no artifacts. Its commit must have been pushed.
func (r *runner) play(file string, on trigger) played {
	r.t.Helper()
	cmdtest.Must(r.t, os.RemoveAll(r.storage.Path("artifacts")))
	r.storage.Write(failedStepsLog, "")
	act := r.act(".github/workflows/"+file, on)
	var stderr bytes.Buffer
	act.Stderr = &stderr
	stdout, err := act.StdoutPipe()
	cmdtest.Must(r.t, err)
	cmdtest.Must(r.t, act.Start())

	result := played{jobs: map[string]string{}, printed: map[string]string{}}
	lines := bufio.NewScanner(stdout)
	lines.Buffer(nil, 1<<24)
	for lines.Scan() {
		var entry logEntry
		if err := json.Unmarshal(lines.Bytes(), &entry); err != nil {
			entry.Message = lines.Text()
		}
		job := entry.jobName()
		result.log += fmt.Sprintf("[%s] %s\n", job, strings.TrimSpace(entry.Message))
		if entry.Printed {
			result.printed[job] += entry.Message
		}
		if entry.JobResult != "" {
			result.jobs[job] = entry.JobResult
			r.listJob(job, entry.JobResult)
		}
	}
	result.passed = act.Wait() == nil
	result.log += stderr.String()
	result.ofFailedSteps = r.storage.Read(failedStepsLog)
	return result
}

// logEntry is a line of act's log.
type logEntry struct {
	Message   string         `json:"msg"`
	Job       string         `json:"jobID"`
	Matrix    map[string]int `json:"matrix"`
	JobResult string         `json:"jobResult"`
	Printed   bool           `json:"raw_output"`
}

func (e logEntry) jobName() string {
	for _, key := range []string{"shard", "leg"} {
		if number, found := e.Matrix[key]; found {
			return fmt.Sprintf("%s (%d)", e.Job, number)
		}
	}
	return e.Job
}

// listJob shows an ended job in the API, if the world has the run that is being played. `ci needs` asks for those.
func (r *runner) listJob(name, conclusion string) {
	cmdtest.Change(r.hub, func() {
		for _, run := range r.hub.World.Runs {
			if run.ID == ownRunID {
				run.Attempts[0].Jobs = append(run.Attempts[0].Jobs, &fakehub.Job{
					Name:       name,
					Conclusion: conclusion,
					Started:    r.hub.Now.Add(-time.Minute),
					Completed:  r.hub.Now,
					Labels:     []string{"ubuntu-latest"},
				})
			}
		}
	})
}

// act prepares act's command. The jobs inherit its whole environment.
func (r *runner) act(workflow string, on trigger) *exec.Cmd {
	repo := r.hub.World.Repo
	m := cmdtest.NewMachine(r.t, nil)
	r.confine(r.t, m)
	m.Setenv("ACT_DISABLE_VERSION_CHECK", "1")
	m.Setenv("PATH", jobPath())
	m.Setenv("STORAGE", r.storage.Dir)
	m.Setenv("GOCACHE", goSetting(r.t, "GOCACHE"))
	m.Setenv("GH_TOKEN", "")
	repository := fmt.Sprintf(`"repository": {"full_name": %q, "default_branch": %q}`, repo, fakehub.DefaultBranch)
	m.Write("event.json", "{"+strings.TrimPrefix(on.payload+","+repository, ",")+"}")

	args := []string{
		on.event, "--json",
		"--directory", r.clone.Dir,
		"--workflows", r.clone.Path(workflow),
		"--eventpath", m.Path("event.json"),
		"--platform", "ubuntu-latest=-self-hosted",
		"--container-daemon-socket", "-",
		"--concurrent-jobs", "1",
		"--no-skip-checkout", // or act would copy the folder, and no job would need its token for git
		"--no-cache-server", "--action-offline-mode", "--use-new-action-cache",
		"--action-cache-path", m.Path("act"),
		"--secret", "GITHUB_TOKEN=" + jobToken,
		"--env", "GITHUB_SERVER_URL=" + r.url,
		"--env", "GITHUB_API_URL=" + r.url + "/api/v3",
		"--env", "GITHUB_GRAPHQL_URL=" + r.url + "/api/graphql",
		"--env", "GITHUB_REPOSITORY=" + repo,
		"--env", "GITHUB_RUN_ID=" + strconv.Itoa(ownRunID),
		"--env", "GITHUB_WORKFLOW_REF=" + repo + "/" + workflow + "@refs/heads/" + fakehub.DefaultBranch,
	}
	args = append(args, r.settings...)
	return m.Command("act", append(args, r.localActions(workflow)...)...)
}

// usedAction finds the repository and the ref of an action that a step uses.
var usedAction = regexp.MustCompile(`uses: ([\w-]+/[\w-]+)[\w/-]*@([\w.-]+)`)

// localActions is the flags that give act a folder for each action that a workflow needs, in any version.
func (r *runner) localActions(workflow string) []string {
	var flags []string
	for _, match := range usedAction.FindAllStringSubmatch(r.clone.Read(workflow)+r.action.Read("action.yml"), -1) {
		repo := match[1]
		folder := cmdtest.Project("tools/testdata/runner/" + repo)
		if repo == actionRepo {
			folder = r.action.Dir
		}
		if _, err := os.Stat(folder); err != nil {
			r.t.Fatalf("%s uses %s, which needs a stand-in: %v", workflow, repo, err)
		}
		flags = append(flags, "--local-repository", repo+"@"+match[2]+"="+folder)
	}
	return flags
}

// jobPath has the stand-ins, and lacks the almanac that TestMain built.
func jobPath() string {
	folders := collect.Filter(filepath.SplitList(os.Getenv("PATH")), func(dir string) bool { return dir != scratch })
	folders = append([]string{cmdtest.Project("tools/testdata/runner/bin")}, folders...)
	return strings.Join(folders, string(os.PathListSeparator))
}

func goSetting(t *testing.T, name string) string {
	t.Helper()
	value, err := exec.Command("go", "env", name).Output()
	cmdtest.Must(t, err)
	return strings.TrimSpace(string(value))
}
