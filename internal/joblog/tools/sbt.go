package tools

func init() {
	failed := pattern(`^\[info\] +- (.+?) \*\*\* FAILED \*\*\*`)
	register(Tool{
		Name: "sbt",
		Signs: []Sign{
			summary(Test,
				`^\[error\] Failed tests:`,
				`sbt\.TestsFailedException`,
			),
			diagnostic(`^\[error\] (?:-- .*Error: )?\S+\.(?:scala|java):\d+`),
			summary(Build, `^\[error\] .*Compilation failed$`),
			cause(Dependency, `sbt\.librarymanagement\.ResolveException`),
			cause(Lint,
				`scalafmt: \d+ files must be formatted`,
				`isn't formatted properly!`,
			),
			noise(`^\[error\] Total time: `),
		},
		Cues:  []Cue{{Pattern: failed, After: 5}},
		Tests: oneLineTests(failed, pattern(`^\[info\] +- |^\[info\] \S`)),
	})
}
