package tools

func init() {
	register(Tool{
		Name: "pip",
		Signs: []Sign{
			cause(
				Dependency,
				`Could not find a version that satisfies the requirement|No matching distribution found for`,
			),
			cause(
				Dependency,
				`^ERROR: (?:Cannot install .* conflicting dependencies|Package '.*' requires a different Python)`,
			),
			cause(
				Dependency,
				`THESE PACKAGES DO NOT MATCH THE HASHES|is not a supported wheel on this platform|^ERROR: Invalid requirement`,
			),
			summary(Dependency, `Failed building wheel for|× Preparing metadata \(\S+\) did not run`),
			clue(
				Dependency,
				`Could not build wheels for|Failed to build installable wheels|metadata-generation-failed`,
			),
			summary(
				Dependency,
				`× (?:Getting requirements to build \w+|python setup\.py egg_info) did not run|^ERROR: ResolutionImpossible`,
			),
			// What is installed as editable is the project itself.
			summary(Build, `× (?:Preparing editable metadata|Building editable for) |Failed building editable for`),
			cause(Config, `^ERROR: Could not open requirements file|error: externally-managed-environment`),
			cause(Config, `does not appear to be a Python project|Trusted publishing exchange failure`),
			cause(Network, `Retrying \(Retry\(total=0, .*(?:NewConnectionError|ProtocolError)`),
			noise(
				`^\s*(?:error: subprocess-exited-with-error|note: This (?:error originates|is an issue)|hint: See above|\[notice\] )`,
			),
			harmless(`^ERROR: pip's dependency resolver does not currently`),
		},
		Commands: []Command{command(Dependency, `\b(?:pip3?|pipx|poetry|pipenv|conda|mamba) install\b|\buv sync\b`)},
	})
}
