package owners

import (
	"regexp"
	"strings"
)

// rule is one line of a CODEOWNERS file. With no owners, it leaves its files to nobody.
type rule struct {
	paths  *regexp.Regexp
	owners []string
}

var (
	// field is text up to the next space that no backslash escapes.
	field = regexp.MustCompile(`(?:\\.|\S)+`)
	// handle is a user, or an organisation's team.
	handle = regexp.MustCompile(`^@[A-Za-z0-9][\w-]*(?:/[\w.-]+)?$`)
	email  = regexp.MustCompile(`^[^@\s]+@[^@\s]+\.[^@\s]+$`)
	// patternPart is an escaped character, or any other one.
	patternPart = regexp.MustCompile(`\\.|.`)
)

// parseRule reads a line. It reports false for a blank one, a comment, and one that GitHub would pass over.
func parseRule(line string) (rule, bool) {
	fields := field.FindAllString(line, -1)
	if len(fields) == 0 || strings.HasPrefix(fields[0], "#") || strings.HasPrefix(fields[0], "!") {
		return rule{}, false
	}
	// As in .gitignore, a slash alone matches no file.
	if strings.Trim(fields[0], "/") == "" {
		return rule{}, false
	}
	paths, err := regexp.Compile(expressionOf(fields[0]))
	if err != nil {
		return rule{}, false
	}
	parsed := rule{paths: paths}
	for _, text := range fields[1:] {
		owner, _, startsComment := strings.Cut(text, "#")
		if handle.MatchString(owner) || email.MatchString(owner) {
			parsed.owners = append(parsed.owners, owner)
		} else if owner != "" {
			return rule{}, false
		}
		if startsComment {
			break
		}
	}
	return parsed, true
}

// expressionOf writes a path pattern as a regular expression. Brackets stand for themselves, as on GitHub.
func expressionOf(pattern string) string {
	const anyFolders = `(?:.*/)?`
	var expression strings.Builder
	expression.WriteString("^")
	startsAtRoot := strings.Contains(strings.TrimSuffix(pattern, "/"), "/")
	if !startsAtRoot {
		expression.WriteString(anyFolders)
	}
	segments := strings.Split(strings.Trim(pattern, "/"), "/")
	last := segments[len(segments)-1]
	for _, segment := range segments[:len(segments)-1] {
		if segment == "**" {
			expression.WriteString(anyFolders)
		} else {
			expression.WriteString(segmentExpression(segment) + "/")
		}
	}
	expression.WriteString(segmentExpression(last))
	switch {
	case strings.HasSuffix(pattern, "/"):
		expression.WriteString("/")
	case last == "*": // docs/* has the files of docs, and not those of its folders
		expression.WriteString("$")
	default:
		expression.WriteString("(?:/|$)")
	}
	return expression.String()
}

func segmentExpression(segment string) string {
	return patternPart.ReplaceAllStringFunc(segment, func(part string) string {
		switch part {
		case "*":
			return "[^/]*"
		case "?":
			return "[^/]"
		}
		return regexp.QuoteMeta(strings.TrimPrefix(part, `\`))
	})
}
