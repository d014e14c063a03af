package tools

func init() {
	register(Tool{
		Name: "Node.js",
		Signs: []Sign{
			clue(Dependency, `Error(?: \[\w+\])?: Cannot find (?:module|package) '[@a-z]`),
			clue(
				Config,
				`Error(?: \[\w+\])?: Cannot find module '[/.A-Z]|\bENOENT: no such file or directory|\bspawn \S+ ENOENT`,
			),
			clue(Config, `\bEACCES: permission denied`),
		},
	})
}
