package testid

import "testing"

func TestQualifiersCanBeTakenOffAgain(t *testing.T) {
	const plain ID = "map.spec.js::zooms [slow]"
	cases := []struct{ got, want ID }{
		{got: plain.In("webkit"), want: "map.spec.js::zooms [slow] [in webkit]"},
		{got: plain.In("rows[2]").Numbered(3), want: "map.spec.js::zooms [slow] [in rows(2)] [no. 3]"},
		{got: plain.In("").Numbered(1), want: plain},
	}
	for _, c := range cases {
		if c.got != c.want || c.got.Plain() != plain || c.got.Group() != plain.Group() {
			t.Errorf("got %s, which is plainly %s; want %s", c.got, c.got.Plain(), c.want)
		}
	}
}

func TestAnEntryForThePlainIDCoversTheNamesakesWithoutOneOfTheirOwn(t *testing.T) {
	owners := map[ID]string{"map::zooms": "@maps", "map::zooms [in webkit]": "@apple"}
	for id, want := range map[ID]string{
		"map::zooms":               "@maps",
		"map::zooms [in chromium]": "@maps",
		"map::zooms [in webkit]":   "@apple",
		"map::pans [in webkit]":    "",
	} {
		if got := Lookup(owners, id); got != want {
			t.Errorf("%s: got %q, want %q", id, got, want)
		}
	}
}
