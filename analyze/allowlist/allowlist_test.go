package allowlist_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"almanac/analyze/allowlist"
	"almanac/internal/config"
	"almanac/internal/testid"
	"almanac/internal/utc"
)

var now = utc.At(time.Date(2026, 11, 15, 3, 0, 0, 0, time.UTC))

func day(offset utc.Time) utc.Time { return now + offset*utc.Day }

func entry(test string, added utc.Time) string {
	return fmt.Sprintf("[[flakes.allowlist]]\ntest = '%s'\nadded = %s\n", test, day(added).Date())
}

func exception(until utc.Time) string { return "exception_until = " + day(until).Date() + "\n" }

func quarantine(test string, until utc.Time) string {
	return fmt.Sprintf("[[flakes.quarantine]]\ntest = '%s'\nowner = '@a'\nissue = 1\nadded = %s\nuntil = %s\n",
		test, day(-3).Date(), day(until).Date())
}

func listOf(t *testing.T, text string, checkout allowlist.Checkout) *allowlist.List {
	t.Helper()
	cfg, err := config.Parse("test", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return allowlist.New(&cfg.Flakes, checkout, now)
}

func TestAPatternCoversItsTestsAndNoOthers(t *testing.T) {
	for _, c := range []struct {
		written testid.ID
		test    testid.ID
		want    bool
	}{
		{written: "tests/test_a.py::TestB::test_c[x.y]", test: "tests.test_a.TestB::test_c[x.y]", want: true},
		{written: "tests/test_a.py::test_c[x.y]", test: "tests.test_a::test_c[x/y]", want: false},
		{written: "./tests/test_a.py::*", test: "tests.test_a.TestB::test_c", want: true},
		{written: "tests/test_a.py::*", test: "tests.test_ab::test_c", want: false},
		{written: "tests/test_a.py::test_c[*]", test: "tests.test_a::test_c[1]", want: true},
		{written: "my-shop::watcher renames", test: "my-shop::watcher::renames", want: true},
		{written: "com.acme.CartTest#adds", test: "com.acme.CartTest::adds()", want: true},
		{written: "src/a.test.ts > cart > adds", test: "src/a.test.ts::cart > adds", want: true},
		{written: "acme.org/shop.TestCart", test: "acme.org/shop::TestCart/empty", want: true},
		{written: "shop::TestCart/empty", test: "shop::TestCart", want: false},
		{written: "map.spec.js::zooms", test: "map.spec.js::zooms [in webkit]", want: true},
		{written: "map.spec.js::zooms [in firefox]", test: "map.spec.js::zooms [in webkit]", want: false},
		{written: "*::test_total", test: "cart::test_total", want: true},
		{written: "test_total", test: "cart::test_total", want: false},
		{written: "tests.test_a.TestB.test_c", test: "tests.test_a.TestB::test_c", want: true},
		{written: "tests.test_a.test_c", test: "tests.test_a::test_c", want: false},
		{written: "cart::test_total", test: "cart::test_total_too", want: false},
	} {
		if got := allowlist.NewPattern(c.written).Covers(c.test); got != c.want {
			t.Errorf("%s on %s: got %v, want %v", c.written, c.test, got, c.want)
		}
	}
}

func TestWhenARetryBlocks(t *testing.T) {
	another := entry("c::other", -2)
	retriedLongAgo := allowlist.Past{FirstRetry: day(-20)}
	inBreach := allowlist.Past{Breach: true}
	hasA := []allowlist.Covers{allowlist.NewPattern("c::a").Covers}
	listedOn := func(offset utc.Time) allowlist.Revision { return allowlist.Revision{At: day(offset), Entries: hasA} }
	unlistedOn := func(offset utc.Time) allowlist.Revision { return allowlist.Revision{At: day(offset)} }
	for name, c := range map[string]struct {
		config    string
		overrides []allowlist.Covers
		revisions []allowlist.Revision
		shallow   bool
		past      allowlist.Past
		because   string
	}{
		"with no allowlist":         {past: retriedLongAgo},
		"in breach":                 {past: inBreach, because: "below the first-attempt target"},
		"unlisted for 14 days":      {config: another, past: allowlist.Past{FirstRetry: day(-14)}},
		"unlisted for longer":       {config: another, past: retriedLongAgo, because: "first retried 20 days ago"},
		"unlisted, with no history": {config: another},
		"newly listed":              {config: entry("c::a", -2), past: retriedLongAgo},
		"listed east of Greenwich":  {config: entry("c::a", 1), past: retriedLongAgo},
		"dated ahead":               {config: entry("c::a", 3), past: retriedLongAgo, because: "20 days old"},
		"under an old glob":         {config: entry("c::*", -15), because: "15 days old"},
		"with its own entry too":    {config: entry("c::*", -15) + entry("c::a", -1)},
		"excepted for 30 days":      {config: entry("c::a", -20) + exception(30)},
		"excepted for longer":       {config: entry("c::a", -20) + exception(31), because: "20 days old"},
		"in quarantine":             {config: quarantine("c::a", 0), past: inBreach},
		"after its quarantine":      {config: quarantine("c::a", -1), past: inBreach, because: "target"},
		"given a new date": {
			config:    entry("c::a", 0),
			revisions: []allowlist.Revision{listedOn(0), listedOn(-16)},
			because:   "16 days old",
		},
		"listed again after a break": {
			config:    entry("c::a", -1),
			revisions: []allowlist.Revision{listedOn(-1), unlistedOn(-40), listedOn(-60)},
		},
		"by an old override": {overrides: hasA, revisions: []allowlist.Revision{listedOn(-15)}, because: "15 days old"},
		"by a new override":  {overrides: hasA, revisions: []allowlist.Revision{listedOn(-2)}, past: retriedLongAgo},
		"by an override in a shallow clone": {
			overrides: hasA,
			revisions: []allowlist.Revision{listedOn(0)},
			shallow:   true,
			past:      retriedLongAgo,
			because:   "20 days old",
		},
	} {
		checkout := allowlist.Checkout{Overrides: c.overrides, Revisions: c.revisions, Shallow: c.shallow}
		got := listOf(t, c.config, checkout).Blocks("c::a", c.past, now)
		if (got == "") != (c.because == "") || !strings.Contains(got, c.because) {
			t.Errorf("%s: got %q, want %q", name, got, c.because)
		}
	}
}

func TestAQuarantineHoldsThroughItsLastDay(t *testing.T) {
	for until, want := range map[utc.Time]allowlist.Status{
		-1: allowlist.Ended,
		0:  allowlist.Active,
		30: allowlist.Active,
		31: allowlist.TooFarAhead,
	} {
		got := listOf(t, quarantine("c::a", until), allowlist.Checkout{}).Quarantine("c::a", now)
		if got.Status != want || got.DaysLeft != int(until) || got.AgeDays != 3 {
			t.Errorf("until day %d: got %+v, want %s", until, got, want)
		}
	}
}

func TestACrashIsToldFromAFailure(t *testing.T) {
	for message, want := range map[string]bool{
		"process aborted with signal 6 (SIGABRT)":               true,
		"worker 'gw0' crashed while running 'test_a.py::b'":     true,
		"--- FAIL: TestA (0.00s)\npanic: nil map [recovered]":   true,
		"thread 'tests::fails' panicked at src/lib.rs:1:63:\nx": false,
		"AssertionError: the app crashed":                       false,
	} {
		if got := allowlist.IsCrash(message); got != want {
			t.Errorf("%q: got %v, want %v", message, got, want)
		}
	}
}
