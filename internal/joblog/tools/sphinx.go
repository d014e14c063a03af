package tools

// Sphinx, MkDocs, Docusaurus, Jekyll, Hugo and VitePress.
func init() {
	register(Tool{
		Name: "documentation",
		Signs: []Sign{
			cause(Build,
				`^Warning, treated as error:`,
				`^(?:Sphinx|Extension|Configuration|Theme) error`,
				`\.(?:rst|md):\d+: (?:ERROR|CRITICAL): `,
			),
			summary(Build,
				`^build finished with problems`,
				`Aborted with \d+ warnings in strict mode`,
			),
			diagnostic(`\.(?:rst|md|py)(?::docstring of \S+)?:\d+: WARNING: `),
			cause(Build,
				`Docusaurus found broken links`,
				`Liquid (?:Exception|syntax error)`,
				`^Error: error building site`,
				`\d+ dead link\(s\) found`,
			),
		},
	})
}
