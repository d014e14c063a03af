package tools

func init() {
	register(Tool{
		Name: "TypeScript",
		Signs: []Sign{
			cause(Build,
				`\berror TS\d+: `,
				`^Type error: `,
				`\[tsl\] ERROR in `,
			),
			summary(Build, `^svelte-check found [1-9]`),
		},
		Commands: []Command{command(Build, `\b(?:vue-)?tsc\b`)},
	})
}
