package tools

func init() {
	register(Tool{
		Name: "npm",
		Signs: []Sign{
			cause(Dependency,
				`^npm (?:ERR!|error) ERESOLVE `,
				`^npm (?:ERR!|error) notarget No matching version`,
				`^npm (?:ERR!|error) 404 .*is not in (?:this|the npm) registry`,
				`^npm (?:ERR!|error) .*can only install packages (?:when|with)`,
				`^npm (?:ERR!|error) (?:engine|notsup) Unsupported`,
				`^npm (?:ERR!|error) (?:404 Not Found - GET|.*integrity checksum failed|Unsupported URL Type)`,
			),
			summary(Dependency,
				`^npm (?:ERR!|error) code (?:ERESOLVE|ETARGET|EINTEGRITY|EBADENGINE|EBADPLATFORM)`,
				`gyp ERR! (?:build|configure) error`,
			),
			cause(Config,
				`^npm (?:ERR!|error) (?:[Mm]issing script|need auth|enoent .*(?:ENOENT|Could not read package\.json))`,
				`^npm (?:ERR!|error) 40[134] .* - PUT `,
				`^npm (?:ERR!|error) (?:401 Unauthorized|Unable to authenticate|This operation requires a one-time)`,
				`^npm (?:ERR!|error) could not determine executable to run`,
				`\b(?:EINVALIDNPMTOKEN|ENONPMTOKEN|ENOGHTOKEN) `,
			),
			cause(Other, `[Yy]ou cannot publish over the previously published version`),
			summary(Lint, `^# npm audit report$`),
			noise(
				`^npm (?:ERR!|error)$`,
				`^npm (?:ERR!|error) (?:code|errno|path|command|workspace|location)`,
				`^npm (?:ERR!|error) (?:A complete log|Lifecycle script|Exit status|Failed at)`,
				`^npm (?:ERR!|error) (?:This is probably not|Test failed|.*_logs|.*in workspace: |.*at location: )`,
			),
			cause(Lint,
				`^Severity: (?:low|moderate|high|critical)$`,
			),
		},
		Commands: []Command{command(Dependency, `\b(?:npm|pnpm|yarn|bun) (?:ci|install)\b`)},
		Invocations: []*Pattern{
			pattern(`^npm (?:ERR!|error) (?:command sh -c|Lifecycle script|Failed at the \S+) (.+)`),
		},
	})
}
