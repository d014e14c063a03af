package tools

func init() {
	register(Tool{
		Name: "Ruff or Flake8",
		Signs: []Sign{
			cause(Lint, `^\S+\.(?:py:|pyi:|ipynb:cell )[\d:]+ [A-Z]{1,5}\d{3,4}:? `),
		},
		Commands: []Command{command(Lint, `\b(?:ruff|flake8|pycodestyle|pydocstyle|bandit)\b`)},
	})
}
