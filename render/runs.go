package render

// This file holds what run.html and search.html load about runs. A day's files depend on that day's runs alone, so
// that they keep their bytes from one night to the next. Only blame, which later runs can change, and so has files of
// its own, does not. A very busy repository's jobs change once more, when their day runs out of room. assets/runs.js
// reads them all.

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

const (
	// runsInPart keeps each file small, however busy a day is.
	runsInPart = 500
	// mostJobsDrawn is about 15 MB. The days before those that have so many keep only the jobs of runs that were not
	// green.
	mostJobsDrawn = 1_000_000
)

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

// The files of a part have a list for each field, which takes a fraction of the bytes of a list of objects.
// A field of the type word is a place in the file's words, and a run's id is counted from the part's lowest.
type word int

// vocabulary has each text of a file once.
type vocabulary struct {
	Words []string `json:"words"`

	places map[string]word
}

func newVocabulary(expectedWords int) vocabulary {
	return vocabulary{Words: make([]string, 0, expectedWords), places: make(map[string]word, expectedWords)}
}

func (v *vocabulary) word(text string) word {
	place, known := v.places[text]
	if !known {
		place = word(len(v.Words))
		v.places[text] = place
		v.Words = append(v.Words, text)
	}
	return place
}

// partRuns is runs/NAME.js: a part's runs, and the commits that they tested.
type partRuns struct {
	vocabulary

	// Began is the first run's creation, in Unix seconds.
	Began   int64 `json:"began"`
	Changes struct {
		SHA       []word `json:"sha"`
		Title     []word `json:"title"`
		Branch    []word `json:"branch"`
		Pull      []int  `json:"pull"`
		PullTitle []word `json:"pullTitle"`
		OfForks   []int  `json:"ofForks"` // the places of those that are a fork's
	} `json:"changes"`
	Runs struct {
		ID       []int64 `json:"id"`
		Change   []int   `json:"change"`
		Workflow []word  `json:"workflow"`
		Event    []word  `json:"event"`
		Created  []int64 `json:"created"` // seconds from Began
		Colour   []word  `json:"colour"`
	} `json:"runs"`
}

// partJobs is runs/NAME-jobs.js: the attempts of a part's runs, and then their jobs in the same order.
type partJobs struct {
	vocabulary

	// Thin is set if the jobs of green runs are left out.
	Thin     bool `json:"thin"`
	Attempts struct {
		Run        []int64 `json:"run"`
		Number     []int32 `json:"number"`
		Conclusion []word  `json:"conclusion"`
		// Start is seconds from the run's creation, and Length is 0 until the attempt has ended.
		Start  []int64 `json:"start"`
		Length []int64 `json:"length"`
		Jobs   []int   `json:"jobs"` // how many it has
		// Path has the places, among its own jobs, of those that set its length.
		Path [][]int `json:"path"`
		// Unfetched has the places of the attempts whose jobs the store lacks.
		Unfetched []int `json:"unfetched"`
	} `json:"attempts"`
	Jobs struct {
		Name   []word  `json:"name"`
		State  []word  `json:"state"`
		Queued []int64 `json:"queued"`
		Waited []int64 `json:"waited"`
		Ran    []int64 `json:"ran"`
	} `json:"jobs"`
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
	days := s.Record.Detail.Runs.Days
	thinDays := daysWithoutRoom(days, mostJobsDrawn)
	for place, day := range days {
		for i, runs := range slices.Collect(slices.Chunk(day.Runs, runsInPart)) {
			ids := collect.Map(runs, func(r waterfall.Run) int64 { return r.ID })
			name := fmt.Sprintf("%s.%d", day.Day.Date(), i+1)
			part := runsPart{Name: name, Runs: len(runs), Lowest: slices.Min(ids), Highest: slices.Max(ids)}
			index.Parts = append(index.Parts, part)
			p.addData("runs/"+name, func() any { return runsOf(runs, part.Lowest) })
			p.addData("runs/"+name+"-jobs", func() any { return jobsOf(runs, part.Lowest, place < thinDays) })
			p.addData("runs/"+name+"-why", func() any { return drawn.Failures(runs) })
		}
	}
	p.addData("runs/index", func() any { return index })
}

