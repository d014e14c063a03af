package night_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"almanac/harvest"
	"almanac/internal/gh"
)

// harvestWithin makes a harvest that must stop at a budget of requests.
func (tr *trial) harvestWithin(requests int) harvest.Summary {
	tr.t.Helper()
	tr.budget.MaxRequests = requests
	summary, err := tr.try(tr.t.Context())
	if !errors.Is(err, gh.ErrBudget) || summary.Requests > requests {
		tr.t.Fatalf("a budget of %d gave %d requests and %v", requests, summary.Requests, err)
	}
	tr.budget.MaxRequests = 0
	tr.wantIncomplete()
	return summary
}

func TestSmallBudgetsGetThereNewestFirst(t *testing.T) {
	runs := greenRuns(900, 2*time.Hour)
	expiresTomorrow := runs[300].Artifacts[0]
	expiresTomorrow.Expires = start.Add(77 * day)
	tr := newTrial(t, start.Add(76*day), runs...)

	for tries := 1; tr.harvestWithin(9).Unlisted; tries++ {
		if tries == 150 {
			t.Fatal("harvests of nine requests never finish the listing")
		}
	}
	summary := tr.harvestWithin(200)

	downloads := tr.hub.Downloads
	if downloads[expiresTomorrow.ID] != 1 {
		t.Error("what expires tomorrow was not downloaded")
	}
	newer, older := runs[880].Artifacts[0], runs[20].Artifacts[0]
	if downloads[newer.ID] != 1 || downloads[older.ID] != 0 {
		t.Error("the newest runs did not go first")
	}
	if want := len(runs) - len(downloads); summary.DownloadsLeft != want {
		t.Errorf("%d downloads are said to be left, want %d", summary.DownloadsLeft, want)
	}

	tr.harvest()
	tr.want(harvested{runs: 900, executions: 900, complete: true})
	tr.wantEachDownloadedOnce()
}

func TestFaultsAreRetried(t *testing.T) {
	tr := newTrial(t, start.Add(9*day), greenRuns(150, time.Hour)...)
	var mu sync.Mutex
	dice := rand.New(rand.NewPCG(5, 6))
	tr.hub.Intercept = func(w http.ResponseWriter, r *http.Request, serve http.HandlerFunc) {
		mu.Lock()
		roll := dice.IntN(20)
		mu.Unlock()
		switch roll {
		case 0:
			http.Error(w, "<html>Unicorn!</html>", http.StatusBadGateway)
		case 1: // the reply is cut in half
			whole := httptest.NewRecorder()
			serve(whole, r)
			w.Header().Set("Content-Length", strconv.Itoa(whole.Body.Len()))
			_, _ = w.Write(whole.Body.Bytes()[:whole.Body.Len()/2])
		default:
			serve(w, r)
		}
	}

	tr.harvest()

	tr.want(harvested{runs: 150, executions: 150, complete: true})
}

func TestOneLostDownloadHoldsUpNoOtherAndLeaksNoAddress(t *testing.T) {
	tr := newTrial(t, start.Add(day), greenRuns(3, time.Hour)...)
	tr.hub.Intercept = func(w http.ResponseWriter, r *http.Request, serve http.HandlerFunc) {
		if isDownload(r) && r.URL.Path == "/1000" {
			panic(http.ErrAbortHandler)
		}
		serve(w, r)
	}

	_, err := tr.try(t.Context())

	if message := fmt.Sprint(err); !strings.Contains(message, "artifact 1000 of run 1") {
		t.Errorf("got %q, which does not name the artifact", message)
	} else if strings.Contains(message, "sig=") {
		t.Errorf("got %q, which has the signed address", message)
	}
	tr.want(harvested{runs: 3, executions: 2, complete: false})

	tr.hub.Do(func() { tr.hub.Intercept = nil })
	tr.harvest()
	tr.want(harvested{runs: 3, executions: 3, complete: true})
}

func TestALimitReplyPausesEveryWorker(t *testing.T) {
	tr := newTrial(t, start.Add(9*day), greenRuns(200, time.Hour)...)
	var requests, duringPause atomic.Int64
	var limitedAt atomic.Pointer[time.Time]
	tr.hub.Intercept = func(w http.ResponseWriter, r *http.Request, serve http.HandlerFunc) {
		// Requests that were already on their way get the first second of the pause to arrive.
		if at := limitedAt.Load(); at != nil && !isDownload(r) {
			if since := time.Since(*at); since > time.Second && since < 1900*time.Millisecond {
				duringPause.Add(1)
			}
		}
		if !isDownload(r) && requests.Add(1) == 60 {
			limitedAt.Store(new(time.Now()))
			w.Header().Set("Retry-After", "2")
			w.WriteHeader(http.StatusTooManyRequests)
			return
		}
		time.Sleep(170 * time.Millisecond) // so that the work would go on through the pause
		serve(w, r)
	}

	tr.harvest()

	tr.want(harvested{runs: 200, executions: 200, complete: true})
	if duringPause.Load() > 0 {
		t.Errorf("%d requests came during the pause", duringPause.Load())
	}
}

func TestTheReserveIsLeftForCI(t *testing.T) {
	const limit = 200
	tr := newTrial(t, start.Add(9*day), greenRuns(200, time.Hour)...)
	tr.budget.Reserve = 0.2
	var used atomic.Int64
	reset := fmt.Sprint(time.Now().Add(time.Hour).Unix())
	tr.hub.Intercept = func(w http.ResponseWriter, r *http.Request, serve http.HandlerFunc) {
		if !isDownload(r) {
			w.Header().Set("X-RateLimit-Limit", fmt.Sprint(limit))
			w.Header().Set("X-RateLimit-Remaining", fmt.Sprint(limit-used.Add(1)))
			w.Header().Set("X-RateLimit-Reset", reset)
		}
		serve(w, r)
	}

	summary, err := tr.try(t.Context())

	if !errors.Is(err, gh.ErrBudget) || summary.Downloads == 0 {
		t.Errorf("got %v after %d downloads, want a stop at the budget after some", err, summary.Downloads)
	}
	if used.Load() < 150 || used.Load() > 160 {
		t.Errorf("used %d of %d requests, want just under four fifths", used.Load(), limit)
	}
}

func TestBeingStoppedKeepsWhatWasFetched(t *testing.T) {
	tr := newTrial(t, start.Add(20*day), greenRuns(400, time.Hour)...)
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	var downloads atomic.Int64
	tr.hub.Intercept = func(w http.ResponseWriter, r *http.Request, serve http.HandlerFunc) {
		if isDownload(r) && downloads.Add(1) == 150 {
			stop()
		}
		serve(w, r)
	}

	stopped, err := tr.try(ctx)

	if !errors.Is(err, context.Canceled) || stopped.Downloads < 100 {
		t.Errorf("got %v after %d downloads, want a cancellation after most of 150", err, stopped.Downloads)
	}
	tr.wantIncomplete()
	if rest := tr.harvest(); rest.Downloads != 400-stopped.Downloads {
		t.Errorf("%d downloads after %d, want 400 in all", rest.Downloads, stopped.Downloads)
	}
	tr.want(harvested{runs: 400, executions: 400, complete: true})
}
