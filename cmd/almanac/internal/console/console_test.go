package console

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func TestResultsAndProgressStayApartAndStayText(t *testing.T) {
	var stdout, stderr strings.Builder
	c := Console{Stdout: &stdout, Stderr: &stderr}
	c.Printf("test %s", "a\n::error::forged")
	c.Logf("%s", "::stop-commands::x")
	c.Step().Printf("from the step")
	if got, want := stdout.String(), "test a\n> ::error::forged\nfrom the step\n"; got != want {
		t.Errorf("stdout is %q, want %q", got, want)
	}
	if got, want := stderr.String(), "> ::stop-commands::x\n"; got != want {
		t.Errorf("stderr is %q, want %q", got, want)
	}
}

func TestALogGetsALineNowAndThen(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var log strings.Builder
		progress := Console{Stderr: &log}.Progress()
		for done := range 8 {
			progress.Update(done, 1000)
			time.Sleep(4 * time.Second)
		}
		progress.Finish()
		want := "Fetching: 0 of 1,000 runs\nFetching: 3 of 1,000 runs\nFetching: 6 of 1,000 runs\n"
		if got := log.String(); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	})
}

func TestATerminalGetsABarThatIsCleared(t *testing.T) {
	var terminal strings.Builder
	progress := newBar(&terminal)
	progress.Update(3, 10)
	progress.Finish()
	drawn := terminal.String()
	if !strings.Contains(drawn, "Fetching runs") || !strings.Contains(drawn, "3/10") {
		t.Errorf("the count is not in %q", drawn)
	}
	if strings.Contains(drawn, "\n") || !strings.HasSuffix(drawn, " \r") {
		t.Errorf("something is left of %q", drawn)
	}
}
