package harvest

import (
	"bytes"
	"context"
	"errors"
	"fmt"

	"almanac/data"
	"almanac/harvest/artifact"
	"almanac/harvest/junit"
	"almanac/harvest/testreport"
	"almanac/internal/clean"
	"almanac/internal/config"
	"almanac/internal/gh"
)

// downloadMemory bounds the bytes of the downloads that are held at once. A larger one runs alone.
const downloadMemory = 96 << 20

var (
	errTooLarge      = fmt.Errorf("%w: it is larger than %d MiB", testreport.ErrLimit, artifact.MaxSize>>20)
	errUnknownFormat = errors.New("it is not a zip, a test report or a series")
)

// fetchArtifact downloads and reads an artifact. One that will never give rows is no error, but a row with the reason.
func (f *fetcher) fetchArtifact(ctx context.Context, t *task) error {
	if t.artifact.Size > artifact.MaxSize {
		f.outcomes <- unread(t, data.Unreadable, errTooLarge)
		return nil
	}
	weight := min(max(t.artifact.Size, 1), downloadMemory)
	if err := f.memory.Acquire(ctx, weight); err != nil {
		return err
	}
	defer f.memory.Release(weight)

	content, err := f.client.Download(ctx, t.artifact.ID, t.artifact.Digest, artifact.MaxSize)
	switch {
	case errors.Is(err, gh.ErrExpired):
		f.outcomes <- unread(t, data.Expired, err)
	case errors.Is(err, gh.ErrTooLarge):
		f.outcomes <- unread(t, data.Unreadable, errTooLarge)
	case err == nil || errors.Is(err, gh.ErrCorrupt):
		// What has been paid for is read even if the harvest has been told to stop, so this wait cannot fail.
		_ = f.cores.Acquire(context.WithoutCancel(ctx), 1)
		defer f.cores.Release(1)
		f.outcomes <- f.read(t, content, err)
	default:
		return err
	}
	return nil
}

// read turns a download into rows. mismatch is not nil if the download differs from its digest. It is read all the
// same, because a zip has a checksum for each file.
func (f *fetcher) read(t *task, content []byte, mismatch error) outcome {
	row := settledRow(t)
	contents, err := artifact.Read(&row, content, Repeats(&f.Config.Harvest, row.Name))
	if err != nil {
		return unread(t, data.Unreadable, err)
	}
	isZip := bytes.HasPrefix(content, []byte("PK"))
	if contents.Empty() && !isZip {
		return unread(t, data.Unreadable, errUnknownFormat)
	}
	if mismatch != nil {
		contents.Damage = append(contents.Damage, mismatch.Error())
	}
	addRows := func(rows *data.Rows) { contents.AddTo(rows, row) }
	return outcome{task: t, addRows: addRows, artifactState: data.Read}
}

// unread is the outcome of an artifact that gives no rows but its own.
func unread(t *task, state data.ArtifactState, why error) outcome {
	row := settledRow(t)
	row.State = state
	row.Reason = clean.Message(why.Error())
	addRows := func(rows *data.Rows) { rows.Artifacts = append(rows.Artifacts, row) }
	return outcome{task: t, addRows: addRows, artifactState: state}
}

// settledRow is the row of the task's artifact without its digest, which is of no use after the download.
func settledRow(t *task) data.Artifact {
	row := *t.artifact
	row.Digest = ""
	return row
}

// Repeats is what the configuration says about repeated test cases in an artifact or a file.
func Repeats(h *config.Harvest, name string) junit.Repeats {
	switch {
	case h.RepeatsAreSeparate.Match(name):
		return junit.Separate
	case h.RepeatsAreRetries.Match(name):
		return junit.Retries
	}
	return junit.ByProducer
}
