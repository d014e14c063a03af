package main

import (
	"bufio"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"almanac/cmd/almanac/internal/demo/fakehub"
	"almanac/cmd/almanac/internal/workspace"
)

// cleanFigures is what one undisturbed harvest of the hub gives.
func cleanFigures(t *testing.T, hub *fakehub.Server) string {
	m := newMachine(t, hub, "")
	m.almanac(0, "harvest")
	return figures(m.record())
}

// killAt sends SIGKILL to a command when it makes its nth request.
func (m *machine) killAt(hub *fakehub.Server, n int64, args ...string) {
	m.Helper()
	cmd, started := m.command("almanac", args...), make(chan struct{})
	var requests atomic.Int64
	hub.Do(func() {
		hub.Intercept = func(w http.ResponseWriter, r *http.Request, serve http.HandlerFunc) {
			if <-started; requests.Add(1) == n {
				_ = cmd.Process.Kill()
			}
			serve(w, r)
		}
	})
	m.must(cmd.Start())
	close(started)
	if err := cmd.Wait(); cmd.ProcessState.Exited() {
		m.Fatalf("it ended by itself after %d requests, with %v", requests.Load(), err)
	}
	hub.Do(func() { hub.Intercept = nil })
}

func TestNightsOnRunnersThatKeepNothing(t *testing.T) {
	t.Parallel()
	hub, origin := serve(t, recentDays(7)), newMachine(t, nil, "")
	origin.exec(0, "git", "init", "--quiet", "--bare")
	night := func(daysAgo time.Duration, more ...string) (*machine, []string) {
		now := end.Add(-daysAgo * day)
		hub.Do(func() { hub.Now = now })
		return newMachine(t, hub, "[publish]\nenabled = true\n"), append([]string{"run", "--remote", origin.dir, "--now", now.Format(time.RFC3339)}, more...)
	}
	m, args := night(5)
	m.exec(0, "almanac", args...)
	m, args = night(4, "--pin", "first", "--since", "2d")
	m.exec(0, "almanac", args...)
	pinned := origin.exec(0, "git", "rev-parse", "gh-pages:reports/first")
	m, args = night(3)
	m.killAt(hub, 30, args...)
	m, args = night(2, "--max-requests", "25")
	m.exec(exitBudget, "almanac", args...)

	var overlapping sync.WaitGroup
	for _, pin := range []string{"left", "right"} {
		m, args := night(1, "--pin", pin)
		overlapping.Go(func() {
			if out, err := m.command("almanac", args...).CombinedOutput(); err != nil {
				t.Errorf("%v\n%s", err, out)
			}
		})
	}
	overlapping.Wait()
	contains(t, origin.exec(0, "git", "ls-tree", "-r", "--name-only", "gh-pages"), "reports/left/index.html", "reports/right/index.html")

	m, args = night(0)
	hub.Do(func() { clear(hub.Downloads) })
	m.exec(0, "almanac", args...)
	lastNight := len(hub.Downloads)
	record := m.parseRecord(origin.exec(0, "git", "show", "gh-pages:report.json"))
	if got, want := figures(record), cleanFigures(t, hub); got != want || lastNight > record.Coverage.ArtifactsRead/3 {
		t.Errorf("published %s, want %s; the last night downloaded %d", got, want, lastNight)
	}
	contains(t, origin.exec(0, "git", "show", "gh-pages:archive/index.html"), "reports/first/", "reports/left/", "reports/right/", "2026-11-10.html", "2026-11-13.html", "2026-11-15.html")
	if now := origin.exec(0, "git", "rev-parse", "gh-pages:reports/first"); now != pinned {
		t.Error("the first pin changed")
	}
	if refs := origin.exec(0, "git", "for-each-ref", "--format=%(refname)"); refs != "refs/almanac/store\nrefs/heads/gh-pages\n" {
		t.Errorf("the remote has %s", refs)
	}
}

func TestKillsLoseNothingAndDoubleNothing(t *testing.T) {
	t.Parallel()
	hub := serve(t, recentDays(12))
	m := newMachine(t, hub, "")
	for _, request := range []int64{2, 7, 60, 400} {
		m.killAt(hub, request, "harvest", "--now", end.Format(time.RFC3339))
	}
	m.almanac(0, "harvest")
	m.almanac(0, "store verify")
	if got, want := figures(m.record()), cleanFigures(t, hub); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestABackfillSpreadOverAMatrix(t *testing.T) {
	t.Parallel()
	hub := serve(t, recentDays(6))
	m := newMachine(t, hub, "")
	m.almanac(0, "harvest --store a --until 90h")
	m.almanac(0, "harvest --store b --since 100h --until 2d")
	m.almanac(0, "harvest --store c --since 2d")
	m.almanac(0, "store merge a b c a")
	if got, want := figures(m.record()), cleanFigures(t, hub); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestAPageThatLeavesTheWindowStillAnswers(t *testing.T) {
	t.Parallel()
	m := newMachine(t, serve(t, recentDays(3)), "")
	m.almanac(0, "run")
	pages, _ := filepath.Glob(filepath.Join(m.dir, workspace.DefaultOut, "tests", "*.html"))
	if len(pages) == 0 {
		t.Fatal("no test has a page")
	}
	contains(t, m.read(workspace.DefaultOut+"/feed.xml"), "<entry>", "archive/2026-11-15.html")
	m.must(os.RemoveAll(filepath.Join(m.dir, workspace.DefaultOut)))
	m.almanac(0, "report --now 2027-03-01")
	contains(t, m.read(filepath.Join(workspace.DefaultOut, "tests", filepath.Base(pages[0]))), "Not in today's report", "archive/2026-11-15.html")
}

func TestScheduleCatchesUpSurvivesAndStops(t *testing.T) {
	t.Parallel()
	hub := serve(t, recentDays(1))
	var refused atomic.Bool
	refused.Store(true)
	hub.Intercept = func(w http.ResponseWriter, r *http.Request, serve http.HandlerFunc) {
		if refused.Load() {
			r.Header.Del("Authorization")
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		serve(w, r)
	}
	cmd := newMachine(t, hub, "schedule = '@every 1s'\ntimezone = 'Asia/Kolkata'\n").command("almanac", "schedule")
	log, err := cmd.StderrPipe()
	if err != nil || cmd.Start() != nil {
		t.Fatal("it did not start")
	}
	defer time.AfterFunc(time.Minute, func() { _ = cmd.Process.Kill() }).Stop()
	wants := []string{"A run was missed", "The run did not finish: GitHub refused the token", "+05:30", "Harvested", "The next run is at", "Stopped."}
	for lines := bufio.NewScanner(log); lines.Scan() && len(wants) > 0; {
		if strings.Contains(lines.Text(), wants[0]) {
			if wants = wants[1:]; len(wants) == 4 {
				refused.Store(false)
			} else if len(wants) == 1 {
				_ = cmd.Process.Signal(syscall.SIGTERM)
			}
		}
	}
	if err := cmd.Wait(); err != nil || len(wants) > 0 {
		t.Errorf("it ended with %v, and never said %q", err, wants)
	}
}
