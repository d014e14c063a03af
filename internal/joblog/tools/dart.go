package tools

func init() {
	// The second form is for GitHub Actions, and the default there.
	failed := pattern(`^\d+:\d\d \+\d+(?: ~\d+)? -\d+: (.+) \[E\]$|^##\[group\]❌ (.+) \(failed\)$`)
	register(Tool{
		Name: "Dart and Flutter",
		Signs: []Sign{
			summary(Test,
				`Some tests failed\.`,
				`\d+ tests? passed, \d+ failed`,
			),
			cause(Lint, `^\s*(?:error|warning|info) (?:•|-) .*\.dart:\d+:\d+.* (?:•|-) \w+$`),
			summary(Lint,
				`^\d+ issues? found\.`,
				`^Formatted \d+ files? \([1-9]\d* changed\)`,
			),
			cause(Dependency, `version solving failed`),
			diagnostic(`^\S+\.dart:\d+:\d+: Error: `),
		},
		Commands: []Command{command(Lint, `(?:dart|flutter) analyze`)},
		Cues: []Cue{
			{Pattern: pattern(`^\s*To run this test again: `), Before: 60},
			{Pattern: pattern(`^##\[group\]❌ `), After: 5},
		},
		Tests: oneLineTests(failed, pattern(`^\S`)),
	})
}
