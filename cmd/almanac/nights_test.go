package main

// These tests need almanac as a process of its own: they kill it, signal it, or run two at once.

import (
	"bufio"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"almanac/cmd/almanac/internal/cmdtest"
	"almanac/cmd/almanac/internal/demo/fakehub"
	"almanac/cmd/almanac/internal/workspace"
)

// undisturbedFigures is what one whole harvest of the hub gives.
func undisturbedFigures(t *testing.T, hub *fakehub.Server) cmdtest.Figures {
	t.Helper()
	m := cmdtest.NewMachine(t, hub)
	m.Almanac("harvest")
	return m.Figures()
}

// killAt runs almanac, and kills it when it makes the request with that number.
func killAt(t *testing.T, m *cmdtest.Machine, hub *fakehub.Server, request int64, args ...string) {
	t.Helper()
	cmd := m.Command("almanac", args...)
	started := make(chan struct{})
	var requests atomic.Int64
	hub.Do(func() {
		hub.Intercept = func(w http.ResponseWriter, r *http.Request, serve http.HandlerFunc) {
			<-started
			if requests.Add(1) == request {
				_ = cmd.Process.Kill()
			}
			serve(w, r)
		}
	})
	defer cmdtest.Recover(hub)
	cmdtest.Must(t, cmd.Start())
	close(started)
	err := cmd.Wait()
	if cmd.ProcessState.Exited() {
		t.Fatalf("it ended by itself after %d requests, with %v", requests.Load(), err)
	}
}

// hostedNight is one night on a runner that starts with nothing.
type hostedNight struct {
	runner *cmdtest.Machine
	args   []string
}

func (n hostedNight) exits(code int) { n.runner.Exits(code, "almanac", n.args...) }

func TestNightsOnRunnersThatKeepNothing(t *testing.T) {
	t.Parallel()
	hub := cmdtest.Serve(t, cmdtest.RecentDays(7))
	origin := cmdtest.NewRemote(t)
	night := func(daysAgo time.Duration, flags ...string) hostedNight {
		now := cmdtest.Now.Add(-daysAgo * cmdtest.Day)
		hub.Do(func() { hub.Now = now })
		runner := cmdtest.NewMachine(t, hub)
		runner.Configure("[publish]\nenabled = true\n")
		args := []string{"run", "--remote", origin.Dir, "--now", cmdtest.Stamp(now)}
		return hostedNight{runner: runner, args: append(args, flags...)}
	}

	night(5).exits(exitDone)
	night(4, "--pin", "first", "--since", "2d").exits(exitDone)
	firstPin := origin.Run("git", "rev-parse", "gh-pages:reports/first")
	killed := night(3)
	killAt(t, killed.runner, hub, 30, killed.args...)
	night(2, "--max-requests", "25").exits(exitBudget)

	var overlapping sync.WaitGroup
	for _, n := range []hostedNight{night(1, "--pin", "left"), night(1, "--pin", "right")} {
		overlapping.Go(func() {
			if out, err := n.runner.Command("almanac", n.args...).CombinedOutput(); err != nil {
				t.Errorf("%v\n%s", err, out)
			}
		})
	}
	overlapping.Wait()
	cmdtest.Contains(t, origin.Run("git", "ls-tree", "-r", "--name-only", "gh-pages"),
		"reports/left/index.html", "reports/right/index.html")

	hub.Do(func() { clear(hub.Downloads) })
	night(0).exits(exitDone)
	var downloads int
	hub.Do(func() { downloads = len(hub.Downloads) })

	published := cmdtest.ParseFigures(t, origin.Run("git", "show", "gh-pages:report.json"))
	cmdtest.Equal(t, "the published figures", published, undisturbedFigures(t, hub))
	if downloads > published.Coverage.ArtifactsRead/3 {
		t.Errorf("the last night downloaded %d of all %d artifacts", downloads, published.Coverage.ArtifactsRead)
	}
	cmdtest.Contains(t, origin.Run("git", "show", "gh-pages:archive/index.html"),
		"reports/first/", "reports/left/", "reports/right/", "2026-11-10.html", "2026-11-13.html", "2026-11-15.html")
	cmdtest.Equal(t, "the first pin", origin.Run("git", "rev-parse", "gh-pages:reports/first"), firstPin)
	refs := strings.Fields(origin.Run("git", "for-each-ref", "--format=%(refname)"))
	cmdtest.Equal(t, "the remote's refs", refs, []string{"refs/almanac/store", "refs/heads/gh-pages"})
}

