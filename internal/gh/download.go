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

var errNoBlob = errors.New("404 Not Found")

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
		address, err := c.blobAddress(ctx, fmt.Sprintf("/actions/artifacts/%d/zip", id))
		if IsGone(err) {
			return nil, ErrExpired
		}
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

// blobAddress asks the API where the file at a path under the repository can be downloaded.
func (c *Client) blobAddress(ctx context.Context, path string) (*url.URL, error) {
	const maxRedirects = 1 // for a repository that was renamed
	req, err := c.NewRequest(ctx, http.MethodGet, c.pathTo(path), nil)
	if err != nil {
		return nil, err
	}
	for redirects := 0; ; redirects++ {
		// The transport follows no redirect, so the token cannot go where one leads.
		resp, err := c.Client.Client().Transport.RoundTrip(req)
		if err != nil {
			return nil, err
		}
		refusal := github.CheckResponse(resp)
		_ = resp.Body.Close()
		address, err := resp.Location()
		switch {
		case resp.StatusCode >= http.StatusBadRequest:
			return nil, refusal
		case err != nil:
			return nil, fmt.Errorf("%s answered %s, with no address to download from", req.URL, resp.Status)
		case resp.StatusCode != http.StatusMovedPermanently:
			return address, nil
		case redirects == maxRedirects || address.Host != req.URL.Host || address.Scheme != req.URL.Scheme:
			return nil, fmt.Errorf("%s has moved to %s, which is not followed", req.URL, address.Hostname())
		}
		req.URL = address
	}
}

// fetchBlob downloads at most limit bytes.
func (c *Client) fetchBlob(ctx context.Context, address *url.URL, limit int64) (content []byte, err error) {
	err = c.readBlob(ctx, address, func(resp *http.Response) error {
		content, err = readBody(resp, limit)
		return err
	})
	return content, err
}

// readBlob passes the storage host's reply to read, if its status is 200. It never puts the address in an error,
// because that is a credential.
func (c *Client) readBlob(ctx context.Context, address *url.URL, read func(*http.Response) error) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	stall := time.AfterFunc(stallTimeout, func() { cancel(errors.New("no data for a minute")) })
	defer stall.Stop()

	req, err := http.NewRequestWithContext(ctx, http.MethodGet, address.String(), nil)
	if err != nil {
		return errors.New("GitHub gave a bad download address")
	}
	resp, err := c.blobs.Do(req)
	if err != nil {
		// Do's error is always a url.Error, which prints the address. The error inside it does not.
		return fmt.Errorf("download from %s: %w", address.Hostname(), errors.Unwrap(err))
	}
	defer func() { _ = resp.Body.Close() }()
	if resp.StatusCode == http.StatusNotFound {
		const enoughToTell = 512
		if start, _ := io.ReadAll(io.LimitReader(resp.Body, enoughToTell)); IsWebPage(start) {
			return fmt.Errorf("download from %s: %w (%s)", address.Hostname(), ErrWebPage, resp.Status)
		}
		return fmt.Errorf("download from %s: %w", address.Hostname(), errNoBlob)
	}
	if resp.StatusCode != http.StatusOK {
		return fmt.Errorf("download from %s: %s", address.Hostname(), resp.Status)
	}
	resp.Body = watchedBody{ReadCloser: resp.Body, stall: stall}
	return read(resp)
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
