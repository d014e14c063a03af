package tools

// Composer, PHPStan, Psalm and the checkers of style.
func init() {
	register(Tool{
		Name: "PHP",
		Signs: []Sign{
			cause(Dependency,
				`Your requirements could not be resolved`,
				`Your lock file does not contain a compatible set`,
				`^\s+- Root composer\.json requires `,
				`The lock file is not up to date with the latest changes`,
			),
			cause(Build, `^(?:PHP )?Parse error: `),
			generic(`^(?:PHP )?Fatal error: `),
			summary(Lint,
				`^\s*\[ERROR\] Found \d+ errors?`,
				`^Found \d+ of \d+ files that can be fixed`,
				`^\d+ errors? found$`,
			),
			cause(Lint,
				`^\s*\d+ \| ERROR +\| `,
				`^ERROR: [A-Z]\w+ - \S+\.php:\d`,
			),
			noise(`^Script .* returned with error code \d`),
		},
		Commands: []Command{command(Lint, `phpstan|psalm|phpcs|php-cs-fixer|\bpint\b|\brector\b`)},
	})
}
