package gh_test

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"almanac/internal/gh"
)

const content = "the content"

// storageBehind is a client whose artifact 7 redirects to a storage host with this handler.
func storageBehind(t *testing.T, storage http.HandlerFunc) *gh.Client {
	t.Helper()
	address := serve(t, routes{"/blob": storage}) + "/blob?sig=secret"
	return clientOf(t, routes{
		repoPath + "/actions/artifacts/7/zip": http.RedirectHandler(address, http.StatusFound).ServeHTTP,
		repoPath + "/actions/artifacts/8/zip": failWith(http.StatusGone),
		repoPath + "/actions/artifacts/9/zip": failWith(http.StatusForbidden),
	})
}

func TestDownload(t *testing.T) {
	digest := fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(content)))
	unannounced := func(w http.ResponseWriter, _ *http.Request) {
		w.(http.Flusher).Flush() // so that no length is sent
		_, _ = fmt.Fprint(w, strings.Repeat(content, 100))
	}
	for name, c := range map[string]struct {
		digest   string
		badReply http.HandlerFunc
		badTimes int

		wantContent string
		wantErr     error
		wantTries   int
	}{
		"a matching digest":           {digest: digest, wantContent: content, wantTries: 1},
		"a digest of an unknown kind": {digest: "sha3:00", wantContent: content, wantTries: 1},
		"an address that has run out": {
			badReply: failWith(http.StatusForbidden), badTimes: 2,
			wantContent: content, wantTries: 3,
		},
		"damage on the way": {
			digest: digest, badReply: replyWith("damaged"), badTimes: 1,
			wantContent: content, wantTries: 2,
		},
		"damage in the stored file": {
			digest: digest, badReply: replyWith("damaged"), badTimes: 100,
			wantContent: "damaged", wantErr: gh.ErrCorrupt, wantTries: 3,
		},
		"too large": {
			badReply: replyWith(strings.Repeat(content, 100)), badTimes: 1,
			wantErr: gh.ErrTooLarge, wantTries: 1,
		},
		"too large, with no length given": {
			badReply: unannounced, badTimes: 1,
			wantErr: gh.ErrTooLarge, wantTries: 1,
		},
	} {
		t.Run(name, func(t *testing.T) {
			var tries atomic.Int64
			client := storageBehind(t, func(w http.ResponseWriter, r *http.Request) {
				if r.Header.Get("Authorization") != "" {
					t.Error("the token went to the storage host")
				}
				if int(tries.Add(1)) <= c.badTimes {
					c.badReply(w, r)
					return
				}
				_, _ = fmt.Fprint(w, content)
			})

			got, err := client.Download(t.Context(), 7, c.digest, 100)

			if string(got) != c.wantContent || !errors.Is(err, c.wantErr) {
				t.Errorf("got %q and %v, want %q and %v", got, err, c.wantContent, c.wantErr)
			}
			if int(tries.Load()) != c.wantTries || client.Requests() != c.wantTries {
				t.Errorf("%d tries from %d addresses, want %d of each", tries.Load(), client.Requests(), c.wantTries)
			}
		})
	}
}

func TestADownloadThatTheAPIRefuses(t *testing.T) {
	client := storageBehind(t, replyWith(content))
	if _, err := client.Download(t.Context(), 8, "", 100); !errors.Is(err, gh.ErrExpired) {
		t.Errorf("got %v for an expired artifact", err)
	}
	if _, err := client.Download(t.Context(), 9, "", 100); gh.Status(err) != http.StatusForbidden {
		t.Errorf("got %v without the permission", err)
	}
}

func TestAFailedDownloadKeepsItsAddressSecret(t *testing.T) {
	t.Parallel()
	client := storageBehind(t, func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
	_, err := client.Download(t.Context(), 7, "", 100)
	if got := fmt.Sprint(err); !strings.HasPrefix(got, "download from 127.0.0.1: ") || strings.Contains(got, "secret") {
		t.Errorf("got %q, want the host and not the address", got)
	}
}
