package artifact

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"hash"
	"io"
	"regexp"
	"strings"

	"github.com/go-json-experiment/json"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"almanac/data"
	"almanac/harvest/ctrf"
	"almanac/harvest/gotest"
	"almanac/harvest/testreport"
	"almanac/harvest/trx"
	"almanac/harvest/xmlscan"
	"almanac/internal/clean"
)

// sniffSize is how much of a file is looked at to tell its format.
const sniffSize = 32 << 10

var (
	declaration = regexp.MustCompile(`^\s*<\?xml[^>]*encoding\s*=\s*["']([\w.:-]+)`)
	goEvent     = regexp.MustCompile(`(?m)^\s*\{.*"Action"\s*:\s*"(start|run|output|pass|fail|skip|build-output|build-fail)"`)
	ctrfKey     = regexp.MustCompile(`"results"\s*:\s*\{`)
	ctrfMark    = regexp.MustCompile(`"reportFormat"\s*:\s*"CTRF"`)
)

// decoded gives the file as UTF-8: by its byte-order mark, else by the charset that it declares.
func decoded(raw *bufio.Reader) io.Reader {
	head, _ := raw.Peek(200) // an error comes back at the next read
	charset := encoding.Nop
	if m := declaration.FindSubmatch(head); m != nil && !strings.HasPrefix(strings.ToLower(string(m[1])), "utf") {
		if declared, err := htmlindex.Get(string(m[1])); err == nil {
			charset = declared
		}
	}
	return transform.NewReader(raw, unicode.BOMOverride(charset.NewDecoder()))
}

// readFile reads one file that is not an archive, going by its content alone.
func (u *unpacking) readFile(name string, raw *bufio.Reader, sum hash.Hash64) error {
	u.text.Reset(decoded(raw))
	head, err := u.text.Peek(sniffSize)
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	var report *testreport.Report
	switch root := rootOf(head); {
	case root == "testsuites" || root == "testsuite":
		report, err = u.junit.Parse(u.text, u.repeats)
	case root == "TestRun":
		report, err = trx.Parse(u.text)
	case root != "":
		err = testreport.ErrNotReport
	case bytes.Contains(head[:min(len(head), 100)], []byte(`"almanac_measurements"`)):
		return u.readMeasurement()
	case bytes.Contains(head, []byte(`"Action"`)) && goEvent.Match(head) || bytes.HasPrefix(head, []byte("go: downloading ")):
		report, err = gotest.Parse(u.text)
	case bytes.HasPrefix(bytes.TrimSpace(head), []byte("{")) && (ctrfKey.Match(head) || ctrfMark.Match(head)):
		report, err = ctrf.Parse(u.text)
	case len(head) < sniffSize && cutRoot(head):
		report, err = &testreport.Report{Format: "junit", Incomplete: xmlscan.ErrMalformed.Error()}, nil
	default:
		err = testreport.ErrNotReport
	}
	if err != nil {
		return err
	}
	if u.cases += len(report.Cases); u.cases > testreport.MaxCases {
		return testreport.ErrTooManyCases
	}
	// A parser stops where a file breaks, but the checksum is of all of it. The report already tells of the damage.
	_, _ = io.Copy(io.Discard, raw)
	u.Reports = append(u.Reports, File{Name: name, Sum: sum.Sum64(), Report: report})
	return nil
}

func rootOf(head []byte) string {
	if !bytes.HasPrefix(bytes.TrimSpace(head), []byte("<")) {
		return ""
	}
	return xmlscan.Root(head)
}

// cutRoot reports whether a JUnit file ends inside its first tag.
func cutRoot(whole []byte) bool {
	return bytes.HasPrefix(bytes.TrimSpace(whole), []byte("<")) && bytes.Contains(whole, []byte("<testsuite"))
}

func (u *unpacking) readMeasurement() error {
	var m data.Measurement
	if err := json.UnmarshalRead(io.LimitReader(u.text, sniffSize), &m); err != nil {
		return fmt.Errorf("bad measurements: %w", err)
	}
	m.RunID, m.ArtifactID, m.Job, m.Runner = u.run, u.id, clean.Name(m.Job), clean.Name(m.Runner)
	u.Measurements = append(u.Measurements, m)
	return nil
}
