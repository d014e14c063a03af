package tools

func init() {
	register(Tool{
		Name: "Maven",
		Signs: []Sign{
			diagnostic(`^(?:\[ERROR\]|Error: ) ?\S+\.(?:java|kt|scala|groovy):\s?[\[(]\d+`),
			summary(
				Build,
				`Failed to execute goal \S*(?:compiler|javadoc|kotlin-maven|scala-maven|shade|bundle)-plugin`,
			),
			summary(
				Lint,
				`Failed to execute goal \S*(?:checkstyle|spotless|spotbugs|findbugs|pmd|license|-rat|fmt|format|`+
					`japicmp|revapi|sortpom|impsort|forbiddenapis|animal-sniffer|dependency-check|ktlint|modernizer)`,
			),
			summary(Lint, `Failed to execute goal \S*(?:jacoco\S*:check|dependency-plugin\S*:analyze|enforcer)`),
			cause(Lint, `^\[(?:ERROR|WARN|WARNING)\] +\S+\.java:[\[\d].*(?: \[[A-Z]\w+\]$| \(\w+\) [A-Z]\w+: )`),
			cause(Lint, `^\[ERROR\] (?:High|Medium|Low): .* [A-Z_]{5,}$|PMD Failure: `),
			cause(Lint, `Rule violated for (?:bundle|package|class) |The following files had format violations`),
			cause(
				Dependency,
				`Could not find artifact |Could not resolve dependencies for project|Non-resolvable \w+ POM`,
			),
			cause(Dependency, `or one of its dependencies could not be resolved|Failed to collect dependencies at `),
			cause(Config, `there is no POM in this directory|Unknown lifecycle phase|No plugin found for prefix`),
			cause(
				Config,
				`Failed to deploy artifacts.*\b40[13]\b|Non-parseable POM|gpg: (?:signing failed|no default)`,
			),
			cause(Config, `Could not find the selected project in the reactor|Not authorized\. Please check the `),
			cause(Config, `Failed to execute goal \S*sonar.*(?:[Nn]ot authorized|Project not found)`),
			Sign{Role: Clue, Kind: Build, Pattern: pattern(`^\[ERROR\] Failed to execute goal `)},
			noise(
				`^\[ERROR\]\s*(?:$|-> \[Help|\[Help \d|To see the full stack|Re-run Maven|For more information about)`,
			),
			noise(`^\[ERROR\]\s*(?:After correcting the problems|mvn <|Please refer to |COMPILATION ERROR)`),
			noise(`^\[INFO\] (?:-{20}|BUILD FAILURE|Total time|Finished at|Reactor Summary)`),
		},
	})
}
