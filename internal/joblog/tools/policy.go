package tools

// Checks of scripts, prose, commits, secrets and dependencies.
func init() {
	register(Tool{
		Name: "policy check",
		Signs: []Sign{
			cause(Lint,
				`[\^-] SC[123]\d{3}(?: \(\w+\))?: `,
				` \[SC[123]\d{3}\]$`,
				`:\d+ DL[34]0\d\d `,
				`\.md:[1-9]\d*(?::\d+)? (?:error )?MD\d{3}/`,
				`^\s+\d+:\d+ +error  +.* \([a-z-]+\)$`,
				`\.ya?ml:\d+:\d+: .* \[[a-z-]+\]$`,
				`^\S+:\d+: \w+ ==> \w`,
				"^error: `\\w+` should be `",
				`:\d+:\d+ - Unknown word \(`,
				`^✖   (?:subject|type|header|body|scope|footer)\b.* \[[a-z-]+\]$`,
				`No release type found in pull request title`,
				`Dependency review detected `,
				`leaks found: [1-9]`,
				`QUALITY GATE STATUS: FAILED`,
				`dead links? found!`,
			),
			clue(Lint,
				`(?:[Mm]issing|[Nn]o|[Aa]dd an?) (?:[Cc]hangelog|CHANGELOG|changeset|Signed-off-by|licen[sc]e header)`,
				`(?:not|n't) (?:properly |correctly )?formatted`,
				`(?:is|are) (?:out of date|out of sync|not up.to.date)`,
				`uncommitted changes`,
			),
			cause(Lint,
				`^Total: [1-9]\d* \((?:UNKNOWN|LOW|MEDIUM|HIGH|CRITICAL): `,
				`^\s*\[✖\] https?://`,
				`^\d+ vulnerabilities found$`,
				`Errors found in [A-Z_]+$`,
				`^Some packages have been changed but no changesets`,
			),
		},
		Commands: []Command{
			command(
				Lint,
				`(?i)shellcheck|shfmt|typos|lychee|trivy|gitleaks|zizmor|semgrep|change(?:log|set)|licen[sc]e`,
			),
		},
	})
}