func TestKillsLoseNothingAndDoubleNothing(t *testing.T) {
	t.Parallel()
	hub := cmdtest.Serve(t, cmdtest.RecentDays(12))
	m := cmdtest.NewMachine(t, hub)
	for _, request := range []int64{2, 7, 60, 400} {
		killAt(t, m, hub, request, "harvest", "--now", cmdtest.Stamp(cmdtest.Now))
	}
	m.Almanac("harvest")
	m.Almanac("store verify")
	cmdtest.Equal(t, "the figures", m.Figures(), undisturbedFigures(t, hub))
}

func TestABackfillSpreadOverAMatrix(t *testing.T) {
	t.Parallel()
	hub := cmdtest.Serve(t, cmdtest.RecentDays(6))
	m := cmdtest.NewMachine(t, hub)
	m.Almanac("harvest --store a --until 90h")
	m.Almanac("harvest --store b --since 100h --until 2d")
	m.Almanac("harvest --store c --since 2d")
	m.Almanac("store merge a b c a")
	cmdtest.Equal(t, "the figures", m.Figures(), undisturbedFigures(t, hub))
}

func TestAPageThatLeavesTheWindowStillAnswers(t *testing.T) {
	t.Parallel()
	m := cmdtest.NewMachine(t, cmdtest.Serve(t, cmdtest.RecentDays(3)))
	m.Almanac("run")
	pages, err := filepath.Glob(m.Path(workspace.DefaultOut + "/tests/*.html"))
	if len(pages) == 0 {
		t.Fatalf("no test has a page: %v", err)
	}
	cmdtest.Contains(t, m.Read(workspace.DefaultOut+"/feed.xml"), "<entry>", "archive/2026-11-15.html")

	cmdtest.Must(t, os.RemoveAll(m.Path(workspace.DefaultOut)))
	m.Almanac("report --now 2027-03-01")
	page := m.Read(workspace.DefaultOut + "/tests/" + filepath.Base(pages[0]))
	cmdtest.Contains(t, page, "Not in today's report", "archive/2026-11-15.html")
}

func TestScheduleCatchesUpSurvivesAndStops(t *testing.T) {
	t.Parallel()
	hub := cmdtest.Serve(t, cmdtest.RecentDays(1))
	cmdtest.Refuse(hub, http.MethodGet, "", http.StatusUnauthorized)
	m := cmdtest.NewMachine(t, hub)
	m.Configure("schedule = '@every 1s'\ntimezone = 'Asia/Kolkata'\n")

	cmd := m.Command("almanac", "schedule")
	stderr, err := cmd.StderrPipe()
	cmdtest.Must(t, err)
	cmdtest.Must(t, cmd.Start())
	kill := func() { _ = cmd.Process.Kill() }
	defer kill()
	defer time.AfterFunc(time.Minute, kill).Stop()

	lines := bufio.NewScanner(stderr)
	var log strings.Builder
	waitFor := func(text string) {
		t.Helper()
		for lines.Scan() {
			fmt.Fprintln(&log, lines.Text())
			if strings.Contains(lines.Text(), text) {
				return
			}
		}
		t.Fatalf("it never said %q in:\n%s", text, &log)
	}
	waitFor("A run was missed")
	waitFor("The run did not finish: GitHub refused the token")
	cmdtest.Recover(hub)
	waitFor("+05:30")
	waitFor("Harvested")
	waitFor("The next run is at")
	cmdtest.Must(t, cmd.Process.Signal(syscall.SIGTERM))
	waitFor("Stopped.")
	cmdtest.Must(t, cmd.Wait())
}
