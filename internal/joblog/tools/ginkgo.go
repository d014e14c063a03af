package tools

func init() {
	failed := pattern(`^\s*\[(?:FAIL|Fail|PANICKED!|TIMEDOUT)\] (\S.* \[It\] .+)$`)
	register(Tool{
		Name: "Ginkgo",
		Signs: []Sign{
			summary(Test,
				`^FAIL! .*-- \d+ Passed`,
				`^Test Suite Failed$`,
			),
		},
		Cues:  []Cue{{Pattern: failed}},
		Tests: oneLineTests(failed, nil),
	})
}
