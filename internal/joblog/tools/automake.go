package tools

func init() {
	register(Tool{
		Name: "Automake",
		Signs: []Sign{
			summary(Test, `^# (?:FAIL|ERROR): +[1-9]`),
			cause(Dependency,
				`^configure: error: .*(?:not found|required|not met|[Cc]ould not find|[Cc]annot find|missing)`,
			),
			clue(Build, `^configure: error: `),
		},
	})
}
