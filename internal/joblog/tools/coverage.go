package tools

func init() {
	register(Tool{
		Name: "coverage",
		Signs: []Sign{
			cause(Lint,
				`Coverage failure: total of `,
				`Required test coverage of \S+ not reached`,
				`coverage .* is below the expected minimum`,
				`[Cc]overage (?:\S+ ){0,3}is below (?:the )?(?:threshold|minimum|required)`,
				`Coverage is below the failure threshold`,
			),
			cause(Config,
				`Token required (?:because branch is protected|- not valid tokenless)`,
				`Codecov token not found`,
			),
		},
	})
}
