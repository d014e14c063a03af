package remote_test

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"almanac/data"
	"almanac/data/remote"
	"almanac/data/remote/remotetest"
	"almanac/internal/s3"
	"almanac/internal/s3/s3test"
)

const (
	indexKey     = "ci/almanac-index.jsonl.gz"
	indexCopyKey = "ci/almanac-index-copy.jsonl.gz"
	filesPrefix  = "ci/almanac-files/"
)

type texts = remotetest.Texts

// serveBucket starts a server, and returns a backend in it.
func serveBucket(t *testing.T) (*s3test.Server, remote.Bucket) {
	server := s3test.Serve(t)
	return server, remote.Bucket{Client: s3test.Connect(t, "ci"), Cache: t.TempDir()}
}

// weeksLater is the same remote, for a machine whose clock is ahead.
func weeksLater(bucket remote.Bucket, weeks int) remote.Bucket {
	bucket.Now = func() time.Time { return time.Now().AddDate(0, 0, 7*weeks+1) }
	return bucket
}

// storedTexts is the content of every file's object, listed or not, in order.
func storedTexts(server *s3test.Server) []string {
	var contents []string
	for key, content := range server.Objects() {
		if strings.HasPrefix(key, filesPrefix) {
			contents = append(contents, string(content))
		}
	}
	slices.Sort(contents)
	return contents
}

func dropping(files texts) data.Outgoing {
	out := remotetest.Putting(files)
	out.DropHistory = true
	return out
}

func tryChange(ctx context.Context, backend remote.Backend, out data.Outgoing) error {
	_, err := backend.Update(ctx, func(remote.Version) (data.Outgoing, error) { return out, nil })
	return err
}

func isCommit(r *http.Request) bool {
	return r.Method == http.MethodPut && strings.HasSuffix(r.URL.Path, indexKey)
}

// countFileRequests counts, from now on, the requests of one method for files' objects.
func countFileRequests(server *s3test.Server, method string) *atomic.Int64 {
	var count atomic.Int64
	server.Intercept(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if r.Method == method && strings.Contains(r.URL.Path, filesPrefix) {
			count.Add(1)
		}
		next.ServeHTTP(w, r)
	})
	return &count
}

func TestBucketKeepsTheContract(t *testing.T) {
	remotetest.Run(t, func(t *testing.T) remotetest.Connect {
		s3test.Serve(t)
		return func() remote.Backend { return remote.Bucket{Client: s3test.Connect(t, "ci")} }
	})
}

func TestABucketMovesOnlyWhatIsNewOrAskedFor(t *testing.T) {
	server, bucket := serveBucket(t)
	remotetest.Change(t, bucket, remotetest.Putting(texts{"a": "1", "b": "2", "c": "3"}))

	uploads := countFileRequests(server, http.MethodPut)
	remotetest.Change(t, bucket, remotetest.Putting(texts{"a": "1", "b": "2", "c": "4"}))
	equal(t, "the uploads", 1, uploads.Load())

	downloads := countFileRequests(server, http.MethodGet)
	must(t, bucket.Read(t.Context(), func(latest remote.Version) error {
		_, listErr := latest.List()
		_, readErr := latest.ReadFile("b")
		return errors.Join(listErr, readErr)
	}))
	equal(t, "the downloads", 1, downloads.Load())
}

// meetInPairs makes each request for a file's object wait for another, and refuses one that stays alone.
func meetInPairs(server *s3test.Server, method string) {
	meeting := make(chan bool)
	server.Intercept(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if r.Method == method && strings.Contains(r.URL.Path, filesPrefix) {
			select {
			case meeting <- true:
			case <-meeting:
			case <-time.After(10 * time.Second):
				s3test.Refuse(w, r, http.StatusBadRequest, "Alone")
				return
			}
		}
		next.ServeHTTP(w, r)
	})
}

func TestUploadsRunAtTheSameTime(t *testing.T) {
	server, bucket := serveBucket(t)
	meetInPairs(server, http.MethodPut)
	must(t, tryChange(t.Context(), bucket, remotetest.Putting(texts{"a": "1", "b": "2"})))
}

func TestFilesThatAreFetchedAheadComeAtTheSameTimeAndOnlyOnce(t *testing.T) {
	server, bucket := serveBucket(t)
	remotetest.Change(t, bucket, remotetest.Putting(texts{"a": "1", "b": "2", "c": "3"}))
	meetInPairs(server, http.MethodGet)
	must(t, bucket.Read(t.Context(), func(latest remote.Version) error {
		ahead := latest.(data.Prefetcher)
		must(t, ahead.Prefetch([]string{"a", "b", "never there"}))
		downloads := countFileRequests(server, http.MethodGet)
		must(t, ahead.Prefetch([]string{"a"}))
		content, err := latest.ReadFile("b")
		equal(t, "the content", "2", string(content))
		equal(t, "the later downloads", 0, downloads.Load())
		return err
	}))
	left, err := os.ReadDir(bucket.Cache)
	must(t, err)
	equal(t, "what is left on disk", 0, len(left))
}

