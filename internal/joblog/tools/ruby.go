package tools

// Bundler and RuboCop.
func init() {
	register(Tool{
		Name: "Ruby",
		Signs: []Sign{
			cause(Dependency,
				`Bundler could not find compatible versions`,
				`Could not find (?:compatible versions|gem ')`,
				`requires [Rr]uby version`,
				`An error occurred while installing \S+ `,
				`Your bundle only supports platforms`,
				`Your Ruby version is .* but`,
				`(?:because|but) .*frozen mode is set`,
				`Could not find .* in (?:any of the sources|locally installed gems)`,
			),
			clue(Dependency, `cannot load such file -- `),
			cause(Lint, `^\S+:\d+:\d+: [CWEF]: (?:\[Correctable\] )?[A-Z]\w+/\w`),
			summary(Lint, `\d+ files? inspected, \d+ offenses? detected`),
		},
		Commands: []Command{command(Lint, `rubocop|standardrb|brakeman`)},
	})
}
