package harvest

import (
	"bytes"
	"path"
	"runtime"
	"slices"
	"strings"

	"almanac/harvest/artifact"

	"github.com/klauspost/compress/zip"
)

// The parsers bound what one artifact can take. These bound how many are in memory together, whatever the number of
// workers and cores.
const (
	// downloadMemory bounds the bytes of the downloads that are held at once. A larger one runs alone.
	downloadMemory = 96 << 20
	// readingMemory bounds the unpacked bytes of the artifacts that are read at once. Their rows can take ten times
	// that.
	readingMemory = 48 << 20
	// heavyBytes is the size from which a download is read alone, or its rows are committed at once.
	heavyBytes = readingMemory / 2
	// maxReaders is how many artifacts are read at once, however small.
	maxReaders = 8
	// usualPacking is how many times larger a packed file is taken to be once it is unpacked.
	usualPacking = 20
)

var packedExtensions = []string{".zip", ".gz", ".tgz", ".zst", ".bz2", ".xz"}

// bulk is an estimate of what a download unpacks to.
type bulk struct {
	bytes int64 // up to readingMemory
	// mayHideMore is set if it is no zip, or has members that are packed again. A zip states the size of the others.
	mayHideMore bool
}

func bulkOf(content []byte) bulk {
	archive, err := zip.NewReader(bytes.NewReader(content), int64(len(content)))
	if err != nil {
		return bulk{bytes: min(int64(len(content))*usualPacking, readingMemory), mayHideMore: true}
	}
	var b bulk
	for _, member := range archive.File {
		stated := int64(min(member.UncompressedSize64, readingMemory))
		if slices.Contains(packedExtensions, strings.ToLower(path.Ext(member.Name))) {
			stated *= usualPacking
			b.mayHideMore = true
		}
		b.bytes = min(b.bytes+stated, readingMemory)
	}
	return b
}

// isHeavy reports whether a download is to be read alone.
func (b bulk) isHeavy() bool { return b.bytes >= heavyBytes }

// readingShare is the part of readingMemory that a download takes while it is read.
func (b bulk) readingShare() int64 {
	switch {
	case b.isHeavy():
		return readingMemory
	case b.mayHideMore:
		return readingMemory / 2
	}
	return max(b.bytes, int64(readingMemory/min(runtime.GOMAXPROCS(0), maxReaders)))
}

// rowBytes estimates the size of the rows that an artifact's tests give. A count of rows would miss long texts.
func rowBytes(contents *artifact.Contents) int64 {
	const bytesBesidesText = 32
	var size int64
	for _, report := range contents.Reports {
		for i := range report.Cases {
			test := &report.Cases[i]
			size += int64(bytesBesidesText + len(test.ID) + len(test.File) + len(test.Message))
		}
	}
	return size
}
