package tools

func init() {
	failed := pattern(`^(?:Chrom|Headless|Firefox|Safari|Edge)[\w .]* \([^)]*\) (.+) FAILED$`)
	register(Tool{
		Name: "Karma",
		Signs: []Sign{
			summary(Test,
				`^TOTAL: \d+ FAILED`,
				`Executed \d+ of \d+ \(\d+ FAILED\)`,
			),
		},
		Cues:  []Cue{{Pattern: failed, After: 5}},
		Tests: oneLineTests(failed, pattern(`^\S`)),
	})
}
