package site

import "strings"

// memberFolder holds the sites of an organisation's repositories, a folder each.
const memberFolder = "repos/"

// MemberPath is the folder of a repository's site within its organisation's, with its slash. repo is OWNER/NAME.
func MemberPath(repo string) string {
	_, name, _ := strings.Cut(repo, "/")
	return memberFolder + name + "/"
}
