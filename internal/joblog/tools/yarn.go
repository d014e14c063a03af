package tools

func init() {
	register(Tool{
		Name: "Yarn",
		Signs: []Sign{
			cause(Dependency,
				`Your lockfile needs to be updated`,
				`The lockfile would have been modified by this install`,
				`The engine "\w+" is incompatible with this module`,
				`Couldn't find (?:any versions for|package) "`,
				`YN0082: `,
				`couldn't be built successfully`,
				`However the current global version of Yarn is`,
			),
			cause(Config,
				`^error Command "\S+" not found`,
				`Couldn't find a script named`,
			),
			noise(
				`^error Command failed(?: with exit code|\.)`,
				`^info Visit https://yarnpkg`,
				`YN0000: `,
			),
		},
	})
}
