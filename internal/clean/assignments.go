package clean

import (
	"regexp"
	"slices"
	"strings"
)

// This file has the secrets that are known by the name that they are given to, as in DB_PASSWORD=... .
// The same names are everyday words in error messages, so the less a name says, the more its value must show.

// sensitivity is how surely a name says that its value is a secret.
type sensitivity int

const (
	maybeKey    sensitivity = iota // only a long random value is masked: key, SECRET_NAME
	maybeToken                     // a random value is masked: token, signature
	credentials                    // all but a plain word in a sentence is masked: password, API_KEY
)

// keywords has the words that make a name sensitive if it ends in them.
var keywords = []struct {
	word string
	// alone is for the word by itself or after any other. qualified is for it after one of the qualifiers.
	alone, qualified sensitivity
}{
	{word: "password", alone: credentials, qualified: credentials},
	{word: "passwd", alone: credentials, qualified: credentials},
	{word: "passphrase", alone: credentials, qualified: credentials},
	{word: "pwd", alone: credentials, qualified: credentials},
	{word: "secret", alone: credentials, qualified: credentials},
	{word: "pass", alone: maybeToken, qualified: credentials},
	{word: "token", alone: maybeToken, qualified: credentials},
	{word: "key", alone: maybeKey, qualified: credentials},
	{word: "auth", alone: maybeToken, qualified: maybeToken},
	{word: "credential", alone: maybeToken, qualified: maybeToken},
	{word: "credentials", alone: maybeToken, qualified: maybeToken},
	{word: "cookie", alone: maybeToken, qualified: maybeToken},
	{word: "session", alone: maybeKey, qualified: maybeKey},
	{word: "sessionid", alone: maybeToken, qualified: maybeToken},
	{word: "signature", alone: maybeToken, qualified: maybeToken},
	{word: "sig", alone: maybeToken, qualified: maybeToken},
}

// qualifiers are the words before a keyword that say it is a credential.
var qualifiers = []string{
	"access", "account", "admin", "api", "app", "auth", "bearer", "bot", "client", "db", "deploy", "encryption",
	"gh", "github", "license", "mail", "master", "mysql", "npm", "postgres", "private", "redis", "refresh", "root",
	"secret", "session", "signing", "smtp", "ssh", "user",
}

// publicKeys are the words before "key" that say it is no credential, however random it looks.
var publicKeys = []string{"cache", "foreign", "idempotency", "partition", "primary", "public", "restore", "sort"}

// nonSecrets are the values that say something about a secret, and are none.
var nonSecrets = []string{
	"empty", "expired", "false", "incorrect", "invalid", "missing", "none", "null", "optional", "redacted",
	"required", "string", "true", "undefined", "unset",
}

const (
	shortestPassword = 4
	shortestToken    = 8
	shortestKey      = 16
	longestName      = 64 // on either side of its keyword
)

func assignmentShapes() []shape {
	var shapes []shape
	for _, k := range keywords {
		find := func(text string, hint span) span {
			if !endsWord(text, hint.end) {
				return span{}
			}
			name := nameAround(text, hint)
			a, found := assignmentTo(text, name)
			if !found {
				return span{}
			}
			if k.word == "key" && isPublicKey(text[:hint.start]) {
				return span{}
			}
			level := sensitivityOf(text[name.start:hint.start], text[hint.end:name.end], k.alone, k.qualified)
			return a.secret(text, level)
		}
		shapes = append(shapes, shape{hint: k.word, find: find})
	}
	return shapes
}

// endsWord reports whether a word ends at a place, in snake case, camel case or capitals.
func endsWord(text string, place int) bool {
	if place == len(text) || !letters[text[place]] {
		return true
	}
	return capitals[text[place]] && smallLetters[text[place-1]]
}

// nameAround is the whole name of which a keyword is part.
func nameAround(text string, keyword span) span {
	lead := nameChars.suffix(text[max(keyword.start-longestName, 0):keyword.start])
	tail := nameChars.prefix(text[keyword.end:min(keyword.end+longestName, len(text))])
	return span{start: keyword.start - len(lead), end: keyword.end + len(tail)}
}

