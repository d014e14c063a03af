package tools

// Make and other task runners, whose last word names only the task.
func init() {
	register(Tool{
		Name: "make",
		Signs: []Sign{
			cause(Config, `\*\*\* No (?:rule to make target|targets specified)`),
			clue(Config, `^g?make(?:\[\d+\])?: \S+: (?:No such file or directory|Command not found)`),
			noise(
				`make(?:\[\d+\])?: (?:\*\*\* |Leaving directory|Entering directory)`,
				"^error: Recipe `.*` failed",
				`^task: Failed to run task`,
				`^rake aborted!`,
				`^\(See full trace by running`,
				`^\s*(?:ERROR +run failed|Tasks: +\d+ successful|Failed: +\S+#)`,
				`^\s*(?:Failed tasks:|Hint: run the command with)`,
				`NX +(?:Running|Ran) target`,
				`ERROR: command finished with error`,
				`^lerna ERR! `,
				`command \(.*\) .* exited \(\d+\)`,
			),
		},
		Invocations: []*Pattern{
			pattern(`make(?:\[\d+\])?: \*\*\* \[(?:.*: )?([\w-]+)\] Error`),
			pattern("^error: Recipe `(.*)` failed"),
			pattern(`^task: Failed to run task "(.*?)"`),
			pattern(`^\s*Failed: +\S+#(\S+)`),
			pattern(`NX +(?:Running|Ran) target (\S+)`),
		},
	})
}
