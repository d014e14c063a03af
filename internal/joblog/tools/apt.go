package tools

// apt, apk, dnf, pacman and Homebrew.
func init() {
	register(Tool{
		Name: "system packages",
		Signs: []Sign{
			cause(Dependency,
				`^E: Unable to locate package`,
				`^E: Package '.*' has no installation candidate`,
				`^E: Version '.*' for .* was not found`,
				`^E: (?:Unable to correct problems|Unmet dependencies|The repository .* (?:Release file|not signed))`,
				`^E: Failed to fetch .*\b404 +Not Found`,
				`^ERROR: unable to select packages`,
				`Unable to find a match: `,
			),
			cause(Network,
				`^E: Failed to fetch .*(?:Hash Sum mismatch|Mirror sync in progress)`,
				`^E: Failed to fetch .*(?:Connection failed|Unable to connect|Could not connect| 50[0234] )`,
			),
			cause(Dependency,
				`No available formula with the name`,
				`has been disabled because it`,
				`^error: target not found: `,
			),
			noise(`^E: (?:Unable to fetch some archives|Some index files failed)`),
		},
		Commands: []Command{
			command(Dependency, `\b(?:apt|apt-get|dnf|yum|brew|choco)(?: -\S+)* install\b|\bapk add\b`),
		},
	})
}
