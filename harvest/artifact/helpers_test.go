package artifact

import (
	"archive/tar"
	"bytes"
	"io"
	"testing"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zip"

	"almanac/data"
	"almanac/harvest/junit"
)

// Records of the test "a".
const (
	pass = `<testcase name="a"/>`
	fail = `<testcase name="a"><failure/></testcase>`
)

func suite(cases string) string {
	return `<testsuite name="s">` + cases + `</testsuite>`
}

// suiteAt is a suite whose bytes differ from those of one with another time.
func suiteAt(time, cases string) string {
	return `<testsuite name="s" timestamp="` + time + `">` + cases + `</testsuite>`
}

// file is a member of an archive.
type file struct{ name, content string }

// must stops the tests if writing to memory fails.
func must(err error) {
	if err != nil {
		panic(err)
	}
}

func write(w io.Writer, content string) {
	_, err := io.WriteString(w, content)
	must(err)
}

func zipOf(files ...file) string {
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	for _, f := range files {
		member, err := archive.Create(f.name)
		must(err)
		write(member, f.content)
	}
	must(archive.Close())
	return packed.String()
}

func tarOf(files ...file) string {
	var packed bytes.Buffer
	archive := tar.NewWriter(&packed)
	must(archive.WriteHeader(&tar.Header{Name: "./", Typeflag: tar.TypeDir}))
	for _, f := range files {
		must(archive.WriteHeader(&tar.Header{Name: f.name, Size: int64(len(f.content))}))
		write(archive, f.content)
	}
	must(archive.Close())
	return packed.String()
}

func gzipOf(content string) string {
	var packed bytes.Buffer
	stream := gzip.NewWriter(&packed)
	write(stream, content)
	must(stream.Close())
	return packed.String()
}

func tryToRead(content string) (*Contents, error) {
	return Read(&data.Artifact{Name: "report"}, []byte(content), junit.ByProducer)
}

func read(t testing.TB, content string) *Contents {
	t.Helper()
	contents, err := tryToRead(content)
	if err != nil {
		t.Fatalf("%.200q: %v", content, err)
	}
	return contents
}

func rowsOf(t testing.TB, content string) *data.Rows {
	t.Helper()
	var rows data.Rows
	read(t, content).AddTo(&rows, data.Artifact{RunID: 7, ID: 8})
	return &rows
}
