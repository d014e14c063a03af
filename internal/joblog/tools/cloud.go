package tools

func init() {
	register(Tool{
		Name: "cloud login",
		Signs: []Sign{
			cause(Config,
				`Could not load credentials from any providers`,
				`Unable to locate credentials`,
				`No valid credential sources found`,
				`Not authorized to perform sts:`,
				`security token included in the request is (?:invalid|expired)`,
				`\(AccessDenied\w*\) when calling`,
				`must specify exactly one of "workload_identity_provider"`,
				`^Login failed with Error: `,
				`necessary to set a CLOUDFLARE_API_TOKEN`,
				`No existing credentials found`,
				`[Tt]he ssh-private-key argument is empty`,
			),
		},
	})
}
