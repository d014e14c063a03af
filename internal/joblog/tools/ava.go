package tools

func init() {
	failed := pattern(`^\s*✘ \[fail\]: (.+)$`)
	register(Tool{
		Name: "AVA",
		Signs: []Sign{
			summary(Test, `^\s+\d+ tests? failed$`),
		},
		Cues:  []Cue{{Pattern: failed}},
		Tests: oneLineTests(failed, nil),
	})
}
