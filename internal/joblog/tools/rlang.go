package tools

func init() {
	register(Tool{
		Name: "R",
		Signs: []Sign{
			cause(Test, `── (?:Failure|Error) \('?test`),
			summary(Test, `\[ FAIL [1-9]\d* \| WARN `),
			clue(Build, `R CMD check found (?:ERROR|WARNING|NOTE)s`),
			cause(Dependency,
				`there is no package called `,
				`Could not solve package dependencies`,
			),
		},
	})
}
