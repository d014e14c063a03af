package tools

import "almanac/internal/joblog/literal"

// Pattern is a regular expression that costs nothing until it is used, and little on a line that it does not match.
type Pattern = literal.Pattern

func pattern(expression string) *Pattern { return literal.NewPattern(expression) }
