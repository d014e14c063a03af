package tools

func init() {
	register(Tool{
		Name: "git",
		Signs: []Sign{
			cause(Config,
				`^fatal: (?:empty ident name|unable to auto-detect email)`,
				`fatal: (?:could not read Username|Authentication failed)`,
				`Permission to \S+ denied to `,
				`Permission denied \(publickey`,
				`Write access to repository not granted`,
				`^fatal: (?:repository '.*' not found|detected dubious ownership|No url found for submodule)`,
				`refusing to allow a GitHub App to create or update`,
				`error: GH0(?:06|13): `,
				`^fatal: couldn't find remote ref`,
				`A branch or tag with the name '.*' could not be found`,
			),
			clue(Config, `^fatal: (?:not a git repository|ambiguous argument|bad (?:revision|object)|pathspec)`),
			cause(Other,
				`^CONFLICT \(\w+`,
				`^ ! \[rejected\] `,
				`^fatal: tag '.*' already exists`,
			),
			// A diff that ends a step is a check that generated or formatted files are up to date.
			clue(Lint,
				`^diff --git a/`,
				`^Changes not staged for commit:`,
			),
			noise(
				`^error: failed to push some refs`,
				`^hint: `,
			),
		},
		Commands: []Command{command(Lint, `git diff.*--(?:exit-code|quiet)|git status.*--porcelain`)},
	})
}
