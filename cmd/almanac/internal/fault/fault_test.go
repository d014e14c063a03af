package fault_test

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"testing"

	"almanac/cmd/almanac/internal/cmdtest"
	"almanac/cmd/almanac/internal/fault"
)

func TestAKindShowsInErrorsIsButNotInTheMessage(t *testing.T) {
	for _, c := range []struct {
		name  string
		err   error
		kind  error
		other error
	}{
		{name: "usage", err: fault.Usagef("a: %w", fs.ErrExist), kind: fault.ErrUsage, other: fault.ErrViolated},
		{name: "gate", err: fault.Violationf("a: %w", fs.ErrExist), kind: fault.ErrViolated, other: fault.ErrUsage},
	} {
		t.Run(c.name, func(t *testing.T) {
			cmdtest.Equal(t, "the message", c.err.Error(), "a: file already exists")
			wrapped := fmt.Errorf("step: %w", c.err)
			cmdtest.Equal(t, "whether it is of its kind", errors.Is(wrapped, c.kind), true)
			cmdtest.Equal(t, "whether it keeps its cause", errors.Is(wrapped, fs.ErrExist), true)
			cmdtest.Equal(t, "whether it is of another kind", errors.Is(wrapped, c.other), false)
		})
	}
}

func TestNoErrorIsNoMistake(t *testing.T) {
	cmdtest.Must(t, fault.AsUsage(nil))
}

func TestDescribeHidesSecrets(t *testing.T) {
	token := "gh" + "p_" + strings.Repeat(cmdtest.SecretPart, 6)
	text := fault.Describe(t.Context(), errors.New("push with "+token+" was refused"))
	cmdtest.Contains(t, text, "push with", "was refused")
	cmdtest.Lacks(t, text, cmdtest.SecretPart)
}

func TestOnlyAGatesAnswerOutlivesAnInterruption(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	cmdtest.Contains(
		t,
		fault.Describe(ctx, errors.New("git was killed")),
		"interrupted; all that was committed is kept",
	)
	cmdtest.Equal(t, "a gate's answer", fault.Describe(ctx, fault.Violationf("1 fault found")), "1 fault found")
}
