package tools

// The interpreter, with tox and nox.
func init() {
	register(Tool{
		Name: "Python",
		Signs: []Sign{
			clue(Dependency,
				`^ModuleNotFoundError: No module named`,
				`: No module named \w+$`,
			),
			clue(Build, `^(?:SyntaxError|IndentationError): `),
			clue(Config,
				`^FileNotFoundError: `,
				`can't open file '`,
				`^PermissionError: `,
			),
			noise(
				`^nox > (?:Command .* failed|Session .* failed|Ran multiple|\* )`,
				`^ERROR: InvocationError`,
				`^ERROR: +\S+: commands failed`,
				`^\s+evaluation failed :\(`,
				`: FAIL code \d`,
				`^\S+: exit \d+ \([\d.]+ seconds\)`,
				`^\s+File ".*", line \d`,
				`^\s+raise \w`,
				`^During handling of the above exception`,
			),
		},
		Invocations: []*Pattern{
			pattern(`^nox > Command (.*) failed`),
			pattern(`InvocationError for command (?:\S*/)?(.*)`),
			pattern(`^\S+: exit \d+ \([\d.]+ seconds\) \S+> (.*)`),
		},
	})
}
