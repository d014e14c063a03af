package harvest

import (
	"bytes"
	"path"
	"runtime"
	"slices"
	"strings"

	"github.com/klauspost/compress/zip"
)

// The parsers bound what one artifact can take. These bound how many are in memory together, whatever the number of
// workers and cores.
const (
	// downloadMemory bounds the bytes of the downloads that are held at once. A larger one runs alone.
	downloadMemory = 96 << 20
	// readingMemory bounds the unpacked bytes of the artifacts that are read at once. A larger one is read alone.
	readingMemory = 128 << 20
	// maxReaders is how many artifacts are read at once, however small.
	maxReaders = 8
	// usualPacking is how many times larger a packed file is taken to be once it is unpacked.
	usualPacking = 20
)

var packedExtensions = []string{".zip", ".gz", ".tgz", ".zst", ".bz2", ".xz"}

// readingShare is the part of readingMemory that a download takes while it is read.
func readingShare(content []byte) int64 {
	smallest := int64(readingMemory / min(runtime.GOMAXPROCS(0), maxReaders))
	return min(max(unpackedSize(content), smallest), readingMemory)
}

// unpackedSize estimates a download's size once it is unpacked, up to readingMemory. A zip states that of its members.
// One that is packed again can hide any size, so at most two downloads with such members are read together.
func unpackedSize(content []byte) int64 {
	const leastIfHidden = readingMemory / 2
	archive, err := zip.NewReader(bytes.NewReader(content), int64(len(content)))
	if err != nil {
		return max(int64(len(content))*usualPacking, leastIfHidden)
	}
	var size, least int64
	for _, member := range archive.File {
		stated := int64(min(member.UncompressedSize64, readingMemory))
		if slices.Contains(packedExtensions, strings.ToLower(path.Ext(member.Name))) {
			stated *= usualPacking
			least = leastIfHidden
		}
		size = min(size+stated, readingMemory)
	}
	return max(size, least)
}
