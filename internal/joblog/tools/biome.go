package tools

func init() {
	register(Tool{
		Name: "Biome or Oxlint",
		Signs: []Sign{
			cause(Lint,
				`^\S+ (?:lint/\w+/\w+|format|organizeImports|assist/\S+) +(?:FIXABLE +)?━━`,
				`^\s+[×x] eslint(?:-plugin-[\w-]+)?\(`,
			),
			summary(Lint,
				`Some errors were emitted while `,
				`^Found \d+ warnings? and [1-9]\d* errors?`,
			),
		},
		Commands: []Command{command(Lint, `\bbiome\b`)},
	})
}
