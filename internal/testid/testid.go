// Package testid holds the id of a test, and the one place where its form is known.
package testid

import "strings"

// ID names one test: "group::name", or the name alone. The group is a class, a file or a Go package.
// A runner may nest groups, as in "tests/test_cart.py::TestCheckout::test_total".
type ID string

const separator = "::"

// New joins the parts that are not empty.
func New(parts ...string) ID {
	var id strings.Builder
	size := 0
	for _, part := range parts {
		size += len(part) + len(separator)
	}
	id.Grow(size)
	for _, part := range parts {
		if part == "" {
			continue
		}
		if id.Len() > 0 {
			id.WriteString(separator)
		}
		id.WriteString(part)
	}
	return ID(id.String())
}

// HasGroup reports whether the id has more than one part. A file's path, for one, has not.
func (id ID) HasGroup() bool {
	return strings.Contains(string(id), separator)
}

// Group is the first part. For an id of one part, that is the whole id.
func (id ID) Group() string {
	group, _, _ := strings.Cut(string(id), separator)
	return group
}

// Name is all after the first part. It is empty for an id of one part.
func (id ID) Name() string {
	_, name, _ := strings.Cut(string(id), separator)
	return name
}

// Parts splits the id at every separator.
func (id ID) Parts() []string {
	return strings.Split(string(id), separator)
}

// Leaf is the last part.
func (id ID) Leaf() string {
	parts := id.Parts()
	return parts[len(parts)-1]
}

// GoParent returns the Go test that started this subtest: "pkg::TestA" for "pkg::TestA/empty".
func (id ID) GoParent() (parent ID, found bool) {
	name := id.Name()
	slash := strings.LastIndexByte(name, '/')
	if !strings.HasPrefix(name, "Test") || slash < 0 {
		return "", false
	}
	return New(id.Group(), name[:slash]), true
}
