package gh_test

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"almanac/internal/gh"
)

const logPath = "/actions/jobs/7/logs"

// readLog reads the log of job 7 whole.
func readLog(t *testing.T, client *gh.Client) (string, error) {
	var log []byte
	err := client.ReadLog(t.Context(), 7, func(r io.Reader) (err error) {
		log, err = io.ReadAll(r)
		return err
	})
	return string(log), err
}

func redirectTo(address string, status int) http.HandlerFunc {
	return http.RedirectHandler(address, status).ServeHTTP
}

func TestALogThatIsCutIsReadAgainAndTheTokenStaysWithTheAPI(t *testing.T) {
	var tries atomic.Int32
	storage := serve(t, routes{"/log": func(w http.ResponseWriter, r *http.Request) {
		if tries.Add(1) == 1 {
			w.Header().Set("Content-Length", "1000")
		}
		_, _ = fmt.Fprint(w, content, r.Header.Get("Authorization"))
	}})
	client := clientOf(t, routes{
		repoPath + logPath:          redirectTo("/repositories/1"+logPath, http.StatusMovedPermanently),
		"/repositories/1" + logPath: redirectTo(storage+"/log", http.StatusFound),
	})

	if log, err := readLog(t, client); log != content || err != nil || tries.Load() != 2 {
		t.Errorf("got %q and %v after %d tries", log, err, tries.Load())
	}
}

func TestWhyThereIsNoLog(t *testing.T) {
	elsewhere := serve(t, routes{
		"/page":  refuseWith(http.StatusNotFound, "<html>"),
		"/moved": func(http.ResponseWriter, *http.Request) { t.Error("a request with the token left the API's host") },
	})
	for name, c := range map[string]struct {
		api       http.HandlerFunc
		wantNoLog bool
		want      string
	}{
		"expired":       {api: failWith(http.StatusGone), wantNoLog: true, want: "410"},
		"never stored":  {api: redirectTo(elsewhere+"/none?sig=secret", http.StatusFound), wantNoLog: true},
		"a proxy's 404": {api: redirectTo(elsewhere+"/page?sig=secret", http.StatusFound), want: "a web page"},
		"no address":    {api: replyWith("{}"), want: "no address to download from"},
		"moved away":    {api: redirectTo(elsewhere+"/moved", http.StatusMovedPermanently), want: "is not followed"},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := readLog(t, clientOf(t, routes{repoPath + logPath: c.api}))

			message := fmt.Sprint(err)
			if errors.Is(err, gh.ErrNoLog) != c.wantNoLog || !strings.Contains(message, c.want) {
				t.Errorf("got %q, want %q", message, c.want)
			}
			if strings.Contains(message, "secret") {
				t.Errorf("got %q, which has the signed address", message)
			}
		})
	}
}
