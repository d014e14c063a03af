package tools

func init() {
	register(Tool{
		Name: "go",
		Signs: []Sign{
			diagnostic(`^(?:vet: |Error: )?\S+\.go:[1-9]\d*:\d+: `),
			cause(Lint,
				`^\S+\.go:[1-9]\d*(?::\d+)?: .* \((?:[a-su-z][a-z0-9_]+|t[a-x][a-z]+|(?:SA?|ST|U|QF)\d{4})\)$`,
				`^Vulnerability #\d+: GO-`,
				`^Your code is affected by \d+ vulnerabilit`,
			),
			cause(Config,
				`can't load config: `,
				`you are using a configuration file for golangci-lint v`,
			),
			cause(Dependency,
				`no matching versions for query`,
				`missing go\.sum entry`,
				`no required module provides package`,
				`: unknown revision `,
				`: invalid version: `,
				`^go: updates to go\.mod needed`,
				`requires go ?>= ?[\d.]+ \(running go`,
				`^go: inconsistent vendoring`,
				`: checksum mismatch$`,
				`cannot find module providing package`,
				`is not in (?:GOROOT|std) \(`,
				`invalid go version '`,
			),
			cause(Build, `import cycle not allowed`),
			cause(Config, `^go: (?:go\.mod file not found|cannot find main module)`),
			noise(
				`^issues found$`,
				`^golangci-lint exit with code`,
			),
		},
		Commands: []Command{command(Lint, `\bgo vet\b|staticcheck|\bgofmt\b|\bgofumpt\b|goimports|govulncheck`)},
	})
}
