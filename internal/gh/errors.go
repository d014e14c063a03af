package gh

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"

	"github.com/google/go-github/v93/github"
)

// Status is the HTTP status behind an error, or 0.
func Status(err error) int {
	if reply, ok := errors.AsType[*github.ErrorResponse](err); ok && reply.Response != nil {
		return reply.Response.StatusCode
	}
	return 0
}

// IsGone reports whether GitHub answered that a thing does not exist, or no longer does.
func IsGone(err error) bool {
	return Status(err) == http.StatusNotFound || Status(err) == http.StatusGone
}

// Explain adds the likely fix to an error from GitHub.
func Explain(err error) error {
	switch {
	case Status(err) == http.StatusUnauthorized:
		return errors.New("GitHub refused the token (401); set a valid GH_TOKEN, or log in again with `gh auth login`")
	case Status(err) == http.StatusForbidden:
		return fmt.Errorf("%w; the token lacks a permission, see docs/nightly.md", err)
	case isUnreachable(err):
		return fmt.Errorf("%w; check the network and --api-url", err)
	}
	return err
}

// isUnreachable reports whether a request got no reply, although nothing on this side held it back.
func isUnreachable(err error) bool {
	_, noReply := errors.AsType[*url.Error](err)
	return noReply && !errors.Is(err, ErrBudget) && !errors.Is(err, context.Canceled)
}
