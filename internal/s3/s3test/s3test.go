// Package s3test has a small S3 on loopback, and points the AWS_* variables at a test's own server.
package s3test

import (
	"os"
	"strings"
	"testing"

	"almanac/internal/s3"
)

// The keys that a test's server takes, and the one bucket that it has.
const (
	AccessKey = "TESTACCESSKEY0000001"
	SecretKey = "test-secret-key-0000000000000000000000001"
	Bucket    = "history"
)

// Variables is all that a client needs to reach a test's server.
func Variables(endpoint string) map[string]string {
	return map[string]string{
		"AWS_ENDPOINT_URL":      endpoint,
		"AWS_ACCESS_KEY_ID":     AccessKey,
		"AWS_SECRET_ACCESS_KEY": SecretKey,
	}
}

// PointAt replaces the machine's AWS_* variables with those of a server, until the test ends.
func PointAt(t testing.TB, endpoint string) {
	t.Helper()
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "AWS_") {
			t.Setenv(name, "")
		}
	}
	for name, value := range Variables(endpoint) {
		t.Setenv(name, value)
	}
}

// Connect makes a client of a prefix in Bucket, on the server that the variables point at.
func Connect(t testing.TB, prefix string) *s3.Client {
	t.Helper()
	client, err := s3.Connect(s3.Address{Bucket: Bucket, Prefix: prefix})
	if err != nil {
		t.Fatal(err)
	}
	return client
}
