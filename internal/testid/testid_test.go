package testid

import "testing"

func TestParts(t *testing.T) {
	type parts struct {
		hasGroup          bool
		group, name, leaf string
		goParent          ID
	}
	cases := map[ID]parts{
		"checkout":        {group: "checkout", leaf: "checkout"},
		"Cart::adds":      {hasGroup: true, group: "Cart", name: "adds", leaf: "adds"},
		"a.py::B::test_c": {hasGroup: true, group: "a.py", name: "B::test_c", leaf: "test_c"},
		"x/y::TestA":      {hasGroup: true, group: "x/y", name: "TestA", leaf: "TestA"},
		"x/y::TestA/b/c": {
			hasGroup: true,
			group:    "x/y",
			name:     "TestA/b/c",
			leaf:     "TestA/b/c",
			goParent: "x/y::TestA/b",
		},
		"api::GET /widgets": {hasGroup: true, group: "api", name: "GET /widgets", leaf: "GET /widgets"},
	}
	for id, want := range cases {
		got := parts{hasGroup: id.HasGroup(), group: id.Group(), name: id.Name(), leaf: id.Leaf()}
		got.goParent, _ = id.GoParent()
		if got != want {
			t.Errorf("%s: got %+v, want %+v", id, got, want)
		}
	}
}

func TestNewLeavesOutEmptyParts(t *testing.T) {
	if got := New("", "Cart", "", "adds"); got != "Cart::adds" {
		t.Errorf("got %q, want Cart::adds", got)
	}
}
