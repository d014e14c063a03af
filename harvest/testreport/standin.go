package testreport

import (
	"cmp"
	"regexp"
	"strings"

	"almanac/data"
	"almanac/internal/clean"
)

// This file knows the names that runners make up for a failure outside any test. Such a name is written only when
// it fails, so as a test it would never be seen to pass, and would look broken for ever.

var (
	mochaHook    = regexp.MustCompile(`"(?:before|after) (?:each|all)" hook(?:$|: | for "| in ")`)
	unittestHook = regexp.MustCompile(`^(?:setUp|tearDown)(?:Class|Module)(?:$| \()`)
	testNGHook   = regexp.MustCompile(`^@(?:Before|After)(?:Suite|Test|Groups|Class|Method) `)
)

func isStandIn(group, name string) bool {
	switch name {
	case "": // Surefire, for a class whose @BeforeAll failed
		return true
	case "initializationError", "executionError", "classMethod": // JUnit and Gradle
		return true
	case "An uncaught error was detected outside of a test": // Cypress
		return true
	case "TestMain": // gotestsum, for a package that failed to build
		return group == ""
	}
	switch {
	case group == "Test suite failed to run" || strings.Contains(name, "Test execution failure: could be caused by"):
		return true // Jest
	case group == "unittest.loader._FailedTest":
		return true
	case strings.Contains(name, `" hook`):
		return mochaHook.MatchString(name)
	case strings.HasPrefix(name, "setUp") || strings.HasPrefix(name, "tearDown"):
		return unittestHook.MatchString(name)
	case strings.HasPrefix(name, "@"):
		return testNGHook.MatchString(name)
	}
	return false
}

// IsProblem reports whether the case is a failure outside any test, though its report counts it as a test.
func (c *Case) IsProblem() bool {
	return c.StandIn && c.Outcome == data.TestFailed
}

// AsProblem gives the case in the form of Report.Problems.
func (c *Case) AsProblem() Case {
	where := cmp.Or(c.File, clean.Name(c.Scope.name()), c.ID.Group())
	name := cmp.Or(c.ID.Name(), string(c.ID))
	return Case{File: where, Outcome: data.TestFailed, Message: clean.Message(name + ": " + c.Message)}
}