func TestAPushThatIsKilledAtAnyRequestLeavesAWholeVersionAndIsFinishedByTheNext(t *testing.T) {
	before := texts{"a": "secret", "b": "stays"}
	after := texts{"a": "clean", "b": "stays", "c": "new"}
	for survived := int64(0); ; survived++ {
		server, bucket := serveBucket(t)
		remotetest.Change(t, bucket, remotetest.Putting(before))
		var requests atomic.Int64
		server.Intercept(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
			if requests.Add(1) <= survived {
				next.ServeHTTP(w, r)
			} else {
				s3test.Refuse(w, r, http.StatusBadRequest, "Killed")
			}
		})
		killed := tryChange(t.Context(), bucket, dropping(after))
		server.Intercept(nil)

		// The next push drops the history only if this one had not come as far as its commit.
		if left := remotetest.Latest(t, bucket); left["a"] == "secret" {
			equal(t, "the files before the commit", before, left)
			remotetest.Change(t, bucket, dropping(after))
		} else {
			equal(t, "the files after the commit", after, left)
			equal(t, "the next push changes something", false, remotetest.Change(t, bucket, remotetest.Putting(after)))
		}
		what := fmt.Sprint("the objects, with a kill after request ", survived)
		equal(t, what, []string{"clean", "new", "stays"}, storedTexts(server))
		if killed == nil {
			return
		}
	}
}

func TestACommitWhoseReplyIsLostIsMadeOnce(t *testing.T) {
	server := s3test.Serve(t)
	t.Setenv("AWS_MAX_ATTEMPTS", "2")
	bucket := remote.Bucket{Client: s3test.Connect(t, "ci")}
	server.Intercept(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if !isCommit(r) {
			next.ServeHTTP(w, r)
			return
		}
		server.Intercept(nil)
		next.ServeHTTP(httptest.NewRecorder(), r)
		s3test.Refuse(w, r, http.StatusServiceUnavailable, "ServiceUnavailable")
	})
	equal(t, "it changed", true, remotetest.Change(t, bucket, remotetest.Putting(texts{"a": "1"})))
	equal(t, "the files", texts{"a": "1"}, remotetest.Latest(t, bucket))
}

// beforeNextCommit has another push come between the next one's uploads and its commit.
func beforeNextCommit(server *s3test.Server, other func()) {
	server.Intercept(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if isCommit(r) {
			server.Intercept(nil)
			other()
		}
		next.ServeHTTP(w, r)
	})
}

func TestALostRaceSendsAgainOnlyWhatDiffersAndLeavesNothingBehind(t *testing.T) {
	server, bucket := serveBucket(t)
	var uploads *atomic.Int64
	beforeNextCommit(server, func() {
		remotetest.Change(t, bucket, remotetest.Putting(texts{"theirs": "won"}))
		uploads = countFileRequests(server, http.MethodPut)
	})
	tries := 0
	_, err := bucket.Update(t.Context(), func(remote.Version) (data.Outgoing, error) {
		tries++
		return remotetest.Putting(texts{"steady": "same", "manifest": fmt.Sprint("try ", tries)}), nil
	})
	must(t, err)
	equal(t, "the objects", []string{"same", "try 2", "won"}, storedTexts(server))
	equal(t, "the uploads of the second try", 1, uploads.Load())
}

func TestASweepDuringAPushCostsItNoFile(t *testing.T) {
	server, bucket := serveBucket(t)
	beforeNextCommit(server, func() {
		remotetest.Change(t, bucket, dropping(texts{"a": "theirs"}))
		equal(t, "the objects after the sweep", []string{"theirs"}, storedTexts(server))
	})
	remotetest.Change(t, bucket, remotetest.Putting(texts{"b": "ours"}))
	equal(t, "the files", texts{"a": "theirs", "b": "ours"}, remotetest.Latest(t, bucket))
}

func TestAPushDuringASweepLosesNoFile(t *testing.T) {
	server, bucket := serveBucket(t)
	server.Intercept(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if r.URL.Query().Has("list-type") {
			server.Intercept(nil)
			remotetest.Change(t, bucket, remotetest.Putting(texts{"b": "later"}))
		}
		next.ServeHTTP(w, r)
	})
	remotetest.Change(t, bucket, dropping(texts{"a": "first"}))
	equal(t, "the files", texts{"a": "first", "b": "later"}, remotetest.Latest(t, bucket))
}