// isPublicKey reports whether the text before "key" ends in one of publicKeys.
func isPublicKey(lead string) bool {
	lead = strings.TrimRight(lead, "_- ")
	return slices.ContainsFunc(publicKeys, func(word string) bool { return hasSuffixFold(lead, word) })
}

// sensitivityOf judges a name by what it has before and after its keyword.
func sensitivityOf(lead, tail string, alone, qualified sensitivity) sensitivity {
	lead = strings.TrimRight(lead, "_-")
	leadEndsIn := func(word string) bool { return hasSuffixFold(lead, word) }
	level := alone
	if slices.ContainsFunc(qualifiers, leadEndsIn) {
		level = qualified
	}
	// More words may name a fact about the secret, as in PASSWORD_FILE, or the secret, as in SECRET_KEY_BASE.
	if strings.Trim(tail, "_-"+digitChars) != "" {
		return max(level-1, maybeKey)
	}
	return level
}

// assignment is a name that is given a value, in the syntax of some language or file.
type assignment struct {
	name       string
	operator   string // as written, with the spaces around it
	closer     string // what ends the value: its quote, or the start of a closing tag; empty if it is bare
	valueStart int
}

const quotePattern = `\\*["'` + "`]"

var (
	// A name may end in a quote and a bracket, as in env["NAME"]. The value may be in a list, or a bytes literal.
	valueOpening   = `(?:\[\]string\{|\[)?(?:[bru]?(` + quotePattern + `))?`
	afterName      = regexp.MustCompile(`^(?:\\*["']\]?)?( *(?:[=!]==?|=>|:=|=|:) *)` + valueOpening)
	afterTupleName = regexp.MustCompile(`^\\*["'](, *)[bru]?(` + quotePattern + `)`)
	afterFlag      = regexp.MustCompile(`^( +)(` + quotePattern + `)?`)
	afterSetting   = regexp.MustCompile(`^" (value=)(")`)
)

// assignmentTo reads what stands between a name and its value.
func assignmentTo(text string, name span) (assignment, bool) {
	const longestOperator = 32
	a := assignment{name: text[name.start:name.end]}
	rest := text[name.end:min(name.end+longestOperator, len(text))]
	if strings.HasPrefix(rest, ">") && strings.HasSuffix(text[:name.start], "<") {
		a.closer = "</"
		a.valueStart = name.end + len(">")
		return a, strings.Contains(after(text, a.valueStart), "</"+a.name)
	}
	for _, syntax := range syntaxesFor(a.name, rest) {
		match := syntax.FindStringSubmatch(rest)
		if match != nil {
			a.operator = match[1]
			a.closer = match[2]
			a.valueStart = name.end + len(match[0])
			return a, true
		}
	}
	return a, false
}

var (
	quotedNameSyntaxes = []*regexp.Regexp{afterName, afterTupleName, afterSetting}
	bareNameSyntaxes   = []*regexp.Regexp{afterName}
	flagSyntaxes       = []*regexp.Regexp{afterName, afterFlag}
)

