package tools

func init() {
	register(Tool{
		Name: "CMake",
		Signs: []Sign{
			cause(Dependency,
				`^\s+Could NOT find \w`,
				`Could not find a package configuration file provided by`,
				`error: building \S+ failed with: BUILD_FAILED`,
				`^\s+(?:A required package was|The following required packages were) not found`,
				`CMake [\d.]+ or higher is required`,
			),
			cause(Config, `^CMake Error: (?:The source directory|Could not create named generator|No such preset)`),
			generic(`^CMake Error\b`),
			summary(Build, `Configuring incomplete, errors occurred`),
		},
		Commands: []Command{command(Build, `\bcmake\b`)},
	})
}
