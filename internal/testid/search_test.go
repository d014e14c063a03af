package testid

import (
	"encoding/json"
	"os"
	"testing"
)

// The site's search has the same rules in JavaScript. A test in tools holds it to the same file.
func TestSearch(t *testing.T) {
	degrees := map[string]Closeness{
		"UNRELATED":      Unrelated,
		"PART_OF_A_WORD": PartOfAWord,
		"SOME_WORDS":     SomeWords,
		"LAST_WORDS":     LastWords,
		"SAME_WORDS":     SameWords,
		"IDENTICAL":      Identical,
	}
	var cases []struct {
		Typed string
		ID    ID
		Want  string
	}
	content, err := os.ReadFile("testdata/search.json")
	if err != nil {
		t.Fatal(err)
	}
	if err := json.Unmarshal(content, &cases); err != nil {
		t.Fatal(err)
	}
	for _, c := range cases {
		want, known := degrees[c.Want]
		if got := NewSearch(c.Typed).Closeness(c.ID); !known || got != want {
			t.Errorf("%q fits %s with closeness %d, want %s", c.Typed, c.ID, got, c.Want)
		}
	}
}
