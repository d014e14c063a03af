// Package git runs the real git: to read the checkout, and to update one ref of a remote.
package git

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"strings"

	"almanac/internal/clean"
)

// ErrFailed is in every error that git itself reported.
var ErrFailed = errors.New("git")

// Here runs git in the current folder, and returns its output without the last newline.
func Here(ctx context.Context, args ...string) (string, error) {
	return run(ctx, nil, "", args...)
}

// Names splits the output of a command that was given -z.
func Names(output string) []string {
	return strings.FieldsFunc(output, func(r rune) bool { return r == 0 })
}

// run runs git with env, or with this process's environment if that is nil.
// An error has what git printed, on one line and with secrets masked.
func run(ctx context.Context, env []string, stdin string, args ...string) (string, error) {
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, "git", args...)
	cmd.Env = env
	cmd.Stdin = strings.NewReader(stdin)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		message := strings.Join(strings.Fields(stderr.String()), " ")
		return string(out), fmt.Errorf("%w %s: %w: %s", ErrFailed, args[0], err, clean.Secrets(message))
	}
	return strings.TrimSuffix(string(out), "\n"), nil
}
