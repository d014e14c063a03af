package joblog_test

import (
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"unicode/utf8"

	"github.com/klauspost/compress/zstd"

	"almanac/internal/joblog"
)

// token has the shape of a credential, and is none.
var token = "ghp_" + strings.Repeat("a1B2", 9)

func TestSecretsAreMasked(t *testing.T) {
	keyLine := strings.Repeat("MIIEvQ12", 8)
	excerpt := excerptOf(t, jobLog(step("deploy --token="+token+"\npytest --password=hunter2222",
		"\x1b[31mghp_\x1b[0m"+token[4:],
		"-----BEGIN PRIVATE KEY-----", keyLine, "#4 0.123 "+keyLine,
		strings.Repeat("x ", 1000)+token+strings.Repeat(" y", 2000),
		"FAILED tests/test_a.py::test_b["+token+"] - AssertionError: password=hunter2222",
		exited)))
	for _, secret := range []string{token[4:16], "hunter2222", keyLine[:16]} {
		if strings.Contains(excerpt, secret) {
			t.Errorf("%q is in the excerpt:\n%s", secret, excerpt)
		}
	}
}

func TestTheEnvironmentIsNotKept(t *testing.T) {
	log := jobLog("##[group]Run acme/deploy@v1\nwith:\n  region: north-pole\n##[endgroup]\n##[error]It broke")
	if excerpt := excerptOf(t, log); strings.Contains(excerpt, "north-pole") || !strings.Contains(excerpt, "It broke") {
		t.Errorf("got\n%s", excerpt)
	}
}

func TestNeighboursAndOtherErrorsAreKept(t *testing.T) {
	filler := strings.Repeat("compiling another file\n", 200)
	excerpt := excerptOf(t, jobLog(step("make", "before", noCompile, "after", filler+"Error: odd\nlast words", exited)))
	for _, want := range []string{"before\n" + noCompile + "\nafter\n", "Error: odd\nlast words\n"} {
		if !strings.Contains(excerpt, want) {
			t.Errorf("%q is not in\n%s", want, excerpt)
		}
	}
}

func TestALogCannotForgeTheMarksOfAnExcerpt(t *testing.T) {
	e := explainLog(t, jobLog(step("make", noCompile, "@@cut", "@@step  Run other", "@@ -1,2 +1,2 @@", exited)))
	if e.Cut || e.Headline != noCompile {
		t.Errorf("cut: %v, %s", e.Cut, describe(e))
	}
}

func TestManyFailedTestsAreKeptOrSaidToBeCut(t *testing.T) {
	const stored = 4096
	compressor, err := zstd.NewWriter(nil)
	if err != nil {
		t.Fatal(err)
	}
	random := rand.New(rand.NewPCG(1, 2))
	for count, wantCut := range map[int]bool{1: false, 100: false, 1000: true, 80_000: true} {
		var lines []string
		for range count {
			lines = append(
				lines,
				fmt.Sprintf("FAILED tests/test_cart.py::test_total[%x] - assert 4 == 5", random.Uint64()),
			)
		}
		excerpt := excerptOf(t, jobLog(step("pytest", append(lines, exited)...)))
		e := joblog.Explain(joblog.Job{Excerpt: excerpt}, nil)
		if e.Kind != joblog.Test || e.Cut != wantCut || e.Cut != (len(e.Failed) < count) ||
			len(e.Failed) < min(count, 100) {
			t.Errorf("%d tests: kind %s, %d tests, cut: %v", count, e.Kind, len(e.Failed), e.Cut)
		}
		if size := len(compressor.EncodeAll([]byte(excerpt), nil)); size >= stored {
			t.Errorf("%d tests take %d bytes compressed", count, size)
		}
	}
}

func TestABrokenDownloadIsAnError(t *testing.T) {
	broken := io.MultiReader(strings.NewReader(jobLog()), iotest.ErrReader(io.ErrUnexpectedEOF))
	if _, err := joblog.Excerpt(broken); !errors.Is(err, io.ErrUnexpectedEOF) {
		t.Errorf("got %v", err)
	}
}

// repeated reads a text many times over, without holding more than one copy.
func repeated(text string, times int) io.Reader {
	var readers []io.Reader
	for range times {
		readers = append(readers, strings.NewReader(text))
	}
	return io.MultiReader(readers...)
}

