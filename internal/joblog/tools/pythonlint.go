package tools

// Ruff, Flake8, Pylint, Black, isort, Bandit and pip-audit.
func init() {
	register(Tool{
		Name: "Python linter",
		Signs: []Sign{
			cause(Lint,
				`^\S+\.(?:py:|pyi:|ipynb:cell )[1-9][\d:]+ [A-Z]{1,5}\d{3,4}:? `,
				`^[A-Z]{1,5}\d{3,4} \[\*\] \S`,
				`^>> Issue: \[B\d+`,
				`^[Ww]ould reformat:? \S`,
				`Imports are incorrectly sorted`,
			),
			summary(Lint,
				`\d+ files? would be reformatted`,
				`^Your code has been rated at `,
				"fixable with the `--fix` option",
				`^Found \d+ errors?(?:\.| \(\d+ fixed, \d+ remaining\)\.)$`,
				`^Found \d+ known vulnerabilit`,
			),
		},
		Commands: []Command{command(Lint, `\b(?:ruff|flake8|pycodestyle|pydocstyle|bandit|black|isort)\b`)},
	})
}
