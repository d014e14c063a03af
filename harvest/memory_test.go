package harvest

import (
	"bytes"
	"testing"

	"github.com/klauspost/compress/zip"
)

// zipStating makes a zip whose members are each said to unpack to size bytes.
func zipStating(t *testing.T, size uint64, names ...string) []byte {
	t.Helper()
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	for _, name := range names {
		if _, err := archive.CreateRaw(&zip.FileHeader{Name: name, UncompressedSize64: size}); err != nil {
			t.Fatal(err)
		}
	}
	if err := archive.Close(); err != nil {
		t.Fatal(err)
	}
	return packed.Bytes()
}

func TestASmallDownloadThatUnpacksToMuchIsNotReadBesideOthers(t *testing.T) {
	for name, c := range map[string]struct {
		content []byte
		want    int64
	}{
		"small reports":       {content: zipStating(t, 1000, "a.xml", "b.xml"), want: 2000},
		"a huge report":       {content: zipStating(t, 1<<31, "a.xml"), want: readingMemory},
		"an archive inside":   {content: zipStating(t, 1000, "inner.ZIP"), want: readingMemory / 2},
		"a file that is bare": {content: []byte("<testsuite/>"), want: readingMemory / 2},
	} {
		if got := unpackedSize(c.content); got != c.want || readingShare(c.content) < got {
			t.Errorf("%s: got %d and a share of %d, want %d", name, got, readingShare(c.content), c.want)
		}
	}
}
