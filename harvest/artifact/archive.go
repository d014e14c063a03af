package artifact

import (
	"archive/tar"
	"bytes"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zip"

	"almanac/harvest/testreport"
	"almanac/internal/clean"
)

type archiveKind int

const (
	noArchive archiveKind = iota
	zipArchive
	gzipArchive
	tarArchive
)

// archiveKindOf goes by the first bytes of a file.
func archiveKindOf(head []byte) archiveKind {
	const tarMagicOffset = 257
	switch {
	case bytes.HasPrefix(head, []byte("PK\x03\x04")), bytes.HasPrefix(head, []byte("PK\x05\x06")):
		return zipArchive
	case bytes.HasPrefix(head, []byte("\x1f\x8b\x08")):
		return gzipArchive
	case len(head) < tarMagicOffset:
		return noArchive
	}
	magic := head[tarMagicOffset:]
	if bytes.HasPrefix(magic, []byte("ustar\x00")) || bytes.HasPrefix(magic, []byte("ustar  \x00")) {
		return tarArchive
	}
	return noArchive
}

// archiveExtensions are those of the archives that are opened inside another. Any other is a package or a document,
// such as a jar, a wheel or a crate, and a report in it is only sample data.
var archiveExtensions = []string{".zip", ".tar", ".tgz", ".gz", ".gzip"}

// member is an open file whose first bytes are known. Reading it gives all of it, those included.
type member struct {
	io.Reader
	name string
	head []byte
}

func peek(name string, source io.Reader) (member, error) {
	const headSize = 512
	head, err := io.ReadAll(io.LimitReader(source, headSize))
	return member{Reader: io.MultiReader(bytes.NewReader(head), source), name: name, head: head}, err
}

// opener opens a file in a folder or an archive.
type opener func() (io.ReadCloser, error)

// readMember reads a file that lies in depth archives. It fails only for a limit on the whole artifact:
// a member that is damaged does not spoil the others.
func (u *unpacking) readMember(name string, open opener, depth int) error {
	name = clean.Name(name)
	if isTrace(name) {
		u.readTrace(name, open)
		return u.files.check()
	}
	err := u.openAndRead(name, open, depth)
	if errors.Is(err, testreport.ErrLimit) {
		return err
	}
	u.noteDamage(name, err)
	return u.files.check()
}

func (u *unpacking) noteDamage(name string, err error) {
	if err != nil && !errors.Is(err, testreport.ErrNotReport) {
		u.Damage = append(u.Damage, name+": "+err.Error())
	}
}

func (u *unpacking) openAndRead(name string, open opener, depth int) error {
	source, err := open()
	if err != nil {
		return err
	}
	defer func() { _ = source.Close() }() // it is only read
	m, err := peek(name, source)
	if err != nil {
		return err
	}
	return u.readContent(m, depth)
}

func (u *unpacking) readContent(m member, depth int) error {
	kind := archiveKindOf(m.head)
	if kind == noArchive {
		return u.readFile(m)
	}
	if depth > 0 && !slices.Contains(archiveExtensions, strings.ToLower(path.Ext(m.name))) {
		return nil
	}
	if kind == zipArchive {
		return u.readInnerZip(m, depth+1)
	}
	// A tar or gzip file is often something large that only lies beside the reports, such as an image or a dump.
	// So one that breaks a limit is refused alone.
	u.noteDamage(m.name, u.readStream(m, kind, depth+1))
	return nil
}

// zipBuffers saves growing a buffer for each zip that lies in another. Nothing that is read from a zip shares its
// memory.
var zipBuffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}

func (u *unpacking) readInnerZip(m member, depth int) error {
	const largestWorthKeeping = 32 << 20
	content := zipBuffers.Get().(*bytes.Buffer)
	defer func() {
		if content.Cap() <= largestWorthKeeping {
			content.Reset()
			zipBuffers.Put(content)
		}
	}()
	if _, err := content.ReadFrom(u.innerZips.limit(m)); err != nil {
		return err
	}
	return u.readZip(m.name+"/", content.Bytes(), depth)
}

// readZip reads a zip that is the depth'th archive from the outside. prefix goes before its members' names.
func (u *unpacking) readZip(prefix string, content []byte, depth int) error {
	if depth > MaxNesting {
		return errNestedTooDeep
	}
	archive, err := zip.NewReader(bytes.NewReader(content), int64(len(content)))
	if err != nil {
		return fmt.Errorf("the zip is corrupt or cut off: %w", err)
	}
	if err := u.countEntries(len(archive.File)); err != nil {
		return err
	}
	isBundle := isBundleZip(prefix, archive)
	if isBundle {
		u.bundle.start(u.artifact)
	}
	for _, f := range archive.File {
		name := strings.ReplaceAll(f.Name, `\`, "/")
		if strings.HasSuffix(name, "/") || isBundle && !isWantedInBundle(name) {
			continue
		}
		if err := u.readMember(prefix+name, f.Open, depth); err != nil {
			return err
		}
	}
	return nil
}

// countEntries counts more entries, unless they are too many.
func (u *unpacking) countEntries(more int) error {
	if u.entries+more > MaxEntries {
		return errTooManyEntries
	}
	u.entries += more
	return nil
}

// readStream reads a tar or gzip file that is the depth'th archive from the outside.
func (u *unpacking) readStream(m member, kind archiveKind, depth int) error {
	if depth > MaxNesting {
		return errNestedTooDeep
	}
	if kind == tarArchive {
		return u.readTar(m, depth)
	}
	inflater, err := gzip.NewReader(u.streams.limit(m))
	if err != nil {
		return describeDamage("gzip", err)
	}
	inner, err := peek(m.name, inflater)
	if err != nil {
		return describeDamage("gzip", err)
	}
	if archiveKindOf(inner.head) == tarArchive {
		return u.readTar(inner, depth)
	}
	return describeDamage("gzip", u.readContent(inner, depth))
}

func (u *unpacking) readTar(m member, depth int) error {
	// A tar file has no index, so the members that are passed over are unpacked too.
	source := u.streams.limit(m)
	archive := tar.NewReader(source)
	open := func() (io.ReadCloser, error) { return io.NopCloser(archive), nil }
	for {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			// The checksum of a gzip file around it is checked only at the very end.
			_, err = io.Copy(io.Discard, source)
			return describeDamage("tar", err)
		}
		if err != nil {
			return describeDamage("tar", err)
		}
		if err := u.countEntries(1); err != nil {
			return err
		}
		if header.Size > u.streams.left {
			return errUnpacksTooFar
		}
		if header.Typeflag != tar.TypeReg {
			continue
		}
		name := path.Clean(strings.ReplaceAll(header.Name, `\`, "/"))
		if err := u.readMember(m.name+"/"+name, open, depth); err != nil {
			return err
		}
	}
}

// describeDamage says in plain words what an error from a tar or gzip file means. It passes on any other as it is.
func describeDamage(kind string, err error) error {
	if err == nil || errors.Is(err, testreport.ErrLimit) || errors.Is(err, testreport.ErrNotReport) {
		return err
	}
	return fmt.Errorf("the %s file is corrupt or cut off: %w", kind, err)
}
