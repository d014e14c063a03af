package unique

import (
	"testing"

	"almanac/internal/testid"
)

func TestRespell(t *testing.T) {
	file := Test{WholeFile: true}
	bare := Test{Unqualified: true}
	for _, c := range []struct {
		item     testid.ID
		listed   Test
		id       testid.ID
		reported Test
		shared   bool
		vacuous  bool
	}{
		{item: "t/a.py::B::c[1.5]", id: "t.a.B::c[1.5]", shared: true},
		{item: "t/a.py::B::c[1]", id: "t.a.B::c[1.5]"},
		{item: "t/a.py::c", id: "other.t.a::c"},
		{item: "m::TestA", id: "m::TestA/empty", shared: true},
		{item: "m::TestA", id: "m::TestAB"},
		{item: "tests::adds", listed: bare, id: "shop::tests::adds", shared: true},
		{item: "tests", listed: bare, id: "shop::tests::adds"},
		{item: "t/a.py", listed: file, id: "t.a::c", shared: true},
		{item: "a.test.ts", listed: file, id: "Cart::adds", reported: Test{File: "a.test.ts"}, shared: true},
		{item: "a.test.ts", listed: file, id: "b.test.ts::adds"},
		{item: "a.test.ts", listed: file, id: "Cart::adds", vacuous: true},
	} {
		jobs := []Job{
			{Name: "list", Source: Listed, Tests: map[testid.ID]Test{c.item: c.listed}},
			{Name: "report", Source: Reported, Tests: map[testid.ID]Test{c.id: c.reported}},
		}
		Respell(jobs)
		if _, shared := jobs[0].Tests[c.id]; shared != c.shared {
			t.Errorf("%s selects %s: got %t, want %t", c.item, c.id, shared, c.shared)
		}
		if vacuous := len(whyVacuous(jobs)) > 0; vacuous != c.vacuous {
			t.Errorf("%s beside %s proves nothing: got %t, want %t", c.item, c.id, vacuous, c.vacuous)
		}
	}
}
