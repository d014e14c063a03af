package tools

func init() {
	register(Tool{
		Name: "conda",
		Signs: []Sign{
			cause(Dependency,
				`PackagesNotFoundError`,
				`ResolvePackageNotFound`,
				`UnsatisfiableError`,
				`Could not solve for environment specs`,
			),
			cause(Network, `CondaHTTPError: HTTP (?:000|5\d\d|429) `),
		},
	})
}
