// Package artifact finds the reports, traces and measurements in a download. Nothing is
// extracted to disk, so a member's path is only ever a label.
package artifact

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/cespare/xxhash/v2"
	"github.com/klauspost/compress/zip"

	"almanac/data"
	"almanac/harvest/headroom/bundle"
	"almanac/harvest/junit"
	"almanac/harvest/testreport"
	"almanac/internal/clean"
)

// Limits on one artifact. They are far above what real ones need.
const (
	MaxSize     = 512 << 20 // as downloaded, and for all the archives inside it together
	MaxUnpacked = 2 << 30   // of the members that are read
	MaxEntries  = 200_000
	MaxNesting  = 3 // archives, the outer one included
)

// ParserVersion rises whenever some artifact would be read differently. Version 1 is that of store format 1.
const ParserVersion = 2

// File is a test report and where it was found.
type File struct {
	Name string
	Sum  uint64 // a checksum of the file's bytes
	*testreport.Report
}

// Contents is all that almanac reads in one artifact.
type Contents struct {
	Reports      []File
	Traces       *data.Traces // nil unless it is a headroom bundle
	Measurements []data.Measurement
	// Damage describes members that could not be read, or only in part.
	Damage []string
}

// scratch is the memory that one reading hands on to the next.
type scratch struct {
	junit     junit.Parser
	raw, text *bufio.Reader
}

// idle is not a sync.Pool, which would drop the parser's names at every other collection.
var idle struct {
	sync.Mutex
	scratches []*scratch
}

func borrow() (s *scratch, giveBack func()) {
	idle.Lock()
	defer idle.Unlock()
	if last := len(idle.scratches) - 1; last >= 0 {
		s, idle.scratches = idle.scratches[last], idle.scratches[:last]
	} else {
		s = &scratch{raw: bufio.NewReader(nil), text: bufio.NewReaderSize(nil, sniffSize)}
	}
	return s, func() {
		s.raw.Reset(nil)
		s.text.Reset(nil)
		idle.Lock()
		defer idle.Unlock()
		idle.scratches = append(idle.scratches, s)
	}
}

type unpacking struct {
	*scratch
	Contents
	run, id        int64
	repeats        junit.Repeats
	bundle         *bundle.Reader
	traceFiles     []string
	entries, cases int
	unpacked       int64
	nested         uint64
}

// Read reads a download: a zip, or one file that was stored unzipped. The rows get a's ids.
// An error means that nothing in it can be used; the contents then still say what was found.
func Read(a *data.Artifact, content []byte, repeats junit.Repeats) (*Contents, error) {
	return unpack(a.RunID, a.ID, repeats, func(u *unpacking) error {
		if isZip(content) {
			return u.readArchive("", content, 1)
		}
		return u.readMember(a.Name, func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(content)), nil }, 0)
	})
}

func unpack(run, id int64, repeats junit.Repeats, read func(*unpacking) error) (*Contents, error) {
	s, giveBack := borrow()
	defer giveBack()
	u := &unpacking{scratch: s, run: run, id: id, repeats: repeats}
	if err := read(u); err != nil {
		return nil, err
	}
	if u.bundle != nil {
		u.Traces = &u.bundle.Traces
	}
	found := u.cases > 0 || u.Traces != nil || len(u.Measurements) > 0 ||
		slices.ContainsFunc(u.Reports, func(f File) bool { return f.Incomplete == "" || len(f.Problems) > 0 })
	for _, f := range u.Reports {
		if f.Incomplete != "" {
			u.Damage = append(u.Damage, f.Name+": "+f.Incomplete)
		}
	}
	if !found && len(u.Damage) > 0 {
		return &u.Contents, errors.New(u.Damage[0])
	}
	return &u.Contents, nil
}

func isZip(head []byte) bool {
	return bytes.HasPrefix(head, []byte("PK\x03\x04")) || bytes.HasPrefix(head, []byte("PK\x05\x06"))
}

func isTrace(name string) bool {
	return slices.Contains([]string{bundle.SeriesFile, bundle.CensusFile, bundle.LabelFile, bundle.WaitsFile}, path.Base(name))
}

