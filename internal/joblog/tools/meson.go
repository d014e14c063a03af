package tools

func init() {
	failed := pattern(`^\s*\d+/\d+ (\S.*?) +(?:FAIL|TIMEOUT|ERROR) +\d+\.\d+s`)
	register(Tool{
		Name: "Meson",
		Signs: []Sign{
			summary(Test, `^Summary of Failures:$`),
			cause(Dependency,
				`ERROR: (?:Dependency|Program) .* not found`,
				`ERROR: Dependency lookup for `,
			),
			clue(Build, `meson\.build:\d+:\d+: ERROR: `),
		},
		Cues:  []Cue{{Pattern: failed}},
		Tests: oneLineTests(failed, nil),
	})
}
