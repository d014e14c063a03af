package tools

func init() {
	register(Tool{
		Name: "Node.js",
		Signs: []Sign{
			clue(Dependency, `Error(?: \[\w+\])?: Cannot find (?:module|package) '[@a-z]`),
			clue(Config,
				`Error(?: \[\w+\])?: Cannot find module '[/.A-Z]`,
				`\bENOENT: no such file or directory`,
				`\bspawn \S+ ENOENT`,
				`\bEACCES: permission denied`,
			),
			clue(Dependency,
				`ERR_OSSL_EVP_UNSUPPORTED`,
				`requires (?:a minimum )?Node\.js version`,
				`Node\.js version .* is required`,
				`browserType\.launch: Executable doesn't exist`,
			),
		},
	})
}
