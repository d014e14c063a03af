package tools

func init() {
	register(Tool{
		Name: "uv or Poetry",
		Signs: []Sign{
			cause(Dependency,
				`No solution found when resolving`,
				"needs to be updated, but `--(?:locked|check)`",
				"× Failed to build `",
				`pyproject\.toml changed significantly since poetry\.lock`,
				`Unable to find installation candidates for`,
				`doesn't have a source distribution or wheel for`,
				`error: No interpreter found for`,
			),
			cause(Config,
				"error: Failed to spawn: `",
				`Poetry could not find a pyproject\.toml`,
			),
		},
	})
}
