package tools

func init() {
	register(Tool{
		Name: "mypy or Pyright",
		Signs: []Sign{
			cause(Build,
				`^\S+\.pyi?:\d+(?::\d+)?: error: `,
				`^\s*\S+\.pyi?:\d+:\d+ - error: `,
			),
			summary(Build, `^Found \d+ errors? in \d+ files? \(`),
		},
		Commands: []Command{command(Build, `\b(?:mypy|pyright)\b`)},
	})
}
