package joblog

import (
	"regexp"
	"strings"
	"sync"
)

// variation is a part of a line that differs between failures of one cause.
type variation struct {
	pattern     *regexp.Regexp
	replacement string
}

func varies(expression, replacement string) variation {
	return variation{pattern: regexp.MustCompile(expression), replacement: replacement}
}

// variations apply to every headline, in this order.
var variations = sync.OnceValue(func() []variation {
	return []variation{
		varies(`\\+`, "/"),
		// Where the checkout lies differs by system.
		varies(`(?:/home/runner/work|/Users/runner/work|/__w|\b[A-Z]:/a)/[^/ ]+/[^/ ]+/`, ""),
		varies(`(?:/tmp|/var/folders|/private/var|\b[A-Z]:/Users/[^/ ]+/AppData/Local/Temp)/[^\s'":]+`, "PATH"),
		varies(`\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b|\b0x[0-9a-fA-F]+\b|\b[0-9a-f]{7,}\b`, "N"),
		varies(`\b\d{4}-\d\d-\d\d[T ][\d:._]+Z?`, "N"),
		// A number inside a word, as in TS2345 or test_42, tells causes apart.
		varies(`\b\d+(?:[.:,]\d+)*(?: ?(?:[mµn]?s|[kKMG]i?B)|m\d+s)?\b`, "N"),
	}
})

// accidents apply first to the infrastructure's failures, where it is chance which file or package was hit.
var accidents = sync.OnceValue(func() []variation {
	return []variation{
		varies(`^\S+:\d+:\d+: (?:\S+@\S+: )?`, ""),
		varies(`\w+://(?:[^/\s@]*@)?([\w.-]+)[^\s"']*`, "$1"),
		varies(`[^\s"'(]*[/\\][^\s"':)]{2,}`, "PATH"),
		varies(`\b[\w.-]+:[\w.-]+:(?:jar|pom):\S+`, "PATH"),
		varies(`runner:? .* (lost communication|has exceeded)`, "runner $1"),
	}
})

// causeless matches headlines that failures of any cause can have.
var causeless = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)^(?:[\w.]*(?:error|exception)\b:? *)?(?:` + strings.Join([]string{
		``,
		`expect\(\w*(?:\.fn\(\))?\)(?:\.\w+)+\([\w. ]*\)(?: //.*| failed)?`,
		`assert(?:ion)?(?: failed:?| false| N [=!]= N)?`,
		"assertion `left [=!]= right` failed",
		`expected(?::? <?(?:true|false|N)>? (?:to (?:be|equal)|but was:?) <?(?:true|false|N)>?)?`,
		`(?:build |tests? )?(?:fail|failed|failure)`,
		`process completed with exit code N`,
		`(?:command failed with )?exit (?:code|status):? N`,
		`the process .* failed with exit code N`,
		`the operation was canceled`,
	}, "|") + `)[.!]?$`)
})

// Key reduces a headline, or the first line of a test's message, to what failures of this kind with the same cause have
// in common: line numbers, durations, addresses and temporary paths go. It is empty if the line names no cause, as
// "expect(received).toBe(expected)" and "Process completed with exit code 1." do not.
//
// Prefer the Key of an Explanation, which also knows the failed test and the user's rule.
func Key(kind Kind, headline string) string {
	key := headline
	if kind.Infrastructure() || kind == Timeout {
		key = without(key, accidents())
	}
	key = strings.Join(strings.Fields(without(key, variations())), " ")
	if causeless().MatchString(key) {
		return ""
	}
	return key
}

func without(text string, all []variation) string {
	for _, v := range all {
		text = v.pattern.ReplaceAllString(text, v.replacement)
	}
	return text
}
