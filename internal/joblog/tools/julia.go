package tools

func init() {
	register(Tool{
		Name: "Julia",
		Signs: []Sign{
			cause(Test,
				`: (?:Test Failed|Error During Test) at \S+:\d+`,
				`^(?:Test Failed|Error During Test) at `,
			),
			summary(Test,
				`Some tests did not pass: `,
				`ERROR: .*Package \w+ errored during testing`,
			),
			cause(Dependency, `Unsatisfiable requirements detected for package`),
		},
	})
}
