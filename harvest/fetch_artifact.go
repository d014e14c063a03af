package harvest

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"

	"almanac/data"
	"almanac/harvest/artifact"
	"almanac/harvest/junit"
	"almanac/harvest/testreport"
	"almanac/internal/clean"
	"almanac/internal/config"
	"almanac/internal/gh"
)

var (
	errTooLarge      = fmt.Errorf("%w: it is larger than %d MiB", testreport.ErrLimit, artifact.MaxSize>>20)
	errUnknownFormat = errors.New("it is not a zip, a test report or a series")
	errStillListed   = errors.New("GitHub answers that it is gone, but still lists it")
)

// fetchArtifact downloads and reads an artifact. One that will never give rows is no failure, but a row with the
// reason.
func (f *fetcher) fetchArtifact(ctx context.Context, t *task) {
	isRereading := t.artifact.State != data.Listed
	err := f.download(ctx, t)
	if errors.Is(err, gh.ErrExpired) {
		err = f.checkIfDeleted(ctx, t)
	}
	switch {
	case isRereading && errors.Is(err, gh.ErrExpired):
		f.setbacks.abandon(t.subject)
	case errors.Is(err, gh.ErrExpired):
		f.setbacks.clear(t.subject)
		f.send(t, unread(t, data.Expired, err))
	case err == nil && t.artifact.Parser < artifact.ParserVersion: // the earlier reading was the better one
		f.setbacks.abandon(t.subject)
	case f.settle(ctx, t, t.subject, err):
	case !isRereading && !t.foundRunGone && !endsHarvest(ctx, err) && f.setbacks.hasLasted(t.subject):
		// It becomes a stated gap, so that its run no longer waits for it. With no parser's version it is still tried.
		f.send(t, unread(t, data.Unreadable, fmt.Errorf("its download keeps failing: %w", err)))
	}
}

// checkIfDeleted looks in the run's listing for an artifact that could not be found. It returns gh.ErrExpired if that
// agrees.
func (f *fetcher) checkIfDeleted(ctx context.Context, t *task) error {
	listed, err := f.client.Artifacts(ctx, t.run.ID)
	if err != nil {
		return f.checkIfGone(ctx, t.run, err)
	}
	if slices.ContainsFunc(listed, func(a gh.Artifact) bool { return a.ID == t.artifact.ID && !a.Expired }) {
		return errStillListed
	}
	return gh.ErrExpired
}

// download fetches and reads an artifact, and sends on what that gave.
func (f *fetcher) download(ctx context.Context, t *task) error {
	if t.artifact.Size > artifact.MaxSize {
		f.send(t, unreadable(t, errTooLarge))
		return nil
	}
	size := min(max(t.artifact.Size, 1), downloadMemory)
	if err := f.downloads.Acquire(ctx, size); err != nil {
		return err
	}
	defer f.downloads.Release(size)

	content, err := f.client.Download(ctx, t.artifact.ID, t.artifact.Digest, artifact.MaxSize)
	if errors.Is(err, gh.ErrTooLarge) {
		f.send(t, unreadable(t, errTooLarge))
		return nil
	}
	mismatch := errors.Is(err, gh.ErrCorrupt)
	if err != nil && !mismatch {
		return err
	}
	isVouchedFor := t.artifact.Digest != "" && !mismatch
	if gh.IsWebPage(content) && !isVouchedFor {
		return gh.ErrWebPage
	}

	// What has been paid for is read even if the harvest has been told to stop, so this wait cannot fail.
	share := bulkOf(content).readingShare()
	_ = f.readers.Acquire(context.WithoutCancel(ctx), share)
	defer f.readers.Release(share)
	read := f.read(t, content, err)
	if mismatch && read.artifactState != data.Read { // what came may not be what GitHub has
		return err
	}
	f.send(t, read)
	return nil
}

// reading is what became of an artifact.
type reading struct {
	artifactState data.ArtifactState
	parser        int32
	rowBytes      int64
	addRows       func(*data.Rows)
}

// send passes a reading on to be committed, unless it would put nothing in the place of an earlier one's rows.
// If the rows are many it waits until that is done, so that no more are read meanwhile.
func (f *fetcher) send(t *task, r reading) {
	if t.artifact.State == data.Read && r.artifactState != data.Read {
		return
	}
	t.artifact.State = r.artifactState
	t.artifact.Parser = r.parser
	o := outcome{task: t, addRows: r.addRows, artifactState: r.artifactState}
	if r.rowBytes < heavyBytes {
		f.outcomes <- o
		return
	}
	committed := make(chan struct{})
	o.committed = committed
	f.outcomes <- o
	select {
	case <-committed:
	case <-f.commitsEnded:
	}
}

// read turns a download into rows. mismatch is not nil if the download differs from its digest. It is read all the
// same, because a zip has a checksum for each file.
func (f *fetcher) read(t *task, content []byte, mismatch error) reading {
	row := bareRow(t)
	contents, err := artifact.Read(&row, content, Repeats(&f.Config.Harvest, row.Name))
	if err != nil {
		return unreadable(t, err)
	}
	limit := artifact.OwnMisses
	if t.run.Fork {
		limit = artifact.ForkMisses
	}
	if err := limit.Check(contents); err != nil {
		return unreadable(t, err)
	}
	isZip := bytes.HasPrefix(content, []byte("PK"))
	if contents.Empty() && !isZip {
		return unreadable(t, errUnknownFormat)
	}
	if mismatch != nil {
		contents.Damage = append(contents.Damage, mismatch.Error())
	}
	addRows := func(rows *data.Rows) {
		contents.AddTo(rows, row)
		contents.Release()
	}
	return reading{
		artifactState: data.Read,
		parser:        artifact.ParserVersion,
		rowBytes:      rowBytes(contents),
		addRows:       addRows,
	}
}

// unreadable is the reading of an artifact that today's parsers refuse.
func unreadable(t *task, why error) reading {
	row := bareRow(t)
	row.Parser = artifact.ParserVersion
	return rowAlone(row, data.Unreadable, why)
}

// unread is the reading of an artifact that no parser got to see.
func unread(t *task, state data.ArtifactState, why error) reading {
	return rowAlone(bareRow(t), state, why)
}

func rowAlone(row data.Artifact, state data.ArtifactState, why error) reading {
	row.State = state
	row.Reason = clean.Message(why.Error())
	addRows := func(rows *data.Rows) { rows.Artifacts = append(rows.Artifacts, row) }
	return reading{artifactState: state, parser: row.Parser, addRows: addRows}
}

// bareRow is what the listing said of the task's artifact, less its digest, which is of no use after the download.
func bareRow(t *task) data.Artifact {
	a := t.artifact
	return data.Artifact{RunID: a.RunID, ID: a.ID, Name: a.Name, Created: a.Created, Expires: a.Expires, Size: a.Size}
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
