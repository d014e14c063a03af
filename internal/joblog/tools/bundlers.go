package tools

// Webpack, Vite, Rollup, esbuild and Next.js.
func init() {
	register(Tool{
		Name: "bundler",
		Signs: []Sign{
			cause(Build,
				`Module not found: (?:Error: )?Can't resolve`,
				`Rollup failed to resolve import`,
				`^\s*✘ \[ERROR\] `,
				`is not exported by `,
				`^Error occurred prerendering page`,
				`RollupError: `,
				`Module (?:build|parse) failed`,
			),
			summary(Build,
				`^Failed to compile\.`,
				`^error during build:`,
				`^> Build (?:failed because of|error occurred)`,
				`compiled with \d+ errors?`,
			),
			generic(`^ERROR in \S`),
		},
	})
}