// daysWithoutRoom counts the oldest days, whose jobs would be past some number. The newest day always has room.
func daysWithoutRoom(days []*waterfall.Day, mostJobs int) int {
	jobs := 0
	for place, day := range slices.Backward(days) {
		jobs += countJobs(day.Runs)
		if jobs > mostJobs {
			return min(place+1, len(days)-1)
		}
	}
	return 0
}

func countJobs(runs []waterfall.Run) int {
	jobs := 0
	for i := range runs {
		for _, attempt := range runs[i].Attempts {
			jobs += len(attempt.Jobs)
		}
	}
	return jobs
}

func wholeSeconds(t utc.Time) int64 { return int64(t / utc.Second) }

func runsOf(runs []waterfall.Run, lowest int64) *partRuns {
	const wordsARun = 2 // at most a commit and its title, as a rule
	part := &partRuns{vocabulary: newVocabulary(wordsARun * len(runs)), Began: wholeSeconds(runs[0].Created)}
	changes := make(map[waterfall.Change]int, len(runs))
	all := &part.Runs
	for i := range runs {
		r := &runs[i]
		change, known := changes[r.Change]
		if !known {
			change = part.addChange(r.Change)
			changes[r.Change] = change
		}
		all.ID = append(all.ID, r.ID-lowest)
		all.Change = append(all.Change, change)
		all.Workflow = append(all.Workflow, part.word(r.Workflow))
		all.Event = append(all.Event, part.word(r.Event))
		all.Created = append(all.Created, wholeSeconds(r.Created)-part.Began)
		all.Colour = append(all.Colour, part.word(string(r.Colour)))
	}
	return part
}

// addChange returns the change's place.
func (part *partRuns) addChange(c waterfall.Change) int {
	all := &part.Changes
	place := len(all.SHA)
	all.SHA = append(all.SHA, part.word(c.SHA))
	all.Title = append(all.Title, part.word(c.Title))
	all.Branch = append(all.Branch, part.word(c.Branch))
	all.Pull = append(all.Pull, c.Pull)
	all.PullTitle = append(all.PullTitle, part.word(c.PullTitle))
	if c.Fork {
		all.OfForks = append(all.OfForks, place)
	}
	return place
}

func jobsOf(runs []waterfall.Run, lowest int64, thin bool) *partJobs {
	part := &partJobs{vocabulary: newVocabulary(0), Thin: thin}
	if !thin {
		part.makeRoomForJobs(countJobs(runs))
	}
	for i := range runs {
		for _, a := range runs[i].Attempts {
			if thin && runs[i].Colour == history.Green {
				a.Jobs = nil
			}
			part.addAttempt(runs[i].ID-lowest, runs[i].Created, &a)
		}
	}
	return part
}

func (part *partJobs) addAttempt(run int64, created utc.Time, a *waterfall.Attempt) {
	var path []int
	for i, j := range a.Jobs {
		part.addJob(j)
		if j.OnPath {
			path = append(path, i)
		}
	}
	all := &part.Attempts
	if !a.JobsKnown {
		all.Unfetched = append(all.Unfetched, len(all.Run))
	}
	all.Run = append(all.Run, run)
	all.Number = append(all.Number, a.Number)
	all.Conclusion = append(all.Conclusion, part.word(a.Conclusion))
	all.Start = append(all.Start, wholeSeconds(max(a.Started-created, 0)))
	all.Length = append(all.Length, wholeSeconds(max(a.Ended-max(a.Started, created), 0)))
	all.Jobs = append(all.Jobs, len(a.Jobs))
	all.Path = append(all.Path, path)
}

func (part *partJobs) makeRoomForJobs(count int) {
	all := &part.Jobs
	all.Name = make([]word, 0, count)
	all.State = make([]word, 0, count)
	all.Queued = make([]int64, 0, count)
	all.Waited = make([]int64, 0, count)
	all.Ran = make([]int64, 0, count)
}

func (part *partJobs) addJob(j waterfall.Job) {
	all := &part.Jobs
	all.Name = append(all.Name, part.word(j.Name))
	all.State = append(all.State, part.word(string(j.State)))
	all.Queued = append(all.Queued, wholeSeconds(j.Queued))
	all.Waited = append(all.Waited, wholeSeconds(j.Waited))
	all.Ran = append(all.Ran, wholeSeconds(j.Ran))
}
