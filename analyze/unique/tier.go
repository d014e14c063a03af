package unique

import "strings"

// Tier is the OS family of a job's runs-on labels, or "" if they name none.
// mapped gives the tiers of a project's own labels, and is asked first.
func Tier(labels []string, mapped map[string]string) string {
	for _, label := range labels {
		if tier := mapped[label]; tier != "" {
			return tier
		}
	}
	for _, label := range labels {
		family, _, _ := strings.Cut(strings.ToLower(label), "-")
		switch family {
		case "ubuntu", "linux":
			return "linux"
		case "windows", "macos":
			return family
		}
	}
	return ""
}