func TestAReaderWhoseVersionIsSweptStartsAgain(t *testing.T) {
	_, bucket := serveBucket(t)
	remotetest.Change(t, bucket, remotetest.Putting(texts{"a": "secret"}))
	var read []string
	must(t, bucket.Read(t.Context(), func(latest remote.Version) error {
		if len(read) == 0 {
			remotetest.Change(t, bucket, dropping(texts{"a": "clean"}))
		}
		content, err := latest.ReadFile("a")
		equal(t, "it passes for a missing file", false, errors.Is(err, fs.ErrNotExist))
		read = append(read, string(content))
		return nil
	}))
	equal(t, "what was read", []string{"", "clean"}, read)
}

func TestAWeeklySweepLeavesTheLastVersionsAndWhatIsNotAlmanacs(t *testing.T) {
	server, bucket := serveBucket(t)
	server.Set(filesPrefix+"notes.txt", []byte("someone's notes"))
	server.Set(filesPrefix+"a.0-0123456789abcdef", []byte("left by a killed push"))
	want := []string{"someone's notes"}
	for night := 1; night <= 30; night++ {
		text := fmt.Sprint("night ", night)
		if night == 30 {
			equal(t, "the objects before the sweep", 31, len(storedTexts(server)))
			bucket = weeksLater(bucket, 1)
		}
		remotetest.Change(t, bucket, remotetest.Putting(texts{"a": text}))
		if night >= 10 {
			want = append(want, text)
		}
	}
	slices.Sort(want)
	equal(t, "the objects after it", want, storedTexts(server))
	must(t, bucket.Read(t.Context(), func(latest remote.Version) error {
		earlier, err := latest.Earlier()
		must(t, err)
		equal(t, "the earlier versions", 20, len(earlier))
		oldest, err := earlier[19].ReadFile("a")
		equal(t, "the oldest", "night 10", string(oldest))
		return err
	}))
}

func TestAServerWithoutTrueConditionalWritesIsRefused(t *testing.T) {
	ignoring := func(header string) s3test.Interceptor {
		return func(w http.ResponseWriter, r *http.Request, next http.Handler) {
			r.Header.Del(header)
			next.ServeHTTP(w, r)
		}
	}
	answering := func(status int, code string) s3test.Interceptor {
		return func(w http.ResponseWriter, r *http.Request, next http.Handler) {
			if r.Header.Get("If-Match") != "" {
				s3test.Refuse(w, r, status, code)
			} else {
				next.ServeHTTP(w, r)
			}
		}
	}
	for fault, intercept := range map[string]s3test.Interceptor{
		"ignores If-Match":                        ignoring("If-Match"),
		"ignores If-None-Match":                   ignoring("If-None-Match"),
		"has no conditional writes":               answering(http.StatusNotImplemented, "NotImplemented"),
		"refuses a write whose condition is true": answering(http.StatusPreconditionFailed, "PreconditionFailed"),
	} {
		t.Run(fault, func(t *testing.T) {
			server, bucket := serveBucket(t)
			remotetest.Change(t, bucket, remotetest.Putting(texts{"a": "1"}))
			server.Intercept(intercept)
			err := tryChange(t.Context(), bucket, remotetest.Putting(texts{"a": "2"}))
			if !errors.Is(err, s3.ErrUnsafe) || !strings.Contains(err.Error(), fault) {
				t.Errorf("the error is %v", err)
			}
			equal(t, "the files", texts{"a": "1"}, remotetest.Latest(t, bucket))
		})
	}
}

func TestAnIndexIsDownloadedAgainOnlyIfItHasChanged(t *testing.T) {
	server, other := serveBucket(t)
	bucket := other
	bucket.Memory = &remote.BucketMemory{}
	remotetest.Change(t, other, remotetest.Putting(texts{"a": "1"}))
	var downloads atomic.Int64
	server.Intercept(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if r.Method == http.MethodGet && strings.HasSuffix(r.URL.Path, indexKey) {
			downloads.Add(1)
		}
		next.ServeHTTP(w, r)
	})
	for range 3 {
		equal(t, "the files", texts{"a": "1"}, remotetest.Latest(t, bucket))
	}
	equal(t, "the downloads", 1, downloads.Load())
	remotetest.Change(t, other, remotetest.Putting(texts{"a": "2"}))
	equal(t, "the files after another's push", texts{"a": "2"}, remotetest.Latest(t, bucket))
}
