package tools

// Lines that no one tool owns: what errors, warnings and passed tests look like anywhere.
func init() {
	register(Tool{
		Signs: []Sign{
			diagnostic(`^\s*(?:\[ERROR\] |ERROR: )?\S+\.\w+:\d+(?::\d+)?: (?:fatal )?error: `),
			// rustc and Ruff put the place under the complaint.
			Sign{Role: Diagnostic, Kind: Build, Pattern: pattern(`^\s*--> \S+:\d+:\d+$`), Above: true},
			generic(`(?:^|[\s\]])(?:[Ee]rror|ERROR|[Ff]atal|FATAL|panic)(?::|\]|!)`),
			generic(`^\s*\[?(?:ERROR|FATAL|FAIL|FAILED|error|Error)\b`),
			generic(`^\s*(?:Caused by: |Uncaught )?[\w.$:]*(?:Error|Exception)(?: \[\w+\])?(?::|$)`),
			generic(`^\s*(?:❌ |✖ |✗ |× [CFNP]|⨯ )`),
			generic(`\b(?:[Ff]ailed to|[Uu]nable to|[Cc]ould not|[Cc]annot) \w`),
			generic(`Segmentation fault|\(core dumped\)`),
			noise(`^\s+at \S.*(?:\.java:|\.kt:|node:|\.js:|\.ts:|\.mjs:|\.cjs:|:line )\d`),
			noise(`^Traceback \(most recent call last\)|^Node\.js v\d|^exit status \d+$`),
			harmless(`^\s*(?:\[WARN(?:ING)?\]|WARN(?:ING)?\b|[Ww]arning:|npm (?:WARN|warn) )`),
			harmless(`^(?:help|note): `),
			harmless(`^\s*(?:✓ |✔ |√ |\(pass\) |--- PASS: |=== RUN |PASS )|\sPASSED\b| \.\.\. ok$`),
		},
		Commands: []Command{
			command(Lint, `(?i)lint|(?:^|[\s:/]|check.)(?:fmt|format(?:ting)?|style|audit)\b|spell`),
			command(Test, `(?i)(?:^|[\s:/_]|\w-|run|unit)(?:tests?|e2e|specs?)\b`),
			command(Build, `(?i)\b(?:build|compile|type-?check)\b`),
		},
	})
}
