package tools

func init() {
	failed := pattern(`^(\S.*) => \./\S+\.[jt]sx?:\d+:\d+$`)
	register(Tool{
		Name: "Deno",
		Signs: []Sign{
			summary(Test, `^error: Test failed$`),
			cause(Lint,
				`^error: Found \d+ not formatted files?`,
				`^error\[[a-z]+(?:-[a-z]+)+\]: `,
			),
			cause(Build, `^(?:error: )?TS\d+ \[ERROR\]: `),
		},
		Cues:  []Cue{{Pattern: failed, After: 5}},
		Tests: oneLineTests(failed, pattern(` => \./|^\s*FAIL`)),
	})
}
