package testid

import "testing"

func TestInJUnit(t *testing.T) {
	cases := map[ID]ID{
		"tests/test_a.py::test_c":              "tests.test_a::test_c",
		"tests/test_a.py::TestB::test_c[x::y]": "tests.test_a.TestB::test_c[x::y]",
		"tests/test_a.py":                      "tests/test_a.py",
	}
	for id, want := range cases {
		if got := id.InJUnit(); got != want {
			t.Errorf("%s: got %s, want %s", id, got, want)
		}
	}
}

func TestFind(t *testing.T) {
	finder := NewFileFinder([]string{"tests/test_a.py", "src/test/java/quay/BookingTest.java"})
	cases := []struct {
		id    ID
		file  string
		found bool
	}{
		{id: "./tests/test_a.py::test_c", file: "tests/test_a.py", found: true},
		{id: "tests.test_a.TestB::test_c", file: "tests/test_a.py", found: true},
		{id: "quay.BookingTest$Nested::holds", file: "src/test/java/quay/BookingTest.java", found: true},
		{id: "tests.test_gone::test_c", file: "tests.test_gone", found: false},
	}
	for _, c := range cases {
		if file, found := finder.Find(c.id); file != c.file || found != c.found {
			t.Errorf("%s: got %s, %v; want %s, %v", c.id, file, found, c.file, c.found)
		}
	}
}
