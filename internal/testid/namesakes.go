package testid

import (
	"regexp"
	"strconv"
	"strings"
)

// This file has the qualifiers that tell apart tests to which a runner gives one name:
// "map.spec.js::zooms [in webkit]", "fare::is even [no. 2]".

// labelBrackets keeps a label from ending its qualifier early.
var labelBrackets = strings.NewReplacer("[", "(", "]", ")")

var qualifiers = regexp.MustCompile(`(?: \[in [^\[\]]+\]| \[no\. \d+\])+$`)

// In qualifies the id by a project, a suite or a file. An empty place adds nothing.
func (id ID) In(place string) ID {
	if place == "" {
		return id
	}
	return id + " [in " + ID(labelBrackets.Replace(place)) + "]"
}

// Numbered qualifies the id by its place among its namesakes, counted from 1. The first keeps the id.
func (id ID) Numbered(number int) ID {
	if number == 1 {
		return id
	}
	return id + ID(" [no. "+strconv.Itoa(number)+"]")
}

// Plain is the id without its qualifiers, which is how its runner names the test.
func (id ID) Plain() ID {
	text := string(id)
	if !strings.HasSuffix(text, "]") || !strings.Contains(text, " [") {
		return id
	}
	return ID(strings.TrimSuffix(text, qualifiers.FindString(text)))
}

// Lookup finds a test in a list that a person wrote, whose keys are canonical. An entry for the plain id
// covers all the tests of that name, unless one has an entry of its own. It returns the zero value for none.
func Lookup[Entry any](entries map[ID]Entry, id ID) Entry {
	if entry, found := entries[id]; found {
		return entry
	}
	return entries[id.Plain()]
}
