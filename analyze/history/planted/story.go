package planted

import (
	"strconv"
	"strings"

	"almanac/analyze/history"
	"almanac/data"
	"almanac/internal/testid"
)

// StoryTest is the one test of a story.
const StoryTest testid.ID = "t"

var storyOutcomes = map[rune]data.Outcome{
	'p': data.TestPassed,
	'y': data.TestFlaky,
	'f': data.TestFailed,
	's': data.TestSkipped,
}

var storyRuns = map[string]data.Run{
	"pr":    {Event: history.PullRequest, Branch: "topic", Pull: 1},
	"pr2":   {Event: history.PullRequest, Branch: "other-topic", Pull: 2},
	"fork":  {Event: history.PullRequest, Fork: true, HeadRepo: "visitor/widgets"},
	"queue": {Event: history.MergeGroup, Branch: "gh-readonly-queue/release/1/pr-1-abc"},
	"night": {Event: history.Schedule},
}

// Tell adds a run for each word of a story, with a letter for each attempt: p if StoryTest passed, y if it was flaky,
// f if it failed, s if it was skipped, and - if the report lacks it. A run is a push to main, unless its word starts
// with pr:, pr2:, fork:, queue: or night:. A word that ends in *N stands for N of itself.
func (h *History) Tell(story string) *History {
	h.t.Helper()
	for word := range strings.FieldsSeq(story) {
		letters, repeat, repeated := strings.Cut(word, "*")
		times := 1
		if repeated {
			var err error
			times, err = strconv.Atoi(repeat)
			h.must(err)
		}
		var run data.Run
		if kind, rest, found := strings.Cut(letters, ":"); found {
			run = storyRuns[kind]
			letters = rest
		}
		var attempts []Attempt
		for _, letter := range letters {
			attempts = append(attempts, AttemptOf(letter, "junit"))
		}
		for range times {
			h.Add(run, attempts...)
		}
	}
	return h
}

// AttemptOf is the attempt that a story's letter stands for, with its report in an artifact of the given name.
func AttemptOf(letter rune, artifact string) Attempt {
	test := Test{ID: StoryTest, Outcome: storyOutcomes[letter], Message: "boom"}
	if letter == '-' {
		test = Test{ID: "another"}
	}
	conclusion := data.Success
	if test.Outcome == data.TestFailed {
		conclusion = data.Failure
	}
	return Attempt{
		Conclusion: conclusion,
		Jobs:       []Job{{Name: "test", Conclusion: conclusion, Seconds: 60}},
		Reports:    map[string][]Test{artifact: {test}},
	}
}
