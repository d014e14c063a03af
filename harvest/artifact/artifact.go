// Package artifact finds the reports, traces and measurements in a download. Nothing is
// extracted to disk, so a member's path is only ever a label.
//
// Read walks the archives (archive.go), and gives each file to the parser of its format (file.go). Cases joins the
// reports so that each execution counts once (cases.go, tries.go), and Contents.AddTo makes the rows (rows.go).
package artifact

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"

	"almanac/data"
	"almanac/harvest/junit"
	"almanac/harvest/testreport"
)

// Limits on one artifact. They are far above what real ones need.
const (
	MaxSize     = 512 << 20 // as downloaded, together with all the zips inside it
	MaxUnpacked = 2 << 30   // of the files that are read, and again of its tar and gzip files together
	MaxEntries  = 200_000
	MaxNesting  = 3 // archives, the outer one included; a tar file and the gzip around it are one
)

// ParserVersion rises whenever some artifact would be read differently. Version 1 is that of store format 1.
const ParserVersion = 3

// File is a test report and where it was found.
type File struct {
	Name string
	Sum  uint64 // a checksum of the file's bytes
	*testreport.Report
}

// Contents is all that almanac reads in one artifact.
type Contents struct {
	Reports      []File       // without those that are copies of another
	Traces       *data.Traces // nil unless it is a headroom bundle
	Measurements []data.Measurement
	// Damage describes the members that could not be read, and then those that were read only in part.
	Damage []string
}

// Empty reports whether nothing in it is of a format that almanac reads.
func (c *Contents) Empty() bool {
	return len(c.Reports) == 0 && c.Traces == nil && len(c.Measurements) == 0
}

func (c *Contents) hasAnythingUsable() bool {
	isUsable := func(f File) bool { return f.Incomplete == "" || !f.isBlank() }
	return c.Traces != nil || len(c.Measurements) > 0 || slices.ContainsFunc(c.Reports, isUsable)
}

// MissLimit bounds the misses of one artifact, as every report reads all the misses of 90 days.
type MissLimit struct {
	tests     int
	nameBytes int
}

// The limits on misses. A fork's is lower, as anyone can open a pull request.
var (
	OwnMisses  = MissLimit{tests: 250_000, nameBytes: 24 << 20}
	ForkMisses = MissLimit{tests: 10_000, nameBytes: 2 << 20}
)

// Check refuses contents that have more misses.
func (l MissLimit) Check(c *Contents) error {
	var misses, size int
	for _, f := range c.Reports {
		for _, listed := range [][]testreport.Case{f.Cases, f.Problems} {
			for i := range listed {
				if listed[i].Missed() {
					misses++
					size += len(listed[i].ID)
				}
			}
		}
	}
	if misses > l.tests || size > l.nameBytes {
		return fmt.Errorf("%w: more than %d tests failed, or their names take more than %d MiB",
			testreport.ErrLimit, l.tests, l.nameBytes>>20)
	}
	return nil
}

func (f File) isBlank() bool {
	return len(f.Cases) == 0 && len(f.Problems) == 0
}

// Read reads a download: an archive, or one file that was stored unzipped. The rows get a's ids.
// An error means that nothing in it can be used; the contents then still say what was found.
func Read(a *data.Artifact, content []byte, repeats junit.Repeats) (*Contents, error) {
	return unpack(a, repeats, func(u *unpacking) error {
		u.innerZips.left -= int64(len(content))
		if archiveKindOf(content) == zipArchive {
			return u.readZip("", content, 1)
		}
		open := func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(content)), nil }
		return u.readMember(a.Name, open, 0)
	})
}

// unpacking is the state of one artifact's reading.
type unpacking struct {
	*scratch
	Contents
	artifact *data.Artifact
	repeats  junit.Repeats
	bundle   bundleFiles

	// What has been used of the limits:
	entries   int
	cases     int
	held      int
	files     allowance
	innerZips allowance
	streams   allowance // tar and gzip
}

func unpack(a *data.Artifact, repeats junit.Repeats, read func(*unpacking) error) (*Contents, error) {
	u := &unpacking{
		scratch:   borrowScratch(),
		artifact:  a,
		repeats:   repeats,
		files:     allowance{left: MaxUnpacked, refusal: errUnpacksTooFar},
		innerZips: allowance{left: MaxSize, refusal: errInnerZipsTooLarge},
		streams:   allowance{left: MaxUnpacked, refusal: errUnpacksTooFar},
	}
	defer u.giveBack()
	if err := read(u); err != nil {
		return nil, err
	}
	contents := u.Contents
	contents.Traces = u.bundle.traces()
	contents.Reports = withoutCopies(contents.Reports)
	for _, f := range contents.Reports {
		if f.Incomplete != "" {
			contents.Damage = append(contents.Damage, f.Name+": "+f.Incomplete)
		}
	}
	if len(contents.Damage) > 0 && !contents.hasAnythingUsable() {
		return &contents, errors.New(contents.Damage[0])
	}
	return &contents, nil
}

var (
	errUnpacksTooFar     = fmt.Errorf("%w: it unpacks to more than %d GiB", testreport.ErrLimit, MaxUnpacked>>30)
	errInnerZipsTooLarge = fmt.Errorf("%w: with the archives inside it, it takes more than %d MiB",
		testreport.ErrLimit, MaxSize>>20)
	errTooManyEntries = fmt.Errorf("%w: more than %d entries", testreport.ErrLimit, MaxEntries)
	errNestedTooDeep  = fmt.Errorf("%w: archives are nested more than %d deep", testreport.ErrLimit, MaxNesting)
)

// allowance is a number of bytes that several readers share.
type allowance struct {
	left    int64 // negative once it is overdrawn
	refusal error
}

func (a *allowance) check() error {
	if a.left < 0 {
		return a.refusal
	}
	return nil
}

// limit gives a reader that draws on the allowance, and fails with its refusal once that is overdrawn.
func (a *allowance) limit(source io.Reader) io.Reader {
	return &limitedReader{source: source, allowance: a}
}

type limitedReader struct {
	source    io.Reader
	allowance *allowance
}

func (r *limitedReader) Read(p []byte) (int, error) {
	if err := r.allowance.check(); err != nil {
		return 0, err
	}
	n, err := r.source.Read(p)
	r.allowance.left -= int64(n)
	return n, err
}

// scratch is the memory that one reading hands on to the next.
type scratch struct {
	junit junit.Parser
	text  *bufio.Reader
}

// idle is not a sync.Pool, which would drop the parser's names at every other collection.
var idle struct {
	sync.Mutex
	scratches []*scratch
}

func borrowScratch() *scratch {
	idle.Lock()
	defer idle.Unlock()
	last := len(idle.scratches) - 1
	if last < 0 {
		return &scratch{text: bufio.NewReaderSize(nil, sniffSize)}
	}
	s := idle.scratches[last]
	idle.scratches = idle.scratches[:last]
	return s
}

func (s *scratch) giveBack() {
	s.text.Reset(nil)
	idle.Lock()
	defer idle.Unlock()
	idle.scratches = append(idle.scratches, s)
}
