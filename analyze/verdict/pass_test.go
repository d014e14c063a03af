package verdict_test

import (
	"testing"

	"almanac/analyze/history"
	"almanac/analyze/history/planted"
	"almanac/analyze/verdict"
)

func TestWhatItTookToPass(t *testing.T) {
	for story, want := range map[string]verdict.Pass{
		"p":   {Colour: history.Green},
		"y":   {Colour: history.Yellow, Retried: 1},
		"ffp": {Colour: history.Yellow, RedAttempts: 2},
		"y p": {Colour: history.Yellow, Retried: 1},
	} {
		pass := verdict.PassOf(planted.New(t).Tell(story).View("").Runs)
		same(t, story, want, pass)
		same(t, story+": its head", want.Colour, verdict.Colour(verdict.Green, []verdict.Pass{pass}))
		same(t, story+": a red head", history.Red, verdict.Colour(verdict.Red, []verdict.Pass{pass}))
	}
}
