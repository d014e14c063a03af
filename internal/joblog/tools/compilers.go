package tools

// GCC, Clang, javac, Kotlin and the linkers. Their messages about a place in a file are in general.go.
func init() {
	register(Tool{
		Name: "compiler",
		Signs: []Sign{
			cause(Build,
				`undefined reference to `,
				`^Undefined symbols for architecture`,
				`error: undefined symbol: `,
				`multiple definition of `,
				`^e: file://\S+\.kts?:`,
				`^e: \S+\.kts?: \(\d`,
				`error: (?:invalid (?:source|target) release|release version \d+ not supported)`,
			),
			cause(Dependency,
				`\bld: (?:cannot find -l|library not found for|library '\S+' not found)`,
				"error: linker `\\S+` not found",
				`was not found in the pkg-config search path`,
				`^No package '\S+' found`,
				"version `GLIBC\\S+' not found",
				`error while loading shared libraries`,
				`UnsupportedClassVersionError`,
			),
			cause(Lint,
				`error: code should be clang-formatted`,
				`: error: .*,-warnings-as-errors\]$`,
			),
			summary(Lint, `^\d+ warnings? treated as errors?$`),
			summary(Build,
				`ld returned \d+ exit status`,
				`linker command failed with exit code`,
				`^\d+ errors? generated\.`,
			),
			noise(
				`^compilation terminated\.`,
				`all warnings being treated as errors`,
			),
			noise(
				`^ninja: build stopped`,
			),
		},
		Commands: []Command{command(Lint, `clang-(?:format|tidy)|cppcheck`)},
	})
}
