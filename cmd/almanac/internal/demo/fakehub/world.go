// Package fakehub serves one made-up repository on loopback, as GitHub's API would.
// The demo, the tests and the benchmarks share it.
package fakehub

import (
	"bytes"
	"maps"
	"slices"
	"time"

	"github.com/klauspost/compress/zip"
)

// World is a repository's whole history. The server shows as much of it as its clock has reached.
type World struct {
	Repo    string
	URL     string // of its web pages, if it is to seem to have any
	Private bool
	// Pages is the build type of its Pages site (workflow or legacy), or "" if it has none.
	Pages string
	Runs  []*Run
	Pulls []*Pull
	// Parents lists the parents of merge commits.
	Parents map[string][]string
}

// DefaultBranch is that of every world.
const DefaultBranch = "main"

// Run is a workflow run.
type Run struct {
	ID                                  int64
	Workflow, Event, Branch, SHA, Title string
	Fork                                string // the owner of the head repository, if that is another
	Pull                                int
	Created                             time.Time
	Attempts                            []*Attempt
	Artifacts                           []*Artifact
}

// Attempt is one try of a run. With no conclusion, it never ends.
type Attempt struct {
	Started, Ended time.Time
	Conclusion     string
	Jobs           []*Job
}

// Job is a job, the copy of one, or with no labels a check run.
type Job struct {
	Name, Conclusion   string
	Started, Completed time.Time
	Labels             []string
	Steps              []Step
}

// Step is a step. Each begins when the one before it ends.
type Step struct {
	Name, Conclusion string
	Took             time.Duration
}

// Artifact is an upload. Its content is made when it is asked for.
type Artifact struct {
	ID               int64
	Name             string
	Created, Expires time.Time
	Size             int64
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
	Labels             []string
	// Files are its paths; "old>new" is a rename. Unlisted is how many more GitHub would not list.
	Files    []string
	Unlisted int
}

// Issue is an issue, or the comments of a pull request.
type Issue struct {
	Number            int
	Title, Body, User string
	Labels            []string
	Created, Closed   time.Time
	Comments          []Comment
}

// Comment is a comment.
type Comment struct{ User, Body string }

// Bot is the user that the server's token writes as.
const Bot = "github-actions[bot]"

// Zip packs files, with compression or, to be quick, without.
func Zip(files map[string][]byte, compress bool) []byte {
	var packed bytes.Buffer
	archive, method := zip.NewWriter(&packed), zip.Store
	if compress {
		method = zip.Deflate
	}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		w, _ := archive.CreateHeader(&zip.FileHeader{Name: name, Method: method}) // to memory
		_, _ = w.Write(files[name])
	}
	_ = archive.Close()
	return packed.Bytes()
}
