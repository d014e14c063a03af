package artifact

import (
	"archive/tar"
	"bytes"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/klauspost/compress/zip"

	"almanac/harvest/junit"
	"almanac/harvest/testreport"
)

var report = file{name: "r.xml", content: suite(pass)}

func namesOf(contents *Contents) []string {
	var names []string
	for _, f := range contents.Reports {
		names = append(names, f.Name)
	}
	return names
}

func TestReportsAreFoundInArchives(t *testing.T) {
	cases := []struct {
		name   string
		member file
		want   []string
	}{
		{name: "zip", member: file{name: "in.zip", content: zipOf(report)}, want: []string{"in.zip/r.xml"}},
		{name: "tar", member: file{name: "in.tar", content: tarOf(report)}, want: []string{"in.tar/r.xml"}},
		{name: "tgz", member: file{name: "in.TGZ", content: gzipOf(tarOf(report))}, want: []string{"in.TGZ/r.xml"}},
		{name: "gzip", member: file{name: "r.xml.gz", content: gzipOf(report.content)}, want: []string{"r.xml.gz"}},
		{
			name: "gzip in a tar.gz, with files around it",
			member: file{name: "in.tar.gz", content: gzipOf(tarOf(
				file{name: "log.txt", content: strings.Repeat("noise\n", 20_000)},
				file{name: "./a/r.xml.gz", content: gzipOf(suite(fail))},
				report,
			))},
			want: []string{"in.tar.gz/a/r.xml.gz", "in.tar.gz/r.xml"},
		},
		{
			name:   "zip in a tar",
			member: file{name: "in.tar", content: tarOf(file{name: "in.zip", content: zipOf(report)})},
			want:   []string{"in.tar/in.zip/r.xml"},
		},
		{name: "Windows path", member: file{name: `a\r.xml`, content: report.content}, want: []string{"a/r.xml"}},
		{name: "jar", member: file{name: "lib.jar", content: zipOf(report)}},
		{name: "crate", member: file{name: "lib.crate", content: gzipOf(tarOf(report))}},
		{name: "packed log", member: file{name: "log.gz", content: gzipOf("noise")}},
	}
	for _, c := range cases {
		contents := read(t, zipOf(c.member))
		if got := namesOf(contents); !slices.Equal(got, c.want) || len(contents.Damage) > 0 {
			t.Errorf("%s: got %q and the damage %q, want %q", c.name, got, contents.Damage, c.want)
		}
	}
}

func TestAnUploadThatWasNotZippedMayBeATarball(t *testing.T) {
	if got := namesOf(read(t, gzipOf(tarOf(report)))); !slices.Equal(got, []string{"report/r.xml"}) {
		t.Errorf("got %q", got)
	}
}

func crowdedZip() string {
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	for i := range MaxEntries + 1 {
		_, err := archive.CreateRaw(&zip.FileHeader{Name: strconv.Itoa(i)})
		must(err)
	}
	must(archive.Close())
	return packed.String()
}

// hugeTar is only the header of a member that is too large, so that its refusal must come before any unpacking.
func hugeTar() string {
	var packed bytes.Buffer
	must(tar.NewWriter(&packed).WriteHeader(&tar.Header{Name: "image", Size: MaxUnpacked + 1}))
	return packed.String()
}

func nested(kind string, pack func(...file) string, depth int) string {
	content := pack(report)
	for range depth - 1 {
		content = pack(file{name: "in." + kind, content: content})
	}
	return content
}

func TestWhatCannotBeUsedIsRefusedWithItsReason(t *testing.T) {
	long := file{name: "r.xml", content: suite(strings.Repeat(pass, 500))}
	whole := zipOf(long)
	cases := []struct{ content, want string }{
		{content: whole[:len(whole)/2], want: "the zip is corrupt or cut off"},
		{content: whole[:45] + "\xff\xff\xff\xff" + whole[49:], want: "r.xml: "},
		{content: gzipOf(long.content)[:40], want: "the gzip file is corrupt or cut off"},
		{content: gzipOf(long.content)[:5], want: "the gzip file is corrupt or cut off"},
		{content: tarOf(long)[:700], want: "the tar file is corrupt or cut off"},
		{content: nested("zip", zipOf, MaxNesting+1), want: "nested more than 3 deep"},
		{content: nested("tar", tarOf, MaxNesting+1), want: "nested more than 3 deep"},
		{
			content: zipOf(file{name: "r.gz", content: gzipOf(gzipOf(gzipOf(report.content)))}),
			want:    "nested more than 3 deep",
		},
		{content: gzipOf(hugeTar()), want: "refused: it unpacks to more than 2 GiB"},
		{content: crowdedZip(), want: "more than 200000 entries"},
		{content: strings.Repeat("<testsuite>", 300), want: "nested more than 256 deep"},
		{content: `<testsuite name="s`, want: "XML is cut off"},
	}
	for _, c := range cases {
		if _, err := tryToRead(c.content); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
}

func TestABadTarballDoesNotSpoilTheReportsBesideIt(t *testing.T) {
	packed := gzipOf(tarOf(file{name: "log.txt", content: "noise"}))
	wrongChecksum := packed[:len(packed)-8] + "\x00\x00\x00\x00" + packed[len(packed)-4:]
	cases := []struct{ tarball, want string }{
		{tarball: gzipOf(hugeTar()), want: "in.tgz: refused: it unpacks to more than 2 GiB"},
		{tarball: wrongChecksum, want: "in.tgz: the tar file is corrupt or cut off: gzip: invalid checksum"},
	}
	for _, c := range cases {
		a := rowsOf(t, zipOf(file{name: "in.tgz", content: c.tarball}, report)).Artifacts[0]
		if a.Passed != 1 || a.Reason != c.want {
			t.Errorf("got %d passed and the reason %q, want 1 and %q", a.Passed, a.Reason, c.want)
		}
	}
}

func TestAnAllowanceIsSharedByItsReaders(t *testing.T) {
	shared := allowance{left: 10, refusal: errUnpacksTooFar}
	if _, err := io.ReadAll(shared.limit(strings.NewReader("0123456789"))); err != nil {
		t.Errorf("reading all of the allowance gave %v", err)
	}
	if _, err := io.ReadAll(shared.limit(strings.NewReader("x"))); !errors.Is(err, testreport.ErrLimit) {
		t.Errorf("reading one byte more gave %v", err)
	}
}

func TestAFolderIsReadAsOneArtifact(t *testing.T) {
	folder := t.TempDir()
	must(os.Mkdir(filepath.Join(folder, "unit"), 0o700))
	path := filepath.Join(folder, "unit", "r.xml")
	must(os.WriteFile(path, []byte(report.content), 0o600))
	must(os.WriteFile(filepath.Join(folder, "notes.txt"), []byte("noise"), 0o600))
	for _, root := range []string{folder, path} {
		contents, err := ReadPath(root, junit.ByProducer)
		if err != nil {
			t.Fatal(err)
		}
		if got := namesOf(contents); !slices.Equal(got, []string{filepath.ToSlash(path)}) {
			t.Errorf("%s: got %q", root, got)
		}
	}
	if _, err := ReadPath(filepath.Join(folder, "missing"), junit.ByProducer); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("a missing path gave %v", err)
	}
}
