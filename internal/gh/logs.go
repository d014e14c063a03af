package gh

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
)

// maxLogSize is the most of a log that is read. GitHub documents no limit.
const maxLogSize = 1 << 30

// ErrNoLog means that GitHub answered that a job has no log. Status tells how it said so.
var ErrNoLog = errors.New("GitHub has no log of the job")

// ReadLog streams a job's log to read. If read or the download fails, it calls read again, from the log's start.
func (c *Client) ReadLog(ctx context.Context, job int64, read func(io.Reader) error) error {
	for tries := 1; ; tries++ {
		address, err := c.blobAddress(ctx, fmt.Sprintf("/actions/jobs/%d/logs", job))
		if IsGone(err) {
			return fmt.Errorf("%w: %w", ErrNoLog, err)
		}
		if err != nil {
			return err
		}
		err = c.readBlob(ctx, address, func(resp *http.Response) error {
			return read(io.LimitReader(resp.Body, maxLogSize))
		})
		if errors.Is(err, errNoBlob) { // as when the runner was lost before it uploaded anything
			return fmt.Errorf("%w: %w", ErrNoLog, err)
		}
		if err == nil || tries == maxTries {
			return err
		}
		if err := c.transport.backOff(ctx, tries); err != nil {
			return err
		}
	}
}
