package tools

func init() {
	register(Tool{
		Name: "Docker",
		Signs: []Sign{
			cause(Dependency,
				`manifest for \S+ not found`,
				`manifest unknown`,
				`no matching manifest for `,
				`no match for platform in manifest`,
				`failed to resolve source metadata for \S+ .*not found$`,
			),
			cause(Config,
				`pull access denied`,
				`denied: (?:requested access|permission_denied|installation not allowed)`,
				`^(?:Error: )?(?:Username and password required|Password required|Username required)`,
				`Cannot perform an interactive login`,
				`unauthorized: (?:incorrect username|authentication required)`,
				`invalid reference format`,
				`repository name must be lowercase`,
				`failed to read dockerfile`,
				`executable file not found in \$PATH`,
				`Cannot connect to the Docker daemon`,
			),
			cause(Build,
				`failed to (?:compute cache key|calculate checksum).*not found`,
				`dockerfile parse error`,
				`^COPY failed: `,
			),
			generic(
				`^Failed to initialize container `,
				`container \S+ is unhealthy`,
			),
			noise(
				`^Docker (?:build|pull) failed with exit code`,
				`did not complete successfully: exit code: (?:\d\d?|1[0-24-9]\d|13[^7]|2\d\d)\b`,
				`^The command '.*' returned a non-zero code`,
				`^\s*\d+ \| >>> `,
				`^Dockerfile:\d+$`,
			),
		},
		Commands: []Command{command(Build, `docker/build-push-action`)},
		Invocations: []*Pattern{
			pattern(`process "/bin/\w+ -c (.*)" did not complete successfully`),
			pattern(`^The command '/bin/\w+ -c (.*)' returned a non-zero code`),
		},
	})
}
