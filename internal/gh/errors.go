package gh

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/google/go-github/v93/github"
)

// ErrWebPage means that something other than GitHub answered. Its status says nothing of what GitHub has.
var ErrWebPage = errors.New("a web page came in place of GitHub's answer, as from a proxy")

// IsWebPage reports whether content that starts with these bytes is HTML.
func IsWebPage(start []byte) bool {
	start = bytes.TrimPrefix(start, []byte("\uFEFF"))
	isComment := bytes.HasPrefix(bytes.TrimSpace(start), []byte("<!--")) // XML can start with one too
	return !isComment && strings.HasPrefix(http.DetectContentType(start), "text/html")
}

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

// IsBlocked reports whether GitHub refuses everyone access to a repository, as after a takedown.
func IsBlocked(err error) bool {
	return Status(err) == http.StatusUnavailableForLegalReasons || isRefusalSaying(err, "access blocked")
}

// IsActionsOff reports whether the answer to a listing of a repository's runs says that it has no Actions.
func IsActionsOff(err error) bool {
	return IsGone(err) || isRefusalSaying(err, "actions") && isRefusalSaying(err, "disabled")
}

// isRefusalSaying reports whether GitHub refused a request with some lower-case words in its message.
func isRefusalSaying(err error, words string) bool {
	reply, ok := errors.AsType[*github.ErrorResponse](err)
	return ok && Status(err) < http.StatusInternalServerError && strings.Contains(strings.ToLower(reply.Message), words)
}

// InBrief says in one short sentence what kind of failure an error is. It quotes no address and none of GitHub's text.
func InBrief(err error) string {
	switch {
	case IsBlocked(err):
		return "GitHub has blocked access to it."
	case lacksPermission(err):
		return "The token lacks a permission for it."
	case Status(err) != 0:
		return strings.TrimSpace(fmt.Sprint("GitHub answered ", Status(err), " ", http.StatusText(Status(err)))) + "."
	case errors.Is(err, ErrShort):
		return "GitHub left entries out of a listing."
	case errors.Is(err, ErrWebPage):
		return "A web page came in place of GitHub's answer."
	case isUnreachable(err):
		return "GitHub could not be reached."
	}
	return "Some of its history could not be fetched."
}

// Explain adds the likely fix to an error from GitHub.
func Explain(err error) error {
	switch {
	case Status(err) == http.StatusUnauthorized:
		return errors.New("GitHub refused the token (401); set a valid GH_TOKEN, or log in again with `gh auth login`")
	case lacksPermission(err):
		return fmt.Errorf("%w; the token lacks %s, see docs/nightly.md", err, missingPermission(err))
	case isUnreachable(err):
		return fmt.Errorf("%w; check the network and --api-url", err)
	}
	return err
}

// lacksPermission tells a refusal of the token from one that has another reason, such as a list of allowed addresses,
// single sign-on or an archived repository. GitHub's own message names those.
func lacksPermission(err error) bool {
	reply, ok := errors.AsType[*github.ErrorResponse](err)
	if !ok || Status(err) != http.StatusForbidden {
		return false
	}
	givesNoReason := reply.Message == "" || reply.Message == http.StatusText(http.StatusForbidden)
	return givesNoReason || strings.Contains(reply.Message, "not accessible by")
}

// missingPermission words what GitHub says that a refused request needs. It says so only to a fine-grained token or an
// App, as in "actions=read". Semicolons part the choices.
func missingPermission(err error) string {
	reply, _ := errors.AsType[*github.ErrorResponse](err)
	accepted := reply.Response.Header.Get("X-Accepted-GitHub-Permissions")
	if accepted == "" {
		return "a permission"
	}
	return "a permission (" + strings.ReplaceAll(accepted, ";", " or") + ")"
}

// isUnreachable reports whether a request got no reply, although nothing on this side held it back.
func isUnreachable(err error) bool {
	_, noReply := errors.AsType[*url.Error](err)
	wasHeldBack := errors.Is(err, ErrBudget) || errors.Is(err, ErrNoAppToken) || errors.Is(err, context.Canceled)
	return noReply && !wasHeldBack
}
