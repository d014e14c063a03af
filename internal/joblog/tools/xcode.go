package tools

func init() {
	failed := pattern(
		`^Test [Cc]ase '(?:-\[)?([\w.]+)[ ./](\w+)(?:\]|\(\))?' failed|^✘ Test (\S+\(.*\)|".*") failed after `,
	)
	register(Tool{
		Name: "Xcode and Swift",
		Signs: []Sign{
			summary(Test,
				`^\*\* TEST (?:EXECUTE )?FAILED \*\*`,
				`Executed \d+ tests?, with .*[1-9]\d* failures? `,
			),
			summary(Build,
				`^\*\* (?:BUILD|ARCHIVE|TEST BUILD) FAILED \*\*`,
				`^The following build commands failed:`,
			),
			cause(Config,
				`Unable to find a (?:destination|device) matching`,
				`No signing certificate`,
				`No profiles for '`,
				`invalid developer directory`,
				`requires a development team`,
			),
			cause(Dependency,
				`CocoaPods could not find compatible versions`,
				`Could not resolve package dependencies`,
			),
			cause(Lint, `\.swift:\d+:\d+: error: .* Violation: `),
		},
		Cues:  []Cue{{Pattern: failed}},
		Tests: oneLineTests(failed, nil),
	})
}
