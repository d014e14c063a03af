package tools

func init() {
	register(Tool{
		Name: "shell",
		Signs: []Sign{
			clue(
				Config,
				`: command not found|command not found: |^\S*sh: (?:line )?\d+: \S+: not found$|^\S+: \d+: \S+: not found$`,
			),
			clue(Config, `is not recognized as (?:an internal or external command|(?:the|a) name of a cmdlet)`),
			clue(
				Config,
				`: No such file or directory|: Permission denied|Cannot find path '.*' because it does not exist`,
			),
			clue(Config, `does not exist or is not a valid file system path|cannot find the (?:path|file) specified`),
			// The command timeout exits with this code.
			clue(Timeout, `^Process completed with exit code 124\b`),
			clue(
				Config,
				`: unbound variable$|syntax error near unexpected token|: unexpected EOF while looking for|ParserError:`,
			),
			clue(
				Config,
				`(?:TOKEN|SECRET|_KEY|PASSWORD)\w*\W+(?:\w+ ){0,3}(?:not set|missing|required|empty|not defined|not configured)`,
			),
			clue(Config, `(?:[Mm]issing|[Nn]o) (?:required )?(?:environment variable|secret|credentials|API key)`),
			clue(
				Config,
				`Bad credentials|\b401\W{1,3}Unauthorized|\b403\W{1,3}Forbidden|HTTP 40[13]\b|returned error: 40[13]`,
			),
			clue(Dependency, `^curl: \(22\) .* 404|ERROR 404: Not Found|Unexpected HTTP response: 404`),
			noise(`^\++ (?:exit|return|set|test|error=|echo|trap)`),
		},
	})
}
