package gh

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/google/go-github/v93/github"
)

// Errors that say a download will never work.
var (
	ErrExpired  = errors.New("the artifact has expired")
	ErrTooLarge = errors.New("the reply is too large")
	ErrCorrupt  = errors.New("the download does not match the digest that GitHub lists")
)

// stallTimeout ends a download that has gone quiet. A slow one may take as long as it needs.
const stallTimeout = time.Minute

// Download fetches an artifact, and checks it against digest unless that is empty.
func (c *Client) Download(ctx context.Context, id int64, digest string, limit int64) ([]byte, error) {
	mismatches := 0
	for tries := 1; ; tries++ {
		// The address lasts about a minute, so each try asks for its own.
		address, resp, err := c.Actions.DownloadArtifact(ctx, c.Owner, c.Name, id, 1)
		if err != nil && resp != nil && resp.StatusCode >= http.StatusBadRequest { // go-github gives these no type
			err = &github.ErrorResponse{Response: resp.Response, Message: http.StatusText(resp.StatusCode)}
		}
		if IsGone(err) {
			return nil, ErrExpired
		} else if err != nil {
			return nil, err
		}
		content, err := c.fetchBlob(ctx, address, limit)
		if want, known := strings.CutPrefix(digest, "sha256:"); err == nil && known && want != fmt.Sprintf("%x", sha256.Sum256(content)) {
			mismatches++
			err = ErrCorrupt
		}
		if err == nil || errors.Is(err, ErrTooLarge) || mismatches == 3 || tries == maxTries {
			return content, err
		}
		if err := sleep(ctx, c.transport.delay(tries)); err != nil {
			return nil, err
		}
	}
}

// fetchBlob never puts the address in an error, because it is a credential.
func (c *Client) fetchBlob(ctx context.Context, address *url.URL, limit int64) ([]byte, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	stall := time.AfterFunc(stallTimeout, func() { cancel(errors.New("no data for a minute")) })
	defer stall.Stop()
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, address.String(), nil)
	if err != nil {
		return nil, errors.New("GitHub gave a bad download address")
	}
	resp, err := c.blobs.Do(req)
	if withAddress, ok := errors.AsType[*url.Error](err); ok {
		return nil, fmt.Errorf("download from %s: %w", address.Hostname(), withAddress.Err)
	}
	resp.Body = watchedBody{resp.Body, stall}
	content, err := readAll(resp, limit)
	if resp.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("download from %s: %s", address.Hostname(), resp.Status)
	}
	return content, err
}

type watchedBody struct {
	io.ReadCloser
	stall *time.Timer
}

func (b watchedBody) Read(p []byte) (int, error) {
	b.stall.Reset(stallTimeout)
	return b.ReadCloser.Read(p)
}