func TestAHugeLogIsStreamed(t *testing.T) {
	const megabytes = 48
	passing := strings.Repeat(stamp+"tests/test_a.py::test_b PASSED\n", 1<<20/60)
	for name, megabyte := range map[string]string{"many lines": passing, "one line": strings.Repeat("x", 1<<20)} {
		start, end, _ := strings.Cut(jobLog(step("pytest", "MIDDLE", failedTest, "MIDDLE", exited)), "MIDDLE")
		middle, end, _ := strings.Cut(end, "MIDDLE")
		log := io.MultiReader(strings.NewReader(start), repeated(megabyte, megabytes/2),
			strings.NewReader(middle), repeated(megabyte, megabytes/2), strings.NewReader(end))
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		excerpt, err := joblog.Excerpt(log)
		runtime.ReadMemStats(&after)
		if e := joblog.Explain(joblog.Job{Excerpt: excerpt}, nil); err != nil || e.Headline != failedTest {
			t.Errorf("%s: %v, %s", name, err, describe(e))
		}
		if allocated := (after.TotalAlloc - before.TotalAlloc) >> 20; allocated > megabytes*3/4 {
			t.Errorf("%s: allocated %d MiB", name, allocated)
		}
	}
}

func TestIsLog(t *testing.T) {
	for start, want := range map[string]bool{
		jobLog():                          true,
		"2026-11-02T10:00:00.12Z text":    true,
		"output\n##[error]It broke":       true,
		"<testsuite>\n##[error]It broke":  false,
		`{"Time":"2026-11-02T10:00:00Z"}`: false,
		"2026-11-02T10:00:00+01:00 text":  false,
		"":                                false,
	} {
		if got := joblog.IsLog([]byte(start)); got != want {
			t.Errorf("IsLog(%q) = %v", start, got)
		}
	}
}

func checkExplanation(t *testing.T, e joblog.Explanation) {
	t.Helper()
	if e.Kind != joblog.Unknown && !slices.Contains(joblog.Kinds(), e.Kind) {
		t.Errorf("kind %q", e.Kind)
	}
	if len(e.Headline) > joblog.MaxHeadline || strings.Contains(e.Headline, "\n") {
		t.Errorf("headline %q", e.Headline)
	}
	all := ids(slices.Concat(e.Failed, e.Flaky))
	if slices.Contains(all, "") || len(slices.Compact(slices.Clone(all))) != len(all) {
		t.Errorf("ids %q", all)
	}
}

// The fuzzer seldom finds its way into a tool's report. Pieces of real reports, torn and mixed, start inside one.
func TestTornReportsAreRead(t *testing.T) {
	var lines []string
	for _, f := range fixtures(t) {
		lines = append(lines, strings.Split(f.output, "\n")...)
	}
	synthetic, err := os.ReadFile("testdata/synthetic.txtar")
	if err != nil {
		t.Fatal(err)
	}
	lines = append(lines, strings.Split(string(synthetic), "\n")...)
	random := rand.New(rand.NewPCG(5, 6))
	for range 1000 {
		var torn []string
		for range 1 + random.IntN(6) {
			start := random.IntN(len(lines))
			for _, line := range lines[start:min(start+random.IntN(40), len(lines))] {
				switch random.IntN(8) {
				case 0:
				case 1:
					torn = append(torn, line[:random.IntN(len(line)+1)])
				default:
					torn = append(torn, line)
				}
			}
		}
		checkExplanation(t, explainLog(t, jobLog(step("make", append(torn, exited)...))))
		checkExplanation(t, joblog.Explain(joblog.Job{Excerpt: exited + "\n" + strings.Join(torn, "\n")}, nil))
	}
}

func FuzzExcerpt(f *testing.F) {
	for _, fixture := range fixtures(f) {
		f.Add(step(fixture.command, fixture.output, exited))
	}
	f.Add(jobLog(step("make", "\x1b]8;;https://a.example\a link \x1b(B\x1b[", token, exited)))
	f.Fuzz(func(t *testing.T, log string) {
		excerpt := excerptOf(t, log)
		if excerpt == "" || len(excerpt) > joblog.MaxExcerpt || !utf8.ValidString(excerpt) {
			t.Errorf("excerpt %q", excerpt)
		}
		if strings.Contains(excerpt, "\x1b") || strings.Contains(excerpt, token) {
			t.Errorf("not clean: %q", excerpt)
		}
		if again, _ := joblog.Excerpt(iotest.HalfReader(strings.NewReader(log))); again != excerpt {
			t.Errorf("smaller reads give %q, not %q", again, excerpt)
		}
		checkExplanation(t, joblog.Explain(joblog.Job{Excerpt: excerpt}, nil))
	})
}

func FuzzExplain(f *testing.F) {
	for _, fixture := range fixtures(f) {
		f.Add(excerptOf(f, fixture.log()), lost)
	}
	f.Fuzz(func(t *testing.T, excerpt, annotation string) {
		checkExplanation(t, joblog.Explain(joblog.Job{Excerpt: excerpt, Annotations: []string{annotation}}, nil))
		if e, found := joblog.ExplainMessage(excerpt, nil); found && !e.Kind.Infrastructure() {
			t.Errorf("a message is of kind %q", e.Kind)
		}
	})
}
