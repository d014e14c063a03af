package tools

func init() {
	register(Tool{
		Name: "pre-commit",
		Signs: []Sign{
			cause(Lint, `^\S.*\.\.\.Failed$`),
			summary(Lint,
				`^- hook id: `,
				`^pre-commit hook\(s\) made changes`,
				`^- files were modified by this hook`,
			),
		},
		Commands: []Command{command(Lint, `pre-commit|\bprek\b`)},
	})
}
