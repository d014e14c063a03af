package tools

func init() {
	failed := pattern(`^\(fail\) (.+?)(?: \[[\d.]+m?s\])?$`)
	register(Tool{
		Name: "Bun",
		Signs: []Sign{
			summary(Test, `^ *\d+ tests? failed:$`),
			cause(Dependency,
				`lockfile had changes, but lockfile is frozen`,
				`^error: No version matching "`,
			),
		},
		Cues:  []Cue{{Pattern: failed}},
		Tests: oneLineTests(failed, nil),
	})
}