// syntaxesFor tells from the next byte which syntaxes are worth trying. Most keywords are in prose, and need none.
func syntaxesFor(name, rest string) []*regexp.Regexp {
	next := strings.TrimLeft(rest, " ")
	switch {
	case next == "" || strings.HasPrefix(next, "::"):
		return nil
	case strings.EqualFold(name, "pass") && strings.HasPrefix(rest, ":"): // a test's verdict
		return nil
	case strings.HasPrefix(name, "-"):
		return flagSyntaxes
	case strings.IndexByte(`"'\`, rest[0]) >= 0:
		return quotedNameSyntaxes
	case strings.IndexByte("=:!", next[0]) >= 0:
		return bareNameSyntaxes
	}
	return nil
}

// secret is the place of the value, if it is one for a name of that sensitivity.
func (a assignment) secret(text string, level sensitivity) span {
	if level == credentials {
		return a.password(text)
	}
	value := encodedChars.prefix(after(text, a.valueStart))
	if level == maybeToken && isToken(value) || level == maybeKey && isKey(value) {
		return encodedChars.run(text, a.valueStart)
	}
	return span{}
}

// password is the place of the value, unless that is a placeholder, a path, source code or part of a sentence.
func (a assignment) password(text string) span {
	rest := after(text, a.valueStart)
	value := a.valueIn(rest)
	if len(value) < shortestPassword || isPlaceholder(value) || isPath(value) {
		return span{}
	}
	if a.closer == "" && !a.isBarePassword(value, rest[len(value):]) {
		return span{}
	}
	return span{start: a.valueStart, end: a.valueStart + len(a.valueIn(text[a.valueStart:]))}
}

// valueIn is the value with which a text starts.
func (a assignment) valueIn(text string) string {
	if a.closer != "" {
		return quotedValue(text, a.closer)
	}
	end := 0
	for end < len(text) && unquotedChars[text[end]] && !startsField(after(text, end)) {
		end++
	}
	return strings.TrimRight(text[:end], ",;&.:)]}>")
}

// startsField reports whether the next field of a query, a connection string or an XML document starts here.
func startsField(text string) bool {
	if strings.IndexByte("&;,", text[0]) < 0 {
		return strings.HasPrefix(text, "</")
	}
	name := nameChars.prefix(text[1:])
	return name != "" && strings.HasPrefix(text[1+len(name):], "=")
}

// quotedValue is the text up to the closer that no backslash escapes, or else to the end of the line.
func quotedValue(text, closer string) string {
	for end := 0; end < len(text); end++ {
		if text[end] == '\n' || strings.HasPrefix(text[end:], closer) {
			return text[:end]
		}
		if text[end] == '\\' {
			end++
		}
	}
	return text
}

var sourceCode = regexp.MustCompile(`^[A-Za-z_][\w.]*(?:[(\[]|$)`)

// isBarePassword judges a value that has no quotes. rest is the text after it.
func (a assignment) isBarePassword(value, rest string) bool {
	if strings.HasPrefix(value, "-") && strings.HasPrefix(a.name, "-") { // the next option
		return false
	}
	if isToken(value) {
		return true
	}
	if sourceCode.MatchString(value) && (strings.ContainsAny(value, ".([") || hasSuffixFold(value, a.name)) {
		return false
	}
	if a.operator == "=" || !isWord(value) {
		return true
	}
	// A plain word is the password only where no sentence could have put it: last on a line that
	// gives an option or sets a variable of the environment.
	endsLine := rest == "" || rest[0] == '\n' || strings.HasPrefix(rest, " -")
	return endsLine && (strings.HasPrefix(a.name, "-") || a.name == strings.ToUpper(a.name))
}

var wordChars = alphabetOf(letterChars + "_")

func isWord(value string) bool {
	return wordChars.spells(value)
}

func isToken(value string) bool {
	return len(value) >= shortestToken && LooksRandom(value) && !isPath(value)
}

// isKey asks for more than isToken, as keys of maps and tables have numbers in them too: order-20260101-17.
func isKey(value string) bool {
	for piece := range strings.FieldsFuncSeq(value, func(r rune) bool { return strings.ContainsRune("-_.", r) }) {
		if len(piece) >= shortestKey && !digits.spells(piece) && isToken(piece) {
			return true
		}
	}
	return false
}

var pathStart = regexp.MustCompile(`^(?:[.~]*/[a-z_.]+|/Users)/`)

func isPath(value string) bool {
	return pathStart.MatchString(value)
}

var placeholder = regexp.MustCompile(`^(?:\*+$|\$\{|\$\(|\$[A-Z_]+$|%\(?\w+[%)]|\{\{|<\w+(?:>?$| )|\{\w*\}?$)`)

// isPlaceholder reports whether a value only stands for a secret: ***, $PASSWORD, <redacted>, null.
func isPlaceholder(value string) bool {
	return placeholder.MatchString(value) || slices.Contains(nonSecrets, strings.ToLower(value))
}
