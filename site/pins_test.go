package site

import (
	"strings"
	"testing"

	"almanac/data"
	"almanac/internal/collect"
	"almanac/internal/utc"
)

const repo = "Acme/widgets"

func newStore(t *testing.T) *data.Writer {
	t.Helper()
	store, err := data.OpenWriter(t.Context(), t.TempDir(), "a test")
	must(t, err)
	t.Cleanup(store.Close)
	return store
}

func TestPinNamesMustSuitAFolder(t *testing.T) {
	for name, valid := range map[string]bool{
		"adr-0042":              true,
		"v1.2_b":                true,
		"a":                     true,
		strings.Repeat("a", 80): true,
		strings.Repeat("a", 81): false,
		"":                      false,
		"..":                    false,
		"a/b":                   false,
		"a b":                   false,
		"a.":                    false,
	} {
		if err := CheckPinName(name); (err == nil) != valid {
			t.Errorf("%q: got the error %v, want valid to be %v", name, err, valid)
		}
	}
}

func TestAPinComesBackAndNeverChanges(t *testing.T) {
	store := newStore(t)
	must(t, Pin(store, plain, "adr", filesOf(texts{"index.html": "first", "tables/a.csv": "1,2"})))
	must(t, Pin(store, Label{Repo: "acme/other"}, "theirs", filesOf(texts{"index.html": "other"})))
	wantError(t, Pin(store, plain, "ADR", filesOf(texts{"index.html": "second"})), "already pinned as ADR")

	equal(t, "the pins", []string{"adr"}, PinNames(store.Store, "acme/WIDGETS"))
	site := filesOf(texts{"index.html": "today"})
	pin, err := ReadPin(store.Store, repo, "adr")
	must(t, err)
	equal(t, "its label", plain, pin.Label)
	pin.AddTo(site)
	delete(site, "reports/adr/"+labelFile)
	want := texts{"index.html": "today", "reports/adr/index.html": "first", "reports/adr/tables/a.csv": "1,2"}
	equal(t, "the site", filesOf(want), site)
}

func TestABadPinIsNamed(t *testing.T) {
	outside, err := pack(filesOf(texts{"../index.html": "x"}))
	must(t, err)
	cases := []struct {
		content []byte
		want    string
	}{
		{content: []byte("no zip"), want: "pinned report bad: zip: not a valid zip file"},
		{content: outside, want: `pinned report bad: "../index.html" is not a path inside it`},
	}
	for _, c := range cases {
		store := newStore(t)
		must(t, store.PutOpaque(pinsOf(repo)+"bad.zip", c.content))
		_, err := ReadPin(store.Store, repo, "bad")
		wantError(t, err, c.want)
	}
}

func TestNightsComeOldestFirstAndOnceEach(t *testing.T) {
	const night = 20_000 * utc.Day
	store := newStore(t)
	must(t, KeepNight(store, repo, night+utc.Day, []byte("second")))
	must(t, KeepNight(store, repo, night, []byte("first")))
	must(t, KeepNight(store, repo, night, []byte("first again")))
	got, err := Nights(store.Store, repo)
	must(t, err)
	equal(
		t,
		"the nights",
		[]string{"first", "second"},
		collect.Map(got, func(s Snapshot) string { return string(s.Content) }),
	)
}

func TestAWithdrawnPinIsGoneAndItsNameIsNotFree(t *testing.T) {
	store := newStore(t)
	must(t, Pin(store, plain, "adr", filesOf(texts{"index.html": "first"})))
	must(t, Withdraw(store, repo, "adr"))
	must(t, Withdraw(store, repo, "adr"))
	equal(t, "the pins", nil, PinNames(store.Store, repo))
	wantError(t, Pin(store, plain, "ADR", nil), "was withdrawn")

	must(t, KeepForgetting(store, repo, Forgetting{ID: "a"}))
	label, err := NewLabel(store.Store, repo)
	must(t, err)
	equal(t, "the label", Label{Repo: repo, Forgettings: []string{"a"}, Withdrawn: []string{"adr"}}, label)
}
