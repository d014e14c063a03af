package tools

func init() {
	failed := pattern(`^\s+\d+\) ((?:doctest|test|property) .+ \([A-Z][\w.]+\))$`)
	register(Tool{
		Name: "Elixir",
		Signs: []Sign{
			summary(Test, `\d+ tests?, [1-9]\d* fail`),
			cause(Build,
				`^\*\* \((?:CompileError|SyntaxError)\)`,
				`^== Compilation error in file`,
				`Compilation failed due to warnings while using`,
			),
			cause(Lint, `mix format failed due to --check-formatted`),
		},
		Commands: []Command{command(Lint, `\bcredo\b|dialyzer`)},
		Cues:     []Cue{{Pattern: failed, After: 5}},
		Tests:    oneLineTests(failed, pattern(`^\s+(?:\d+\) |stacktrace:)`)),
	})
}
