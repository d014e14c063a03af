package nextest_test

import (
	"strings"
	"testing"

	"almanac/internal/nextest"
	"almanac/internal/testid"
)

func TestAFilterCoversTheTestsThatNextestSelects(t *testing.T) {
	for _, c := range []struct {
		filter string
		test   testid.ID
		want   bool
	}{
		{filter: "test(renam)", test: "my-shop::watcher::renames", want: true},
		{filter: "test(shop)", test: "my-shop::watcher::renames", want: false},
		{filter: "test(=renames)", test: "my-shop::watcher::renames", want: true},
		{filter: "test(=watcher::renames)", test: "my-shop::watcher::renames", want: true},
		{filter: "test(=rename)", test: "my-shop::watcher::renames", want: false},
		{filter: "test(/^(moves|renames)$/)", test: "my-shop::watcher::renames", want: true},
		{filter: "test(#net::*)", test: "my-shop::net::dials", want: true},
		{filter: "package(my-*) & test( dials )", test: "my-shop::net::dials", want: true},
		{filter: "package(my) and test(dials)", test: "my-shop::net::dials", want: false},
		{filter: "binary(watcher)", test: "my-shop::watcher::renames", want: true},
		{filter: "binary(my_shop) & kind(lib)", test: "my-shop::adds", want: true},
		{filter: "binary_id(my-shop::*) & kind(bin)", test: "my-shop::bin/till::tests::opens", want: true},
		{filter: "kind(test)", test: "my-shop::adds", want: false},
		{filter: "test(a) | test(b) & none()", test: "x::a", want: true},
		{filter: "(test(a) + test(b)) & none()", test: "x::a", want: false},
		{filter: "test(b)\n  or test(a)", test: "x::a", want: true},
		{filter: "all() - test(a) - test(b)", test: "x::b", want: false},
		{filter: "not test(a) & !test(c)", test: "x::b", want: true},
		{filter: "rdeps(x) & platform(target)", test: "x::b", want: true},
		{filter: "all()", test: "no test of a crate", want: false},
	} {
		filter, err := nextest.ParseFilter(c.filter)
		if err != nil {
			t.Errorf("%s: %v", c.filter, err)
		} else if got := filter.Covers(c.test); got != c.want {
			t.Errorf("%s on %s: got %v, want %v", c.filter, c.test, got, c.want)
		}
	}
}

func TestAFilterThatCannotBeReadSaysWhy(t *testing.T) {
	for filter, want := range map[string]string{
		"test(a) test(b)": "expected an operator",
		"(test(a)":        "expected a closing bracket",
		"test(a) &":       "expected a predicate",
		"test()":          "lacks its argument",
		"colour(red)":     "colour is not known",
		"test(/(/)":       "missing closing",
	} {
		if _, err := nextest.ParseFilter(filter); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", filter, err, want)
		}
	}
}

func TestOnlyOverridesThatRetryAreRead(t *testing.T) {
	filters, err := nextest.Retried([]byte(`
[profile.ci]
retries = 1
overrides = [
  { filter = "test(a)", retries = 2 },
  { filter = "test(b)", retries = 0 },
  { filter = "test(c)", threads-required = 2 },
  { platform = "cfg(windows)", retries = 2 },
  { filter = "test(", retries = 2 },
]
[[profile.default.overrides]]
filter = "test(d)"
retries = { backoff = "fixed", count = 3 }
`))
	if err == nil || !strings.Contains(err.Error(), `"test("`) {
		t.Errorf("got %v, want an error that names the filter", err)
	}
	if len(filters) != 2 || !filters[0].Covers("x::a") || !filters[1].Covers("x::d") {
		t.Errorf("got %d filters, want those of a and d", len(filters))
	}
}

func TestRetriesThatAreNoNumberAreNotTakenForNone(t *testing.T) {
	for _, retries := range []string{`"2"`, `2.5`, `true`, `{ count = "2" }`, `{ backoff = "fixed" }`} {
		filters, err := nextest.Retried([]byte("[[profile.ci.overrides]]\nfilter = 'test(a)'\nretries = " + retries))
		const want = `the filter "test(a)": its retries must be a whole number`
		if len(filters) > 0 || err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gives %d filters and %v, want none and %q", retries, len(filters), err, want)
		}
	}
}

func FuzzAFilterAndItsComplementShareNoTest(f *testing.F) {
	f.Add(`package(x) & (test(/a\/b/) | !test(#b*)) - kind(lib)`)
	f.Fuzz(func(t *testing.T, text string) {
		filter, err := nextest.ParseFilter(text)
		complement, complementErr := nextest.ParseFilter("!(" + text + ")")
		if err == nil && complementErr == nil && filter.Covers("x::a") && complement.Covers("x::a") {
			t.Errorf("%q and its complement both cover the test", text)
		}
	})
}
