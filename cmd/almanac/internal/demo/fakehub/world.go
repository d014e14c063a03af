// Package fakehub serves made-up repositories on loopback, as GitHub's API would.
// The demo, the tests and the benchmarks share it.
package fakehub

import (
	"bytes"
	"time"

	"github.com/klauspost/compress/zip"

	"almanac/internal/collect"
)

// DefaultBranch is that of a world which names no other.
const DefaultBranch = "main"

// Bot is the user that the server's token writes as.
const Bot = "github-actions[bot]"

// World is a repository's whole history. The server shows as much of it as its clock has reached.
type World struct {
	ID            int64    // 0 stands for 1 in a server's first world; the others are given one
	Repo          string   // OWNER/NAME
	FormerNames   []string // they redirect to Repo
	URL           string   // of its web pages, if it is to seem to have any
	DefaultBranch string   // "" stands for the constant DefaultBranch
	Private       bool
	Archived      bool
	// ActionsOff and PullsOff make those parts of its API answer 404.
	ActionsOff bool
	PullsOff   bool
	// Hidden makes it seem not to exist, as when it is deleted or the token cannot see it.
	Hidden bool
	// Pages is the build type of its Pages site (workflow or legacy), or "" if it has none.
	Pages string
	// Retention is the age at which a run is deleted, with all that it has. With 0, none is.
	Retention time.Duration
	Runs      []*Run
	Pulls     []*Pull
	// Parents lists the parents of merge commits.
	Parents map[string][]string

	issues []*Issue // unless it is a server's first world
}

// Run is a workflow run.
type Run struct {
	ID       int64
	Workflow string // the file's name
	Event    string
	Branch   string
	SHA      string
	// Title is the commit's message. Its first line is also the title that GitHub displays.
	Title     string
	Fork      string // the owner of the head repository, if that is another
	Pull      int
	Created   time.Time
	Attempts  []*Attempt
	Artifacts []*Artifact
}

// Attempt is one try of a run. With no conclusion, it never ends.
type Attempt struct {
	Started, Ended time.Time
	Conclusion     string
	Jobs           []*Job
}

// Job is a job, the copy of one, or with no labels a check run.
type Job struct {
	Name, Conclusion string
	// Created is when it joined the queue. The zero time stands for its attempt's start.
	Created            time.Time
	Started, Completed time.Time
	Labels             []string
	// Runner is the name of its runner. If it is empty, the job gets one that is made from its position.
	Runner string
	// NoRunner marks a job that no runner ever took. GitHub gives it a start time all the same.
	NoRunner    bool
	Steps       []Step
	Annotations []Annotation // they are shown once the job has ended
	// Log makes its log when that is asked for. If it is nil, the storage host answers 404, as for a lost runner.
	Log func() []byte
	// LogExpired makes the API answer 410 for its log.
	LogExpired bool
}

// Step is a step. Each begins when the one before it ends.
type Step struct {
	Name, Conclusion string
	Took             time.Duration
}

// Annotation is a message on a job.
type Annotation struct {
	Level   string // failure, warning or notice; "" stands for failure
	Message string
}

// Artifact is an upload. Its content is made when it is asked for.
type Artifact struct {
	ID               int64 // with 0, the server chooses one
	Name             string
	Created, Expires time.Time
	Size             int64 // as listed; 0 stands for 4096
	Digest           string
	Content          func() []byte
	// Deleted takes it out of the listings, as "re-run all jobs" does.
	Deleted time.Time
	run     *Run
}

// Pull is a pull request.
type Pull struct {
	Number             int
	Title, Branch, SHA string
	Fork               string
	Created, Merged    time.Time
	// MergeSHA is the commit that merges it. As on GitHub, it is also shown before the merge.
	MergeSHA string
	Labels   []string
	// Files are its paths; "old>new" is a rename. Unlisted is how many more GitHub would not list.
	Files    []string
	Unlisted int
}

// Issue is an issue, or the comments of a pull request.
type Issue struct {
	Number            int
	Title, Body, User string
	Labels            []string
	Assignees         []string
	Created, Closed   time.Time
	Comments          []Comment
}

// Comment is a comment.
type Comment struct{ User, Body string }

// Zip packs files, with compression or, to be quick, without.
func Zip(files map[string][]byte, compress bool) []byte {
	method := zip.Store
	if compress {
		method = zip.Deflate
	}
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	for _, name := range collect.SortedKeys(files) {
		// Writing to memory cannot fail.
		member, _ := archive.CreateHeader(&zip.FileHeader{Name: name, Method: method})
		_, _ = member.Write(files[name])
	}
	_ = archive.Close()
	return packed.Bytes()
}
