package tools

// ESLint, and Stylelint, which prints alike.
func init() {
	register(Tool{
		Name: "ESLint",
		Signs: []Sign{
			cause(Lint,
				`^\s+\d+:\d+  +error  +\S`,
				`^\s+\d+:\d+ +(?: ✖| ×)  \S`,
				`^\d+:\d+  Error: \S`,
				`ESLint found too many warnings`,
			),
			summary(Lint, `^✖ \d+ problems? \([1-9]`),
			cause(Config, `ESLint couldn't find (?:an? |the )`),
		},
	})
}
