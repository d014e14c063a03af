package tools

func init() {
	register(Tool{
		Name: "Catch2 and doctest",
		Signs: []Sign{
			cause(Test,
				`^\S+[:(]\d+\)?: FAILED:$`,
				`^\S+[:(]\d+\)?: (?:FATAL )?ERROR: (?:CHECK|REQUIRE)`,
			),
			summary(Test,
				`test cases: +\d+ \|.* [1-9]\d* failed`,
				`^\*\*\* \d+ failures? (?:is|are) detected`,
			),
		},
	})
}
