package testid

import "testing"

func TestSearch(t *testing.T) {
	const pytest = "tests.test_cart.TestTotal::test_rounds[1.5]"
	for _, c := range []struct {
		typed string
		id    ID
		want  Closeness
	}{
		{typed: pytest, id: pytest, want: Identical},
		{typed: "tests/test_cart.py::TestTotal::test_rounds[1.5]", id: pytest, want: SameWords},
		{typed: `src\tests\test_cart.py::TestTotal::test_rounds[1.5]`, id: pytest, want: LastWords},
		{typed: "CartTest#addsAnItem", id: "shop.CartTest::addsAnItem", want: LastWords},
		{typed: "TestDrain/under load", id: "example.org/queue::TestDrain/under_load", want: LastWords},
		{typed: "cart.test.ts > total > rounds", id: "cart.test.ts::total rounds", want: SameWords},
		{typed: "cart rounds", id: pytest, want: SomeWords},
		{typed: "ROUND", id: pytest, want: PartOfAWord},
		{typed: "rounds cart", id: pytest},
		{typed: "::", id: pytest},
	} {
		if got := NewSearch(c.typed).Closeness(c.id); got != c.want {
			t.Errorf("%q fits %s with closeness %d, want %d", c.typed, c.id, got, c.want)
		}
	}
}
