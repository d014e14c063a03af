// Package cmdtest is what the tests of the commands share: small made-up repositories, a machine on which almanac runs
// as a process, and a sandbox in which its packages run inside the test. Only tests import it.
package cmdtest

import (
	"errors"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"almanac/cmd/almanac/internal/fault"
)

// Must ends the test on an error.
func Must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Equal wants two values to be alike. what names them in a failure.
func Equal[T any](t testing.TB, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

// Contains wants text to have each of the parts.
func Contains(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("want %q in:\n%.3000s", part, text)
		}
	}
}

// Lacks wants text to have none of the parts.
func Lacks(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			t.Errorf("want no %q in:\n%.3000s", part, text)
		}
	}
}

// Fails wants an error that has no exit code of its own, and whose message has each of the parts.
func Fails(t testing.TB, err error, parts ...string) {
	t.Helper()
	if err == nil {
		t.Fatalf("want a failure with %q, got none", parts)
	}
	for _, kind := range []error{fault.ErrUsage, fault.ErrViolated, fault.ErrResumable} {
		if errors.Is(err, kind) {
			t.Errorf("want a plain failure, got one of the kind %q: %v", kind, err)
		}
	}
	Contains(t, err.Error(), parts...)
}

// FailsAs wants an error of one of the kinds in package fault, whose message has each of the parts.
func FailsAs(t testing.TB, err, kind error, parts ...string) {
	t.Helper()
	if !errors.Is(err, kind) {
		t.Fatalf("want an error of the kind %q, got %v", kind, err)
	}
	Contains(t, err.Error(), parts...)
}
