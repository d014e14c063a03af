package remote_test

import (
	"bytes"
	"compress/gzip"
	"errors"
	"net/http"
	"strings"
	"testing"

	"almanac/data"
	"almanac/data/remote"
	"almanac/data/remote/remotetest"
	"almanac/internal/s3/s3test"
)

func TestAnyOneObjectOfABucketMayBeDamagedOrMissing(t *testing.T) {
	files := texts{"a": "1", "b": "2"}
	for harm, content := range map[string][]byte{"damaged": []byte("junk"), "missing": nil} {
		for _, name := range []string{indexKey, indexCopyKey, filesPrefix + "a."} {
			t.Run(harm+" "+name, func(t *testing.T) {
				server, bucket := serveBucket(t)
				remotetest.Change(t, bucket, remotetest.Putting(files))
				for key := range server.Objects() {
					if strings.HasPrefix(key, name) {
						server.Set(key, content)
					}
				}
				_, err := bucket.Update(t.Context(), func(latest remote.Version) (data.Outgoing, error) {
					_, _ = latest.ReadFile("a") // as a merge would, which goes on without it
					return remotetest.Putting(texts{"a": "1"}), nil
				})
				must(t, err)
				server.Set(indexCopyKey, nil)
				equal(t, "the files", files, remotetest.Latest(t, bucket))
			})
		}
	}
}

func TestAnIndexThatCannotBeReadIsNotAnEmptyOne(t *testing.T) {
	const header = `{"layout": 1, "version": 1, "oldest": 1}`
	for _, c := range []struct {
		lines string
		want  string
	}{
		{lines: `{"layout": 2}`, want: "upgrade almanac"},
		{lines: `{}`, want: "it is no index of a store"},
		{lines: header + `{"path": "../a", "stamp": "0-0123456789abcdef"}`, want: "which is no file of a store"},
		{lines: header + `{"path": `, want: "is damaged"},
	} {
		server, bucket := serveBucket(t)
		var index bytes.Buffer
		packer := gzip.NewWriter(&index)
		_, err := packer.Write([]byte(c.lines))
		must(t, errors.Join(err, packer.Close()))
		server.Set(indexKey, index.Bytes())

		err = tryChange(t.Context(), bucket, remotetest.Putting(texts{"a": "1"}))
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("with %s, the error is %v", c.lines, err)
		}
		equal(t, "the objects", 1, len(server.Objects()))
	}
}

func TestAFailedDownloadIsNotTakenForDamage(t *testing.T) {
	server, bucket := serveBucket(t)
	push(t, storeWith(t, 1), bucket)
	server.Intercept(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if strings.Contains(r.URL.Path, ".parquet") {
			s3test.Refuse(w, r, http.StatusInternalServerError, "InternalError")
		} else {
			next.ServeHTTP(w, r)
		}
	})
	_, err := remote.Push(t.Context(), storeWith(t, 5), bucket, remote.Options{})
	equal(t, "the push fails", true, err != nil)
	server.Intercept(nil)
	equal(t, "the runs", []int64{1}, runsOf(t, pulled(t, bucket), repo))
}

func TestAPushPutsBackTheObjectsThatSomeoneDeleted(t *testing.T) {
	server, bucket := serveBucket(t)
	store := storeWith(t, 1, 5)
	push(t, store, bucket)
	for key := range server.Objects() {
		if strings.HasPrefix(key, filesPrefix) {
			server.Set(key, nil)
		}
	}
	equal(t, "the push changed something", true, push(t, store, bucket).Sent)
	equal(t, "the runs", []int64{1, 5}, runsOf(t, pulled(t, bucket), repo))
}