func (u *unpacking) readArchive(prefix string, content []byte, depth int) error {
	if depth > MaxNesting {
		return fmt.Errorf("%w: archives are nested more than %d deep", testreport.ErrLimit, MaxNesting)
	}
	archive, err := zip.NewReader(bytes.NewReader(content), int64(len(content)))
	if err != nil {
		return fmt.Errorf("the zip is corrupt or cut off: %w", err)
	}
	if u.entries += len(archive.File); u.entries > MaxEntries {
		return fmt.Errorf("%w: more than %d entries", testreport.ErrLimit, MaxEntries)
	}
	isBundle := slices.ContainsFunc(archive.File, func(f *zip.File) bool { return strings.HasPrefix(f.Name, "bundle/traces/") }) ||
		path.Base(prefix) == "bundle.zip" && slices.ContainsFunc(archive.File, func(f *zip.File) bool { return strings.HasPrefix(f.Name, "bundle/") })
	if isBundle && u.bundle == nil {
		u.bundle = bundle.NewReader(u.run, u.id)
	}
	for _, f := range archive.File {
		name := strings.ReplaceAll(f.Name, `\`, "/")
		// A bundle is mostly logs, which are not worth unpacking to look at.
		wanted := !isBundle || isTrace(name) && path.Base(path.Dir(name)) == "traces" || path.Ext(name) == ".xml"
		if !wanted || strings.HasSuffix(name, "/") {
			continue
		}
		if err := u.readMember(prefix+name, f.Open, depth); err != nil {
			return err
		}
	}
	return nil
}

// readMember fails only for a limit. A member that is damaged does not spoil the others.
func (u *unpacking) readMember(name string, open func() (io.ReadCloser, error), depth int) error {
	name = clean.Name(name)
	counted := func() (io.ReadCloser, error) {
		member, err := open()
		return countingReader{member, u}, err
	}
	if base := path.Base(name); isTrace(base) {
		if u.bundle == nil {
			u.bundle = bundle.NewReader(u.run, u.id)
		}
		if slices.Contains(u.traceFiles, base) {
			u.Damage = append(u.Damage, name+": only the first file of this name was read")
		} else {
			u.traceFiles = append(u.traceFiles, base)
			u.bundle.Member(base, counted)
		}
		return u.checkUnpacked()
	}
	member, err := counted()
	if err == nil {
		err = u.readContent(name, member, depth)
		_ = member.Close() // it is in memory
	}
	switch {
	case errors.Is(err, testreport.ErrLimit):
		return err
	case err != nil && !errors.Is(err, testreport.ErrNotReport):
		u.Damage = append(u.Damage, name+": "+err.Error())
	}
	return u.checkUnpacked()
}

func (u *unpacking) readContent(name string, member io.Reader, depth int) error {
	sum := xxhash.New()
	u.raw.Reset(io.TeeReader(member, sum))
	head, err := u.raw.Peek(4)
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	if !isZip(head) {
		return u.readFile(name, u.raw, sum)
	}
	if path.Ext(name) != ".zip" && depth > 0 { // a jar, a wheel or a document
		return nil
	}
	var inner bytes.Buffer
	n, err := inner.ReadFrom(io.LimitReader(u.raw, MaxSize+1-int64(u.nested)))
	if u.nested += uint64(n); u.nested > MaxSize {
		return fmt.Errorf("%w: the archives inside it hold more than %d MiB", testreport.ErrLimit, MaxSize>>20)
	}
	if err != nil {
		return err
	}
	return u.readArchive(name+"/", inner.Bytes(), depth+1)
}

func (u *unpacking) checkUnpacked() error {
	if u.unpacked > MaxUnpacked {
		return fmt.Errorf("%w: it unpacks to more than %d GiB", testreport.ErrLimit, MaxUnpacked>>30)
	}
	return nil
}

type countingReader struct {
	io.ReadCloser
	u *unpacking
}

func (c countingReader) Read(p []byte) (int, error) {
	if err := c.u.checkUnpacked(); err != nil {
		return 0, err
	}
	n, err := c.ReadCloser.Read(p)
	c.u.unpacked += int64(n)
	return n, err
}
