package s3

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/url"
	"regexp"

	"github.com/aws/smithy-go"
	smithyhttp "github.com/aws/smithy-go/transport/http"
)

var (
	// ErrChanged means that a conditional write was refused, as another write came first.
	ErrChanged = errors.New("the object has changed")
	// ErrUnsafe means that a server does not do conditional writes as S3 does.
	ErrUnsafe = errors.New("two pushes at once could lose rows there, so almanac does not write to it")
)

// operation is a kind of request, as an error describes it.
type operation struct {
	verb        string
	permission  string
	conditional bool
}

var (
	// Without s3:ListBucket, Amazon answers 403 for an object that does not exist.
	reading         = operation{verb: "read", permission: "s3:GetObject and s3:ListBucket"}
	writing         = operation{verb: "write", permission: "s3:PutObject"}
	replacing       = operation{verb: "write", permission: "s3:PutObject and s3:GetObject", conditional: true}
	listing         = operation{verb: "list", permission: "s3:ListBucket"}
	listingVersions = operation{verb: "list the versions in", permission: "s3:ListBucketVersions"}
	deleting        = operation{verb: "delete", permission: "s3:DeleteObject"}
	deletingVersion = operation{verb: "delete a version of", permission: "s3:DeleteObjectVersion"}
)

// refusal is what may be told of a server's answer. Its message is left out, as that often quotes a key.
type refusal struct {
	status int // 0 if there was no answer
	code   string
}

// errorCode matches words such as NoSuchKey, and no access key.
var errorCode = regexp.MustCompile(`^[A-Z][a-z][A-Za-z]{1,60}$`)

func refusalIn(err error) refusal {
	var found refusal
	if reply, ok := errors.AsType[*smithyhttp.ResponseError](err); ok && reply.Response != nil {
		found.status = reply.HTTPStatusCode()
	}
	// The SDK makes up NotFound for a 404 that has no code.
	api, ok := errors.AsType[smithy.APIError](err)
	if ok && errorCode.MatchString(api.ErrorCode()) && api.ErrorCode() != "NotFound" {
		found.code = api.ErrorCode()
	}
	return found
}

// explain turns an error of the SDK, which may be nil, into one that says what to do.
func (c *Client) explain(doing operation, name string, err error) error {
	if err == nil {
		return nil
	}
	answer := refusalIn(err)
	if doing.conditional && answer.status == http.StatusNotImplemented {
		return c.unsafe("has no conditional writes")
	}
	return fmt.Errorf("%s %s/%s: %w", doing.verb, c.address, name, c.cause(doing, answer, err))
}

func (c *Client) unsafe(fault string) error {
	return fmt.Errorf("the server of %s %s: %w", c.address, fault, ErrUnsafe)
}

func (c *Client) cause(doing operation, answer refusal, err error) error {
	if errors.Is(err, context.Canceled) {
		return context.Canceled
	}
	if answer.status == 0 {
		return unreachable(err)
	}
	switch answer.code {
	case "NoSuchBucket":
		return fmt.Errorf("there is no bucket %s; create it first, as almanac does not", c.address.Bucket)
	case "NoSuchKey", "NoSuchVersion":
		if doing.conditional {
			return ErrChanged
		}
		return fs.ErrNotExist
	case "InvalidAccessKeyId":
		return errors.New("the server does not know the key in AWS_ACCESS_KEY_ID")
	case "SignatureDoesNotMatch":
		return errors.New("AWS_SECRET_ACCESS_KEY is not the secret of the key in AWS_ACCESS_KEY_ID")
	case "ExpiredToken", "InvalidToken", "TokenRefreshRequired":
		return errors.New("AWS_SESSION_TOKEN is wrong or has expired; a session must last as long as the night")
	case "RequestTimeTooSkewed":
		return errors.New("this machine's clock is too far from the server's")
	case "PermanentRedirect", "AuthorizationHeaderMalformed", "IllegalLocationConstraintException":
		return errors.New("the bucket is in another region; set AWS_REGION to its own")
	}
	switch answer.status {
	case http.StatusPreconditionFailed, http.StatusConflict:
		if doing.conditional {
			return ErrChanged
		}
	case http.StatusForbidden, http.StatusUnauthorized:
		return fmt.Errorf("access is denied; check AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, and that they have %s",
			doing.permission)
	}
	if answer.code == "" {
		return fmt.Errorf("the server answered %d, and not as S3 does; check AWS_ENDPOINT_URL", answer.status)
	}
	return fmt.Errorf("the server answered %d %s", answer.status, answer.code)
}

// unreachable keeps only the network's own error, without the request.
func unreachable(err error) error {
	if failed, ok := errors.AsType[*url.Error](err); ok {
		err = failed.Err
	}
	return fmt.Errorf("the server cannot be reached (%w); check AWS_ENDPOINT_URL or AWS_REGION", err)
}
