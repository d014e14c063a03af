package tools

func init() {
	register(Tool{
		Name: "Docker",
		Signs: []Sign{
			cause(
				Dependency,
				`manifest for \S+ not found|manifest unknown|no matching manifest for |no match for platform in manifest`,
			),
			cause(Dependency, `failed to resolve source metadata for \S+ .*not found$`),
			cause(Config, `pull access denied|denied: (?:requested access|permission_denied|installation not allowed)`),
			cause(
				Config,
				`^(?:Error: )?(?:Username and password required|Password required|Username required)|Cannot perform an interactive login`,
			),
			cause(
				Config,
				`unauthorized: (?:incorrect username|authentication required)|invalid reference format|repository name must be lowercase`,
			),
			cause(
				Config,
				`failed to read dockerfile|executable file not found in \$PATH|Cannot connect to the Docker daemon`,
			),
			cause(
				Build,
				`failed to (?:compute cache key|calculate checksum).*not found|dockerfile parse error|^COPY failed: `,
			),
			summary(
				Build,
				`failed to solve: .*did not complete successfully|^The command '.*' returned a non-zero code`,
			),
			generic(`^Failed to initialize container |container \S+ is unhealthy`),
		},
		Commands: []Command{command(Build, `docker/build-push-action`)},
	})
}
