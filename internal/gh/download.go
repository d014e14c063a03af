package gh

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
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

const (
	// stallTimeout ends a download that has gone quiet. A slow one may take as long as it needs.
	stallTimeout = time.Minute
	// maxMismatches is how often a download may differ from its digest before the stored file is taken to differ.
	maxMismatches = 3
)

// Download fetches an artifact of at most limit bytes, and checks it against digest unless that is empty.
// With ErrCorrupt it returns the content too.
func (c *Client) Download(ctx context.Context, id int64, digest string, limit int64) ([]byte, error) {
	mismatches := 0
	for tries := 1; ; tries++ {
		// The address lasts about a minute, so each try asks for its own.
		address, err := c.blobAddress(ctx, id)
		if err != nil {
			return nil, err
		}
		content, err := c.fetchBlob(ctx, address, limit)
		if err == nil && contradicts(digest, content) {
			mismatches++
			err = ErrCorrupt
		}
		if err == nil || errors.Is(err, ErrTooLarge) || mismatches == maxMismatches || tries == maxTries {
			return content, err
		}
		if err := c.transport.backOff(ctx, tries); err != nil {
			return nil, err
		}
	}
}

// contradicts reports whether content is shown to be wrong by a digest. One of an unknown kind shows nothing.
func contradicts(digest string, content []byte) bool {
	want, isSHA256 := strings.CutPrefix(digest, "sha256:")
	if !isSHA256 {
		return false
	}
	got := sha256.Sum256(content)
	return hex.EncodeToString(got[:]) != want
}

// blobAddress asks the API where an artifact can be downloaded.
func (c *Client) blobAddress(ctx context.Context, id int64) (*url.URL, error) {
	const maxRedirects = 1 // for a repository that was renamed
	address, resp, err := c.Actions.DownloadArtifact(ctx, c.Owner, c.Name, id, maxRedirects)
	if err != nil && resp != nil && resp.StatusCode >= http.StatusBadRequest {
		// go-github gives these errors no type, and Status needs one.
		err = &github.ErrorResponse{Response: resp.Response, Message: http.StatusText(resp.StatusCode)}
	}
	if IsGone(err) {
		return nil, ErrExpired
	}
	return address, err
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
	if err != nil {
		// Do's error is always a url.Error, which prints the address. The error inside it does not.
		return nil, fmt.Errorf("download from %s: %w", address.Hostname(), errors.Unwrap(err))
	}
	resp.Body = watchedBody{ReadCloser: resp.Body, stall: stall}
	content, err := readBody(resp, limit)
	if resp.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("download from %s: %s", address.Hostname(), resp.Status)
	}
	return content, err
}

// watchedBody puts off a timer for as long as it is being read.
type watchedBody struct {
	io.ReadCloser
	stall *time.Timer
}

func (b watchedBody) Read(p []byte) (int, error) {
	b.stall.Reset(stallTimeout)
	return b.ReadCloser.Read(p)
}
