package tools

func init() {
	failed := pattern(`^(@?@?//\S+) +(?:FAILED|TIMEOUT) in `)
	register(Tool{
		Name: "Bazel",
		Signs: []Sign{
			summary(Test, `^Executed \d+ out of \d+ tests?: .*\d+ fails? (?:locally|remotely)`),
			clue(Build, `^ERROR: \S+BUILD(?:\.bazel)?:\d+:\d+: `),
			noise(
				`Build did NOT complete successfully`,
				`^INFO: (?:Elapsed time|\d+ processes)`,
				`^Use --verbose_failures`,
			),
		},
		Cues:  []Cue{{Pattern: failed}},
		Tests: oneLineTests(failed, nil),
	})
}
