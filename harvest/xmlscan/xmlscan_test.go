package xmlscan

import (
	"errors"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/orisano/gosax"

	"almanac/harvest/testreport"
	"almanac/internal/clean"
)

// recorder keeps all that it is given.
type recorder struct {
	tags     []string
	depth    int
	text     []byte
	comments []string
}

func (r *recorder) Start(name []byte, _ Attributes) error {
	r.tags = append(r.tags, string(name))
	r.depth++
	return nil
}

func (r *recorder) End(name []byte) error {
	r.tags = append(r.tags, "/"+string(name))
	r.depth--
	return nil
}

func (r *recorder) Text(text Text) { r.text = text.AppendTo(r.text) }

func (r *recorder) Comment(comment []byte) { r.comments = append(r.comments, string(comment)) }

const document = `<?xml version="1.0"?><x:a><!-- <c> --><b k='>'/>1 &lt; 2 & <![CDATA[&lt;<c>]]></x:a>`

func TestWalkDeliversADocument(t *testing.T) {
	var got recorder
	if err := Walk(iotest.OneByteReader(strings.NewReader(document)), &got); err != nil {
		t.Fatal(err)
	}
	if want := []string{"a", "b", "/b", "/a"}; !slices.Equal(got.tags, want) {
		t.Errorf("got the tags %q, want %q", got.tags, want)
	}
	if want := "1 < 2 & &lt;<c>"; string(got.text) != want {
		t.Errorf("got the text %q, want %q", got.text, want)
	}
	if want := []string{"<!-- <c> -->"}; !slices.Equal(got.comments, want) {
		t.Errorf("got the comments %q, want %q", got.comments, want)
	}
}

func TestEveryCutInsideTheRootMakesAReportIncomplete(t *testing.T) {
	for end := strings.Index(document, "<x:a>") + len("<x"); end < len(document); end++ {
		var report testreport.Report
		err := WalkReport(strings.NewReader(document[:end]), &recorder{}, &report)
		if err != nil || report.Incomplete == "" {
			t.Errorf("%q gave %v and %+v", document[:end], err, report)
		}
	}
}

// endless reads as the letter x for ever.
type endless struct{}

func (endless) Read(p []byte) (int, error) {
	for i := range p {
		p[i] = 'x'
	}
	return len(p), nil
}

func TestWalkSaysWhyItStopped(t *testing.T) {
	errDisk := errors.New("the disk failed")
	cases := []struct {
		name   string
		source io.Reader
		want   error
	}{
		{name: "wrong end tag", source: strings.NewReader("<a></b>"), want: ErrMalformed},
		{name: "end tag alone", source: strings.NewReader("</a>"), want: ErrMalformed},
		{name: "too deep", source: strings.NewReader(strings.Repeat("<a>", testreport.MaxDepth+1)), want: errTooDeep},
		{name: "too long", source: io.MultiReader(strings.NewReader("<a>"), endless{}), want: errTooLong},
		{name: "failed read", source: iotest.ErrReader(errDisk), want: errDisk},
	}
	for _, c := range cases {
		if err := Walk(c.source, &recorder{}); !errors.Is(err, c.want) {
			t.Errorf("%s: got %v, want %v", c.name, err, c.want)
		}
	}
}

func TestAMessageStopsGrowing(t *testing.T) {
	full := Text(strings.Repeat("x", clean.MessageInput)).AppendTo(nil)
	if got := Text("more").AppendTo(full); len(got) != clean.MessageInput {
		t.Errorf("got %d bytes", len(got))
	}
}

func TestAttributes(t *testing.T) {
	attributes := Attributes(`name="a &amp; b" time='1' empty=""`)
	if got := attributes.Get("name"); got != "a & b" {
		t.Errorf("Get gave %q", got)
	}
	if attributes.Raw("empty") == nil || attributes.Raw("missing") != nil {
		t.Error("an empty attribute is not told from a missing one")
	}
	if !attributes.StartWith("name", "time") || attributes.StartWith("time") {
		t.Error("StartWith does not go by order")
	}
}

func TestRoot(t *testing.T) {
	for head, want := range map[string]string{document: "a", "<!-- <b> --><a><cut": "a", "<a": "", "text": ""} {
		if got := Root([]byte(head)); got != want {
			t.Errorf("%q: got %q, want %q", head, got, want)
		}
	}
}

// FuzzWalk checks what the parsers rely on: a walk that succeeds has ended every element that it started.
func FuzzWalk(f *testing.F) {
	f.Add(document)
	f.Fuzz(func(t *testing.T, text string) {
		var got recorder
		err := Walk(strings.NewReader(text), &got)
		if got.depth < 0 || err == nil && got.depth != 0 {
			t.Errorf("got the tags %q and %v", got.tags, err)
		}
	})
}

// FuzzUsualAttribute checks that the shortcut takes an attribute exactly as gosax would.
func FuzzUsualAttribute(f *testing.F) {
	for _, seed := range []string{`a="b" c="d"`, ` a=""`, `a="b`, `a='b'`, `a = "b"`, `x:é="1"b`, `="b"`} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		rest := Attributes(text)
		key, value, isUsual := rest.nextIfUsual()
		want, wantRest := gosax.Attribute{}, text
		var err error
		if isUsual {
			want, wantRest, err = gosax.NextAttribute(text)
		}
		sameValue := !isUsual || `"`+string(value)+`"` == string(want.Value)
		if err != nil || string(key) != string(want.Key) || !sameValue || string(rest) != string(wantRest) {
			t.Errorf("got %q, %q and %q; want %q, %q and %v", key, value, rest, want, wantRest, err)
		}
	})
}
