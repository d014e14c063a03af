package tools

func init() {
	register(Tool{
		Name: "Nix",
		Signs: []Sign{
			cause(Dependency, `hash mismatch in fixed-output derivation`),
			clue(Build, `^error: (?:builder for '.*' failed|Cannot build '|\d+ dependencies of derivation)`),
		},
	})
}
