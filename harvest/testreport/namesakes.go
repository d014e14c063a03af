package testreport

import (
	"cmp"
	"iter"
	"path"
	"slices"
	"strings"

	"almanac/internal/collect"
	"almanac/internal/testid"
)

// This file gives namesakes, which are different tests with one id, an id each. A test that has no namesake keeps
// the id that its runner gave it.

// TellApart qualifies the ids of the namesakes in one report: by their scopes, then by their files, and last by
// their order.
func TellApart(cases []Case) {
	for namesakes := range sharingAnID(cases) {
		splitByScope(namesakes)
	}
}

// sharingAnID gives each set of two or more cases that have one id, in the report's order. It reuses the slice.
func sharingAnID(cases []Case) iter.Seq[[]*Case] {
	return func(yield func([]*Case) bool) {
		next := nextWithSameID(cases)
		var set []*Case
		for first := range cases {
			if next[first] == 0 {
				continue
			}
			set = append(set[:0], &cases[first])
			for i := first; next[i] != 0; {
				following := next[i]
				next[i] = 0 // so that no later set starts here
				i = int(following)
				set = append(set, &cases[i])
			}
			if !yield(set) {
				return
			}
		}
	}
}

// nextWithSameID gives, for each case, the index of the next one that has its id, or 0. Problems are left out.
func nextWithSameID(cases []Case) []int32 {
	next := make([]int32, len(cases))
	var lasts collect.Index // of the last case with each id
	lasts.Grow(len(cases))
	earliest := map[int32]int32{} // for the last case with an id, the earliest other that was seen to have it
	for i := int32(len(cases)) - 1; i >= 0; i-- {
		c := &cases[i]
		if c.IsProblem() {
			continue
		}
		hash := collect.HashOf(string(c.ID))
		last, found := lasts.Find(hash, func(other int32) bool { return cases[other].ID == c.ID })
		if !found {
			lasts.Add(hash, i)
			continue
		}
		next[i] = cmp.Or(earliest[last], last)
		earliest[last] = i
	}
	return next
}

// split sorts the cases by a key, and calls visit with each group that has one key. isAll says that it is the only one.
func split(cases []*Case, keyOf func(*Case) string, visit func(group []*Case, isAll bool)) {
	slices.SortStableFunc(cases, func(a, b *Case) int { return strings.Compare(keyOf(a), keyOf(b)) })
	start := 0
	for end := 1; end <= len(cases); end++ {
		if end == len(cases) || keyOf(cases[end]) != keyOf(cases[start]) {
			visit(cases[start:end], end-start == len(cases))
			start = end
		}
	}
}

func splitByScope(namesakes []*Case) {
	split(namesakes, func(c *Case) string { return c.Scope.identity() }, func(group []*Case, isAll bool) {
		if !isAll {
			for _, c := range group {
				c.ID = c.ID.In(c.Scope.label())
			}
		}
		if len(group) > 1 {
			splitByFile(group)
		}
	})
}

func splitByFile(namesakes []*Case) {
	folder := commonFolder(namesakes)
	split(namesakes, func(c *Case) string { return c.File }, func(group []*Case, isAll bool) {
		if !isAll {
			for _, c := range group {
				c.ID = c.ID.In(labelOf(strings.TrimPrefix(c.File, folder)))
			}
		}
		if len(group) > 1 {
			number(group)
		}
	})
}

// commonFolder is the longest folder that holds all the cases' files, with its final slash. Leaving it out of an id
// leaves out where the repository was checked out.
func commonFolder(cases []*Case) string {
	folder := ""
	isFirst := true
	for _, c := range cases {
		if c.File == "" {
			continue
		}
		if isFirst {
			folder, _ = path.Split(c.File)
			isFirst = false
		}
		for !strings.HasPrefix(c.File, folder) {
			folder, _ = path.Split(strings.TrimSuffix(folder, "/"))
		}
	}
	return folder
}

// number counts the namesakes within each scope. They are different tests if their names were written differently,
// or if the runner never repeats a test. Otherwise they are executions of one test, and keep one id.
func number(namesakes []*Case) {
	byScope := map[*Scope][]*Case{}
	for _, c := range namesakes {
		byScope[c.Scope] = append(byScope[c.Scope], c)
	}
	for scope, cases := range byScope {
		// A test whose id is as it was written comes first, and so keeps it.
		slices.SortStableFunc(cases, unalteredFirst)
		numbers := map[testid.ID]int{}
		for i, c := range cases {
			if scope != nil && scope.RunsEachOnce {
				c.ID = c.ID.Numbered(i + 1)
				continue
			}
			if numbers[c.Written] == 0 {
				numbers[c.Written] = len(numbers) + 1
			}
			c.ID = c.ID.Numbered(numbers[c.Written])
		}
	}
}

func unalteredFirst(a, b *Case) int {
	switch {
	case a.Written == "" && b.Written != "":
		return -1
	case a.Written != "" && b.Written == "":
		return 1
	}
	return 0
}

// TellApartAcrossReports qualifies the ids of namesakes that lie in different reports, as when each Playwright
// project has a file of its own. Each report must have been through TellApart.
func TellApartAcrossReports(cases []Case) {
	byName := map[testid.ID][]*Case{}
	for i := range cases {
		c := &cases[i]
		if c.Scope != nil && c.Scope.Declared && !c.IsProblem() {
			plain := c.ID.Plain()
			byName[plain] = append(byName[plain], c)
		}
	}
	for plain, namesakes := range byName {
		inAnotherScope := func(c *Case) bool { return c.Scope.Name != namesakes[0].Scope.Name }
		if !slices.ContainsFunc(namesakes, inAnotherScope) {
			continue
		}
		for _, c := range namesakes {
			scoped := plain.In(c.Scope.label())
			if !strings.HasPrefix(string(c.ID), string(scoped)) {
				c.ID = scoped + c.ID[len(plain):]
			}
		}
	}
}
