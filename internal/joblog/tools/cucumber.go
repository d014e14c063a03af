package tools

func init() {
	failed := pattern(`^cucumber (\S+\.feature):\d+ # Scenario(?: Outline)?: (.+)$|^\d+\) Scenario: (.+?) # \S+:\d+$`)
	register(Tool{
		Name: "Cucumber",
		Signs: []Sign{
			summary(Test,
				`^\d+ scenarios? \(.*\d+ failed`,
				`^Failing [Ss]cenarios:$`,
			),
		},
		Commands: []Command{command(Test, `cucumber|\bbeha(?:ve|t)\b`)},
		Cues:     []Cue{{Pattern: failed}},
		Tests:    oneLineTests(failed, nil),
	})
}
