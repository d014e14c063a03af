package nextest

import (
	"strings"

	"almanac/internal/testid"
)

// test is a test as nextest knows it.
type test struct {
	crate    string // its package
	kind     string // of its binary: lib, test, bin, bench or example
	binary   string
	binaryID string
	name     string
}

// readingsOf lists what a report's id may stand for. The id is a binary's id and a test's name, each of which may
// have the separator: shop::watcher::renames is in the library's module watcher, or in tests/watcher.rs.
func readingsOf(id testid.ID) []test {
	crate := id.Group()
	rest := testid.ID(id.Name())
	ofLibrary := test{
		crate:    crate,
		kind:     "lib",
		binary:   strings.ReplaceAll(crate, "-", "_"),
		binaryID: crate,
		name:     string(rest),
	}
	if !rest.HasGroup() {
		return []test{ofLibrary}
	}
	ofOther := test{
		crate:    crate,
		kind:     "test",
		binary:   rest.Group(),
		binaryID: string(testid.New(crate, rest.Group())),
		name:     rest.Name(),
	}
	if kind, binary, found := strings.Cut(rest.Group(), "/"); found {
		ofOther.kind = kind
		ofOther.binary = binary
		return []test{ofOther}
	}
	return []test{ofLibrary, ofOther}
}
