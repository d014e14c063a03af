package forget

import "testing"

func TestQuotedTextIsFoundHoweverItWasChanged(t *testing.T) {
	unique := phrases{}
	unique.add("login as Plum-Tortoise failed after 31 s with key abcdefghijklmnopqrstuvwxyz, pin 48151623")
	unique.add("correct horse")
	for _, elsewhere := range []string{"login failed after 7 s with key", "a correct sum", "horse races"} {
		unique.remove(elsewhere)
	}
	finder := unique.finder()
	for _, c := range []struct {
		name  string
		text  string
		found bool
	}{
		{name: "in an address", text: "tests/plum-tortoise-1x2y.html", found: true},
		{name: "cut at its end", text: "abcdefghijklmn…", found: true},
		{name: "cut at its start", text: "tests/mnopqrstuvwxyz-1x2y.html", found: true},
		{name: "a long number", text: "got 48151623", found: true},
		{name: "only common words", text: "Correct_Horse", found: true},
		{name: "one of those words", text: "a horse"},
		{name: "what other rows have", text: "failed after 31 s"},
	} {
		if got := finder.findsIn(c.text); got != c.found {
			t.Errorf("%s: got %v for %q, want %v", c.name, got, c.text, c.found)
		}
	}
}
