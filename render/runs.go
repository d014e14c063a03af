package render

// This file holds what run.html and search.html load about runs. A day's files depend on that day's runs alone, so
// that they keep their bytes from one night to the next. Only blame, which later runs can change, and so has files of
// its own, does not. assets/runs.js reads them all.

import (
	"fmt"
	"slices"
	"strings"

	"almanac/analyze/history"
	"almanac/analyze/waterfall"
	"almanac/internal/collect"
	"almanac/internal/utc"
	"almanac/render/pages"
)

// runsInPart keeps each file small, however busy a day is.
const runsInPart = 500

// runsIndex is runs/index.js.
type runsIndex struct {
	// GitHub is the repository's address, or "".
	GitHub string        `json:"github"`
	Parts  []runsPart    `json:"parts"` // oldest first
	Jobs   []pages.Entry `json:"jobs"`
}

// runsPart is some of one day's runs. It has the files runs/NAME.js, runs/NAME-jobs.js and runs/NAME-why.js.
type runsPart struct {
	Name    string `json:"name"`
	Runs    int    `json:"runs"`
	Lowest  int64  `json:"lowest"` // of their ids
	Highest int64  `json:"highest"`
}

// change is a commit and those of a part's runs that tested it.
type change struct {
	SHA       string    `json:"sha"`
	Title     string    `json:"title,omitempty"`
	Branch    string    `json:"branch"`
	Fork      bool      `json:"fork,omitzero"`
	Pull      int       `json:"pull,omitzero"`
	PullTitle string    `json:"pullTitle,omitempty"`
	Runs      []runHead `json:"runs"`
}

type runHead struct {
	ID       int64          `json:"id"`
	Workflow string         `json:"workflow"`
	Event    string         `json:"event"`
	Created  int64          `json:"created"` // Unix seconds
	Colour   history.Colour `json:"colour"`
}

// partJobs is the attempts of a part's runs. Words has each name and state once.
type partJobs struct {
	Words    []string      `json:"words"`
	Attempts []attemptJobs `json:"attempts"`

	places map[string]int
}

// attemptJobs has a list for each field of a job, which takes a fraction of the bytes of a list of jobs.
type attemptJobs struct {
	Run        int64  `json:"run"`
	Number     int32  `json:"number"`
	Conclusion string `json:"conclusion"`
	// Start is seconds from the run's creation, and Length is 0 until the attempt has ended.
	Start     int64 `json:"start"`
	Length    int64 `json:"length"`
	Unfetched bool  `json:"unfetched,omitzero"`
	// Names and States are places in the part's words.
	Names  []int   `json:"names"`
	States []int   `json:"states"`
	Queued []int64 `json:"queued"`
	Waited []int64 `json:"waited"`
	Ran    []int64 `json:"ran"`
	Path   []int   `json:"path"` // the places of the jobs that set its length
}

// IsDataPath reports whether a path is that of a file which addData writes.
func IsDataPath(path string) bool {
	return strings.HasPrefix(path, "runs/") || strings.HasPrefix(path, "search/")
}

// addData adds a file that hands a value to receiveData, under the file's name.
func (p *plan) addData(name string, value func() any) {
	type envelope struct {
		Name  string `json:"name"`
		Value any    `json:"value"`
	}
	p.add(name+".js", func() ([]byte, error) { return asScript("receiveData", envelope{Name: name, Value: value()}) })
}

func (s *Site) addRunFiles(p *plan, drawn pages.Drawn) {
	index := runsIndex{Jobs: drawn.Jobs()}
	if isAbsolute(s.Record.RepoURL) {
		index.GitHub = s.Record.RepoURL
	}
	for _, day := range s.Record.Detail.Runs.Days {
		for i, runs := range slices.Collect(slices.Chunk(day.Runs, runsInPart)) {
			ids := collect.Map(runs, func(r waterfall.Run) int64 { return r.ID })
			name := fmt.Sprintf("%s.%d", day.Day.Date(), i+1)
			part := runsPart{Name: name, Runs: len(runs), Lowest: slices.Min(ids), Highest: slices.Max(ids)}
			index.Parts = append(index.Parts, part)
			p.addData("runs/"+name, func() any { return changesOf(runs) })
			p.addData("runs/"+name+"-jobs", func() any { return jobsOf(runs) })
			p.addData("runs/"+name+"-why", func() any { return drawn.Failures(runs) })
		}
	}
	p.addData("runs/index", func() any { return index })
}

func wholeSeconds(t utc.Time) int64 { return int64(t / utc.Second) }

func changesOf(runs []waterfall.Run) []*change {
	var changes []*change
	known := map[waterfall.Change]*change{}
	for _, r := range runs {
		c := known[r.Change]
		if c == nil {
			c = &change{
				SHA:       r.Change.SHA,
				Title:     r.Change.Title,
				Branch:    r.Change.Branch,
				Fork:      r.Change.Fork,
				Pull:      r.Change.Pull,
				PullTitle: r.Change.PullTitle,
			}
			known[r.Change] = c
			changes = append(changes, c)
		}
		c.Runs = append(c.Runs, runHead{
			ID:       r.ID,
			Workflow: r.Workflow,
			Event:    r.Event,
			Created:  wholeSeconds(r.Created),
			Colour:   r.Colour,
		})
	}
	return changes
}

func jobsOf(runs []waterfall.Run) *partJobs {
	part := &partJobs{places: map[string]int{}}
	for i := range runs {
		for _, a := range runs[i].Attempts {
			part.add(&runs[i], &a)
		}
	}
	return part
}

func (part *partJobs) add(r *waterfall.Run, a *waterfall.Attempt) {
	attempt := attemptJobs{
		Run:        r.ID,
		Number:     a.Number,
		Conclusion: a.Conclusion,
		Start:      wholeSeconds(max(a.Started-r.Created, 0)),
		Length:     wholeSeconds(max(a.Ended-max(a.Started, r.Created), 0)),
		Unfetched:  !a.JobsKnown,
	}
	for i, j := range a.Jobs {
		attempt.Names = append(attempt.Names, part.placeOf(j.Name))
		attempt.States = append(attempt.States, part.placeOf(string(j.State)))
		attempt.Queued = append(attempt.Queued, wholeSeconds(j.Queued))
		attempt.Waited = append(attempt.Waited, wholeSeconds(j.Waited))
		attempt.Ran = append(attempt.Ran, wholeSeconds(j.Ran))
		if j.OnPath {
			attempt.Path = append(attempt.Path, i)
		}
	}
	part.Attempts = append(part.Attempts, attempt)
}

func (part *partJobs) placeOf(word string) int {
	place, known := part.places[word]
	if !known {
		place = len(part.Words)
		part.places[word] = place
		part.Words = append(part.Words, word)
	}
	return place
}
