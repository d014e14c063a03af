package artifact

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

	"github.com/cespare/xxhash/v2"
	"github.com/go-json-experiment/json"
	"golang.org/x/text/encoding/htmlindex"

	"almanac/data"
	"almanac/harvest/ctrf"
	"almanac/harvest/gotest"
	"almanac/harvest/nunit"
	"almanac/harvest/testreport"
	"almanac/harvest/trx"
	"almanac/harvest/xmlscan"
	"almanac/harvest/xunit"
	"almanac/internal/clean"
)

// sniffSize is how much of a file is looked at to tell its format.
const sniffSize = 32 << 10

var (
	declaration = regexp.MustCompile(`^\s*<\?xml[^>]*encoding\s*=\s*["']([\w.:-]+)`)
	goEvent     = regexp.MustCompile(
		`(?m)^\s*\{.*"Action"\s*:\s*"(start|run|output|pass|fail|skip|build-output|build-fail)"`)
	ctrfKey  = regexp.MustCompile(`"results"\s*:\s*\{`)
	ctrfMark = regexp.MustCompile(`"reportFormat"\s*:\s*"CTRF"`)
)

// readFile reads one file that is not an archive, going by its content alone.
func (u *unpacking) readFile(m member) error {
	sum := xxhash.New()
	raw := io.TeeReader(u.files.limit(m), sum)
	u.text.Reset(asUTF8(raw, m.head))
	head, err := u.text.Peek(sniffSize)
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	if isMeasurement(head) {
		return u.readMeasurement()
	}
	report, err := u.parse(head)
	if err != nil {
		return err
	}
	u.cases += len(report.Cases)
	if u.cases > testreport.MaxCases {
		return testreport.ErrTooManyCases
	}
	u.held += report.Held
	if u.held > testreport.MaxHeld {
		return testreport.ErrTooMuchText
	}
	report.Trim() // there may be very many small ones
	// A parser stops where a file breaks, but the checksum is of all of it. The report already tells of the damage.
	_, _ = io.Copy(io.Discard, raw)
	u.Reports = append(u.Reports, File{Name: m.name, Sum: sum.Sum64(), Report: report})
	return nil
}

// asUTF8 decodes a file by its byte-order mark, or else by the charset that it declares. head is its start.
func asUTF8(raw io.Reader, head []byte) io.Reader {
	if clean.HasByteOrderMark(head) {
		return clean.Reader(raw)
	}
	match := declaration.FindSubmatch(head)
	if match == nil {
		return raw
	}
	// A declaration that could be read as ASCII is not in UTF-16, whatever it says.
	name := strings.ToLower(string(match[1]))
	if strings.HasPrefix(name, "utf") {
		return raw
	}
	charset, err := htmlindex.Get(name)
	if err != nil {
		return raw
	}
	return charset.NewDecoder().Reader(raw)
}

// parse gives u.text to the parser of its format. head is its start.
func (u *unpacking) parse(head []byte) (*testreport.Report, error) {
	switch root := rootOf(head); {
	case root != "":
		return u.parseXML(root)
	case isGoTest(head):
		return gotest.Parse(u.text)
	case isCTRF(head):
		return ctrf.Parse(u.text)
	case endsInJUnitRoot(head):
		return &testreport.Report{Format: testreport.JUnit, Incomplete: xmlscan.ErrMalformed.Error()}, nil
	}
	return nil, testreport.ErrNotReport
}

func (u *unpacking) parseXML(root string) (*testreport.Report, error) {
	switch root {
	case "testsuites", "testsuite":
		return u.junit.Parse(u.text, u.repeats)
	case "TestRun":
		return trx.Parse(u.text)
	case "test-run":
		return nunit.Parse(u.text)
	case "assemblies":
		return xunit.Parse(u.text)
	}
	return nil, testreport.ErrNotReport
}

func startsWith(head []byte, prefix string) bool {
	return bytes.HasPrefix(bytes.TrimSpace(head), []byte(prefix))
}

func rootOf(head []byte) string {
	if !startsWith(head, "<") {
		return ""
	}
	return xmlscan.Root(head)
}

// isGoTest allows for the downloads that the go command lists before the first event, which can fill the head.
func isGoTest(head []byte) bool {
	if bytes.HasPrefix(head, []byte("go: downloading ")) {
		return true
	}
	return bytes.Contains(head, []byte(`"Action"`)) && goEvent.Match(head)
}

func isCTRF(head []byte) bool {
	return startsWith(head, "{") && (ctrfKey.Match(head) || ctrfMark.Match(head))
}

// endsInJUnitRoot reports whether a JUnit file was cut off inside its first tag.
func endsInJUnitRoot(head []byte) bool {
	isWhole := len(head) < sniffSize
	return isWhole && startsWith(head, "<") && bytes.Contains(head, []byte("<testsuite"))
}

// isMeasurement knows the files of `almanac ci memory` by their first key.
func isMeasurement(head []byte) bool {
	const keyWithin = 100
	return startsWith(head, "{") && bytes.Contains(head[:min(len(head), keyWithin)], []byte(`"almanac_measurements"`))
}

func (u *unpacking) readMeasurement() error {
	var m data.Measurement
	if err := json.UnmarshalRead(io.LimitReader(u.text, sniffSize), &m); err != nil {
		return fmt.Errorf("bad measurements: %w", err)
	}
	m.RunID = u.artifact.RunID
	m.ArtifactID = u.artifact.ID
	m.Job = clean.Name(m.Job)
	m.Runner = clean.Name(m.Runner)
	u.Measurements = append(u.Measurements, m)
	return nil
}
