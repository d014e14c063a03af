package comment

import (
	"regexp"
	"strings"

	"almanac/internal/collect"
	"almanac/render/md"
)

// mostOwners is how many GitHub assigns to one issue.
const mostOwners = 10

// handle has two groups: a user or an organisation, and that organisation's team, if there is one.
var handle = regexp.MustCompile(`^@([A-Za-z0-9][\w-]*)(/[\w.-]+)?$`)

func splitOwners(owners string) []string {
	return collect.First(strings.Fields(strings.ReplaceAll(owners, ",", " ")), mostOwners)
}

// mentionOwners lets each user and team hear. It is only for what the configuration or CODEOWNERS says.
func mentionOwners(owners string) string {
	names := splitOwners(owners)
	for i, name := range names {
		if !handle.MatchString(name) {
			names[i] = md.Code(name)
		}
	}
	return strings.Join(names, " ")
}

// Assignees lists the logins of the users among some owners. A team cannot be assigned.
func Assignees(owners ...string) []string {
	var logins []string
	for _, list := range owners {
		for _, name := range splitOwners(list) {
			if match := handle.FindStringSubmatch(name); match != nil && match[2] == "" {
				logins = append(logins, match[1])
			}
		}
	}
	return collect.First(collect.Distinct(logins), mostOwners)
}
