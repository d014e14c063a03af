package tools

func init() {
	register(Tool{
		Name: "Terraform",
		Signs: []Sign{
			cause(Build, `^│ Error: (?:Unsupported|Invalid|Missing required|Reference to undeclared|Duplicate) `),
			cause(Dependency,
				`Error: (?:Failed to query available provider packages|Inconsistent dependency lock file)`,
			),
			generic(`^│ Error: `),
			noise(`^Terraform exited with code \d`),
		},
	})
}
