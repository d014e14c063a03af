package tools

// Lines that no one tool owns: what errors, warnings and passed tests look like anywhere.
func init() {
	register(Tool{
		Signs: []Sign{
			diagnostic(`^\s*(?:\[ERROR\] (?:Exit code: 1 - )?|ERROR: )?\S+\.\w+:\d+(?::\d+)?: (?:fatal )?error: `),
			// rustc and Ruff put the place under the complaint.
			above(diagnostic(`^\s* --> \S+:\d+:\d+$`)),
			generic(
				`(?:^|[\s\]])(?:[Ee]rror|ERROR|[Ff]atal|FATAL|panic)(?::|\]|!)`,
				`^\s*\[?(?:ERROR|FATAL|FAILED|error|Error)\b`,
				`^\s*\[?FAIL[ :\]]`,
				`^\s*(?:Caused by: |Uncaught )?[\w.$:]*(?:Error|Exception)(?: \[\w+\])?(?::|$)`,
				`^\s*(?:❌|✖|✗|×|⨯) `,
				`\b(?:[Ff]ailed to|[Uu]nable to|[Cc]ould not|[Cc]annot) \w`,
				`Segmentation fault`,
				`\(core dumped\)`,
			),
			noise(
				`^\s+at \S.*(?:\.java:|\.[cm]js:|node:|:line |\.js:[1-9]|\.ts:[1-9]|\.kt:[1-9])`,
				`^Traceback \(most recent call last\)`,
				`^Node\.js v\d`,
				`^exit status \d+$`,
			),
			harmless(
				`^\s*(?:\[WARN(?:ING)?\]|WARNING\b|WARN[ :]|[Ww]arning:|npm (?:WARN|warn) )`,
				`^(?:help|note): `,
				`^\s*(?: ✓ | ✔ | √ |\(pass\) |--- PASS: |=== RUN |PASS )`,
				`\sPASSED\b`,
				` \.\.\. ok$`,
			),
		},
		Commands: []Command{
			command(Lint, `(?i)lint|(?:^|[\s:/]|check.)(?:fmt|format(?:ting)?|style|audit)\b|spell`),
			command(Test, `(?i)(?:^|[\s:/_]|\w-|run|unit)(?:tests?|e2e|specs?)\b`),
			command(Build, `(?i)\b(?:build|compile|type-?check)\b`),
		},
	})
}
