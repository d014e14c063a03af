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
		content   []byte
		want      bulk
		wantShare int64 // the least
	}{
		"small reports": {content: zipStating(t, 1000, "a.xml", "b.xml"), want: bulk{bytes: 2000}, wantShare: 2000},
		"a huge report": {
			content: zipStating(t, 1<<31, "a.xml"), want: bulk{bytes: readingMemory}, wantShare: readingMemory,
		},
		"an archive inside": {
			content: zipStating(t, 1000, "inner.ZIP"),
			want:    bulk{bytes: 20_000, mayHideMore: true}, wantShare: readingMemory / 2,
		},
		"a file that is bare": {
			content: []byte("<a/>"), want: bulk{bytes: 80, mayHideMore: true}, wantShare: readingMemory / 2,
		},
	} {
		if got := bulkOf(c.content); got != c.want || got.readingShare() < c.wantShare {
			t.Errorf("%s: got %+v and a share of %d, want %+v", name, got, got.readingShare(), c.want)
		}
	}
}
