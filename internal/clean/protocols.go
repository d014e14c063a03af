package clean

import (
	"regexp"
	"slices"
	"strings"
)

// This file has the secrets that are known by their place in an address, a header or a command line.

// secretPaths start the addresses that anyone who knows them can post to.
var secretPaths = []string{
	"hooks.slack.com/services/",
	"hooks.slack.com/workflows/",
	"hooks.slack.com/triggers/",
	"discord.com/api/webhooks/",
	"discordapp.com/api/webhooks/",
	"webhook.office.com/",
	"api.telegram.org/bot",
}

// passwordFlags are options that take a password in some programs, and mean something else in others.
var passwordFlags = []passwordFlag{
	{flag: " -u", programs: []string{"curl "}, afterUser: true},
	{flag: " --user", programs: []string{"curl "}, afterUser: true},
	{flag: " --proxy-user", programs: []string{"curl "}, afterUser: true},
	{flag: " -p", programs: []string{"mysql ", "mysqldump ", "mysqladmin ", "mariadb "}, attached: true},
	{flag: " -p ", programs: []string{"docker login", "podman login", "registry login", "az login", "sshpass"}},
	{flag: " -a ", programs: []string{"redis-cli"}},
}

func protocolShapes() []shape {
	shapes := []shape{
		{hint: "://", find: findUserInfo, certain: true},
		{hint: "bearer ", find: findAfterScheme},
		{hint: "basic ", find: findAfterScheme},
		{hint: "authorization", find: findAuthorization},
		{hint: "cookie", find: findCookies},
	}
	for _, path := range secretPaths {
		shapes = append(shapes, shape{hint: path, find: findSecretPath, certain: true})
	}
	for _, f := range passwordFlags {
		shapes = append(shapes, shape{hint: f.flag, find: f.find})
	}
	return shapes
}

var pathChars = alphabetOf(letterChars + digitChars + "_-/:@%")

func findSecretPath(text string, hint span) span {
	return pathChars.run(text, hint.end)
}

// findUserInfo finds the password in an address, or a token that stands in place of the user.
func findUserInfo(text string, hint span) span {
	const shortestUserToken = 16
	authority := authorityOf(after(text, hint.end))
	atSign := strings.LastIndexByte(authority, '@')
	if atSign < 0 {
		return span{}
	}
	whole := span{start: hint.end, end: hint.end + atSign}
	user, password, _ := strings.Cut(authority[:atSign], ":")
	if len(user) >= shortestUserToken && LooksRandom(user) {
		return whole
	}
	if password == "" || isPlaceholder(password) {
		return span{}
	}
	return span{start: whole.end - len(password), end: whole.end}
}

// authorityOf is the part of an address before its path. A password may hold a slash that nobody escaped,
// so a colon that starts no port number makes it reach to the next at sign.
func authorityOf(address string) string {
	authority := authorityChars.prefix(address)
	host, port, hasColon := strings.Cut(authority, ":")
	if !hasColon || strings.Contains(authority, "@") || !nameChars.spells(host) || digits.spells(port) {
		return authority
	}
	if whole := unquotedChars.prefix(address); strings.Contains(whole, "@") {
		return whole[:strings.IndexByte(whole, '@')+1]
	}
	return authority
}

// findAfterScheme finds the credential after "Bearer" or "Basic", which are everyday words too.
func findAfterScheme(text string, hint span) span {
	if !isToken(encodedChars.prefix(after(text, hint.end))) {
		return span{}
	}
	return encodedChars.run(text, hint.end)
}

var authorizationScheme = regexp.MustCompile(`^(?i:basic|bearer|token|bot|negotiate|ntlm|api-?key) +`)

// findAuthorization finds the credential in an Authorization header, and leaves its scheme.
func findAuthorization(text string, hint span) span {
	a, found := assignmentTo(text, nameAround(text, hint))
	if !found {
		return span{}
	}
	scheme := authorizationScheme.FindString(after(text, a.valueStart))
	start := a.valueStart + len(scheme)
	credential := encodedChars.prefix(after(text, start))
	if isToken(credential) || scheme != "" && len(credential) >= shortestPassword && !isWord(credential) {
		return encodedChars.run(text, start)
	}
	return span{}
}

var cookieList = regexp.MustCompile(`^[\w.-]+=([^\s;"'\\\]]+(?:; ?[\w.-]+=[^\s;"'\\\]]*)*)`)

// findCookies finds all of a Cookie or Set-Cookie header but the first cookie's name.
func findCookies(text string, hint span) span {
	a, found := assignmentTo(text, nameAround(text, hint))
	if !found {
		return span{}
	}
	match := cookieList.FindStringSubmatchIndex(text[a.valueStart:])
	if match == nil {
		return span{}
	}
	return span{start: a.valueStart + match[2], end: a.valueStart + match[3]}
}

type passwordFlag struct {
	flag      string
	programs  []string
	attached  bool // the password follows with no space
	afterUser bool // the option takes USER:PASSWORD
}

func (f passwordFlag) find(text string, hint span) span {
	if text[hint.start:hint.end] != f.flag || !f.isInCommand(before(text, hint.start+1)) {
		return span{}
	}
	rest := after(text, hint.end)
	if f.attached && strings.HasPrefix(rest, " ") {
		return span{}
	}
	argument := strings.TrimLeft(rest, ` ="'`)
	start := hint.end + len(rest) - len(argument)
	if f.afterUser {
		user, _, found := strings.Cut(unquotedChars.prefix(argument), ":")
		if !found {
			return span{}
		}
		start += len(user) + len(":")
	}
	if isPlaceholder(unquotedChars.prefix(after(text, start))) {
		return span{}
	}
	return unquotedChars.run(text, start)
}

// isInCommand reports whether one of the flag's programs is named in the last command of the text.
func (f passwordFlag) isInCommand(text string) bool {
	command := strings.ReplaceAll(text, "\\\n", "")
	command = command[strings.LastIndexAny(command, "\n|")+1:]
	return slices.ContainsFunc(f.programs, func(program string) bool { return strings.Contains(command, program) })
}
