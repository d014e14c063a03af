// Package fault names the kinds of failure that have an exit code of their own, and puts a failure into words.
package fault

import (
	"context"
	"errors"
	"fmt"

	"almanac/internal/clean"
	"almanac/internal/gh"
)

var (
	// ErrUsage marks a mistake in the flags, the arguments or the configuration.
	ErrUsage = errors.New("bad usage")
	// ErrViolated marks a gate that judged and said no, as opposed to one that could not judge.
	ErrViolated = errors.New("a rule is violated")
	// ErrResumable marks a harvest that stopped at its budget. Its text ends the message of such a stop.
	ErrResumable = errors.New("run it again to go on")
)

// marked is an error of one of the kinds above, whose message does not mention the kind.
type marked struct {
	cause error
	kind  error
}

func (m marked) Error() string   { return m.cause.Error() }
func (m marked) Unwrap() []error { return []error{m.kind, m.cause} }

// Usagef is fmt.Errorf for an ErrUsage.
func Usagef(format string, args ...any) error {
	return AsUsage(fmt.Errorf(format, args...))
}

// AsUsage marks err as an ErrUsage. It returns nil for nil.
func AsUsage(err error) error {
	if err == nil {
		return nil
	}
	return marked{cause: err, kind: ErrUsage}
}

// Violationf is fmt.Errorf for an ErrViolated.
func Violationf(format string, args ...any) error {
	return marked{cause: fmt.Errorf(format, args...), kind: ErrViolated}
}

// interruptedAfter is the failures of a command that an interruption did not cause.
type interruptedAfter struct{ error }

func (i interruptedAfter) Unwrap() error { return i.error }

// Despite marks err as a failure that an interruption must not hide. It returns nil for nil.
func Despite(err error) error {
	if err == nil {
		return nil
	}
	return interruptedAfter{error: err}
}

// StandsDespite reports whether err has a failure that an interruption must not hide.
func StandsDespite(err error) bool {
	_, found := errors.AsType[interruptedAfter](err)
	return found
}

// Describe words a failure for the user: with its likely fix, and with no secret in it. Once ctx has ended, the
// interruption is the cause, whichever step noticed it. Only a gate's answer and what Despite marks still stand.
func Describe(ctx context.Context, err error) string {
	if ctx.Err() == nil || errors.Is(err, ErrViolated) {
		return clean.Secrets(gh.Explain(err).Error())
	}
	if standing, found := errors.AsType[interruptedAfter](err); found {
		return "interrupted, and " + clean.Secrets(gh.Explain(standing).Error())
	}
	return "interrupted; all that was committed is kept, and the same command goes on from there"
}
