package tools

func init() {
	register(Tool{
		Name: "Prettier",
		Signs: []Sign{
			cause(Lint, `^\[warn\] (?:Code style issues found|[^\s]+\.\w+$)`),
			clue(Lint, `(?:[Rr]un|uses) .*prettier`),
		},
		Commands: []Command{command(Lint, `prettier`)},
	})
}
