package tools

func init() {
	register(Tool{
		Name: "pip",
		Signs: []Sign{
			cause(Dependency, `Could not find a version that satisfies the requirement|No matching distribution found for`),
			cause(Dependency, `^ERROR: (?:Cannot install .* conflicting dependencies|Package '.*' requires a different Python)`),
			cause(Dependency, `THESE PACKAGES DO NOT MATCH THE HASHES|is not a supported wheel on this platform|^ERROR: Invalid requirement`),
			summary(Dependency, `Failed (?:building wheel for|to build installable wheels)|Could not build wheels for|metadata-generation-failed`),
			summary(Dependency, `× (?:Getting requirements to build \w+|python setup\.py egg_info) did not run|^ERROR: ResolutionImpossible`),
			cause(Config, `^ERROR: Could not open requirements file|error: externally-managed-environment`),
			cause(Config, `does not appear to be a Python project|Trusted publishing exchange failure`),
			cause(Network, `Retrying \(Retry\(total=0, .*(?:NewConnectionError|ProtocolError)`),
			noise(`^\s*(?:error: subprocess-exited-with-error|note: This (?:error originates|is an issue)|hint: See above|\[notice\] )`),
			harmless(`^ERROR: pip's dependency resolver does not currently`),
		},
	})
}
