package s3_test

import (
	"encoding/pem"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"almanac/internal/s3"
	"almanac/internal/s3/s3test"
)

// mistake is a credential that a user has put in the wrong place.
const mistake = "hunter2"

// fails wants an error that has a text, and no credential.
func fails(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Fatalf("the error is %v, want one with %q", err, want)
	}
	for _, secret := range []string{s3test.AccessKey, s3test.SecretKey, mistake} {
		if strings.Contains(err.Error(), secret) {
			t.Errorf("the error quotes a credential: %v", err)
		}
	}
}

func TestAnAddressNamesABucketAndAPrefix(t *testing.T) {
	for text, want := range map[string]s3.Address{
		"s3://history":           {Bucket: "history"},
		"s3://history/":          {Bucket: "history"},
		"s3://ci.acme-1/a/b c/":  {Bucket: "ci.acme-1", Prefix: "a/b c"},
		"s3://history/repo=a%2F": {Bucket: "history", Prefix: "repo=a%2F"},
	} {
		got, err := s3.ParseAddress(text)
		if err != nil || got != want || got.String() != strings.TrimSuffix(text, "/") {
			t.Errorf("%s is %+v, %v", text, got, err)
		}
	}
}

func TestABadAddressIsRefusedAndNotLeftToGit(t *testing.T) {
	for text, want := range map[string]string{
		"s3:/history":                         "is written s3://",
		"S3://history":                        "is written s3://",
		"s3a://history":                       "is written s3://",
		"s3://":                               "the name of a bucket",
		"s3:///ci":                            "the name of a bucket",
		"s3://localhost:9000/history":         "AWS_ENDPOINT_URL",
		"s3://key:" + mistake + "/x@history":  "holds no keys",
		"s3://history/ci?password=" + mistake: "takes no options",
		"s3://history/a//b":                   "an empty part",
		"s3://history/../b":                   "an empty part",
	} {
		if !s3.IsAddress(text) {
			t.Errorf("%s is left to git", text)
		}
		_, err := s3.ParseAddress(text)
		fails(t, err, want)
	}
	for _, remote := range []string{"", "s3", "s3:acme/widgets.git", "https://s3.example/a.git"} {
		if s3.IsAddress(remote) {
			t.Errorf("the git remote %q is taken for a bucket", remote)
		}
	}
}

func TestAMissingOrBadVariableIsNamed(t *testing.T) {
	for _, c := range []struct {
		name  string
		value string
		want  string
	}{
		{name: "AWS_ACCESS_KEY_ID", value: "", want: "AWS_ACCESS_KEY_ID is not set"},
		{name: "AWS_SECRET_ACCESS_KEY", value: "\n", want: "AWS_SECRET_ACCESS_KEY is not set"},
		{name: "AWS_ENDPOINT_URL", value: "", want: "set AWS_REGION for a bucket at Amazon"},
		{name: "AWS_ENDPOINT_URL", value: "localhost:9000", want: "must be like https://HOST"},
		{name: "AWS_ENDPOINT_URL_S3", value: "http://a:" + mistake + "@localhost", want: "with no keys in it"},
		{name: "AWS_REGION", value: mistake + "/", want: "not the name of a region"},
		{name: "AWS_MAX_ATTEMPTS", value: "0", want: "1 or more"},
		{name: "AWS_CA_BUNDLE", value: "absent.pem", want: "absent.pem"},
		{name: "AWS_CA_BUNDLE", value: os.DevNull, want: "has no certificate"},
	} {
		t.Run(c.want, func(t *testing.T) {
			s3test.Serve(t)
			t.Setenv(c.name, c.value)
			_, err := s3.Connect(s3.Address{Bucket: s3test.Bucket})
			fails(t, err, c.want)
		})
	}
}

func TestARefusalSaysWhatToDo(t *testing.T) {
	server := s3test.Serve(t)
	client := s3test.Connect(t, "ci")
	for _, c := range []struct {
		status int
		code   string
		want   string
	}{
		{status: 404, code: "NoSuchBucket", want: "write s3://history/ci/a: there is no bucket history"},
		{status: 403, code: "InvalidAccessKeyId", want: "does not know the key in AWS_ACCESS_KEY_ID"},
		{status: 403, code: "SignatureDoesNotMatch", want: "AWS_SECRET_ACCESS_KEY is not the secret"},
		{status: 403, code: "AccessDenied", want: "that they have s3:PutObject"},
		{status: 403, code: "RequestTimeTooSkewed", want: "clock"},
		{status: 400, code: "ExpiredToken", want: "AWS_SESSION_TOKEN"},
		{status: 400, code: "AuthorizationHeaderMalformed", want: "set AWS_REGION"},
		{status: 500, code: "InternalError", want: "answered 500 InternalError"},
		{status: 400, code: s3test.AccessKey, want: "not as S3 does"},
	} {
		server.Intercept(func(w http.ResponseWriter, r *http.Request, _ http.Handler) {
			s3test.Refuse(w, r, c.status, c.code)
		})
		fails(t, client.Put(t.Context(), "a", nil), c.want)
	}
}

func TestAServerThatIsNoS3HasNoEmptyBucket(t *testing.T) {
	server := s3test.Serve(t)
	server.Intercept(func(w http.ResponseWriter, r *http.Request, _ http.Handler) { http.NotFound(w, r) })
	_, err := s3test.Connect(t, "").Get(t.Context(), "a")
	fails(t, err, "not as S3 does")
}

func TestAReplyThatBreaksOffIsFetchedAgain(t *testing.T) {
	server := s3test.Serve(t)
	t.Setenv("AWS_MAX_ATTEMPTS", "2")
	server.Set("a", []byte("whole"))
	server.Intercept(func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
		server.Intercept(nil)
		w.Header().Set("Content-Length", "5")
		_, _ = w.Write([]byte("wh"))
	})
	object, err := s3test.Connect(t, "").Get(t.Context(), "a")
	if err != nil || string(object.Content) != "whole" {
		t.Errorf("got %q, %v", object.Content, err)
	}
}

func TestAServersOwnAuthorityIsTrustedOnlyIfItIsGiven(t *testing.T) {
	server := httptest.NewTLSServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	defer server.Close()
	s3test.PointAt(t, server.URL)
	t.Setenv("AWS_MAX_ATTEMPTS", "1")
	fails(t, s3test.Connect(t, "").Put(t.Context(), "a", nil), "cannot be reached (tls:")

	bundle := filepath.Join(t.TempDir(), "bundle.pem")
	certificate := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})
	if err := os.WriteFile(bundle, certificate, 0o644); err != nil {
		t.Fatal(err)
	}
	t.Setenv("AWS_CA_BUNDLE", bundle)
	if err := s3test.Connect(t, "").Put(t.Context(), "a", nil); err != nil {
		t.Error(err)
	}
}
